// A worktree is checked out aside and then renamed into place, so one that exists is whole, whoever was killed or
// raced. Git never runs inside it afterwards, and nothing here deletes it.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { errorMessage, Refusal, tolerating } from "../base/errors.ts";
import { shellWord } from "../base/text.ts";
import { makeDirectory, readTextIfPresent } from "../system/files.ts";
import { liveness, ownIdentity } from "../system/identity.ts";
import { randomWord } from "../system/ids.ts";
import { sleep } from "../system/time.ts";
import type { Worktree } from "../task/change.ts";
import type { Task } from "../task/task.ts";
import { Git } from "./git.ts";

/** Under the parent. Each directory in it is named `<random>@<its maker's identity>`. */
const STAGING = ".staging";
/** Git fails when it meets another Git's lock or half-written worktree entry. */
const COLLISION = /\bworktrees\/|\.lock\b|cannot lock|already exists/;
const TRIES = 5;

export interface WorktreeRequest {
  task: Task;
  /** The directory that holds all worktrees. */
  parent: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

/** The task's own worktree, made on first use, and the directory in it that stands for the task's workspace. */
export async function ensureWorktree(request: WorktreeRequest): Promise<{ checkout: Worktree; directory: string }> {
  const { task, env, signal } = request;
  const git = new Git(task.spec.cwd, env, signal);
  const [top = "", subdirectory = ""] = (await git.query("rev-parse", "--show-toplevel", "--show-prefix")).split("\n");
  // One that the task has worked in stays its own, even when new ones go elsewhere.
  const checkout =
    task.status.checkout && existsSync(task.status.checkout.path) ? task.status.checkout : planWorktree(request, top);
  if (!existsSync(join(checkout.path, ".git"))) {
    await git.requireGenuine(top);
    await createPatiently(git, checkout, signal);
  }
  if (!pointsAt(entryOf(checkout.path), checkout.path)) {
    throw new Refusal(
      `${checkout.path} exists but is not a worktree of ${top}. Move it away, or run there: git worktree repair ${shellWord(checkout.path)}`,
    );
  }
  const directory = resolve(checkout.path, subdirectory);
  for (let step = directory; step !== checkout.path; step = dirname(step)) {
    if (existsSync(step) && realpathSync(step) !== step) throw new Refusal(`${step} is a symbolic link`);
  }
  // Git has no directory that holds only untracked files.
  makeDirectory(directory);
  return { checkout, directory };
}

function planWorktree({ task, parent }: WorktreeRequest, repository: string): Worktree {
  const hash = createHash("sha256").update(`${repository}\0${task.id}\0${task.status.createdAt}`).digest("hex");
  const label = `${task.id.replace(/[^\w-]/g, "-").slice(0, 40)}-${hash.slice(0, 10)}`;
  makeDirectory(parent);
  return { path: join(realpathSync(parent), label), branch: `codex-loop/${label}` };
}

async function createPatiently(git: Git, checkout: Worktree, signal: AbortSignal): Promise<void> {
  const staging = join(dirname(checkout.path), STAGING);
  makeDirectory(staging);
  for (const name of readdirSync(staging)) {
    if (liveness(name.slice(name.indexOf("@") + 1)) === "dead") discard(join(staging, name));
  }
  for (let tries = 1; ; tries++) {
    const unique = randomWord(4);
    const stage = join(staging, `${unique}@${ownIdentity()}`);
    try {
      return await create(git, checkout, join(stage, `${basename(checkout.path)}-${unique}`));
    } catch (error) {
      if (tries === TRIES || !COLLISION.test(errorMessage(error))) throw error;
    } finally {
      discard(stage);
    }
    await sleep(Math.random() * 100 * tries, signal);
  }
}

async function create(git: Git, { path, branch }: Worktree, staged: string): Promise<void> {
  const exists = async (revision: string) => (await git.query("rev-parse", "--quiet", "--verify", revision)) !== "";
  if (!(await exists(`refs/heads/${branch}`))) {
    if (!(await exists("HEAD"))) throw new Refusal("the repository has no commit to start from. Make one first");
    await git.change("branch", "--no-track", branch, "HEAD");
  }
  await git.change("-c", "worktree.useRelativePaths=false", "worktree", "add", "--quiet", "--force", staged, branch);
  const entry = entryOf(staged)!;
  // Git and Codex's project trust both follow this link back, so it is right before the worktree appears.
  writeFileSync(join(entry, "gitdir"), `${join(path, ".git")}\n`);
  tolerating(["ENOTEMPTY", "EEXIST"], () => renameSync(staged, path));
  if (existsSync(staged)) return;
  // Git still lists an earlier worktree at this path if someone deleted it with rm.
  for (const other of readdirSync(dirname(entry)).filter((name) => name.startsWith(basename(path)))) {
    const earlier = join(dirname(entry), other);
    if (earlier !== entry && pointsAt(earlier, path)) rmSync(earlier, { recursive: true, force: true });
  }
}

/** The directory under the repository's `.git/worktrees` that belongs to a worktree. */
function entryOf(worktree: string): string | undefined {
  const link = /^gitdir: (.+)/.exec(tolerating(["EISDIR"], () => readTextIfPresent(join(worktree, ".git"))) ?? "");
  return link ? resolve(worktree, link[1]!) : undefined;
}

function pointsAt(entry: string | undefined, worktree: string): boolean {
  if (entry === undefined) return false;
  return resolve(entry, readTextIfPresent(join(entry, "gitdir"))?.trim() ?? "") === join(worktree, ".git");
}

/** No task has run in a stage. A killed runner's Git may still be writing to it; then a later set-up finishes this. */
function discard(stage: string): void {
  tolerating(["ENOENT", "ENOTEMPTY"], () => {
    for (const name of readdirSync(stage)) {
      const entry = entryOf(join(stage, name));
      if (entry?.endsWith(`/worktrees/${name}`)) rmSync(entry, { recursive: true, force: true });
    }
    rmSync(stage, { recursive: true, force: true });
  });
}
