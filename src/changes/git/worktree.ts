// A task's worktree as a directory: where it is, making it, filling it and removing it. It is a cache of the branch.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { errorCode, errorMessage, Refusal, tolerating } from "../../base/errors.ts";
import { MINUTE } from "../../schedule/duration.ts";
import { isDirectory, makeDirectory, readTextIfPresent } from "../../system/files.ts";
import { runOnHost } from "../../system/host-command.ts";
import { sleep } from "../../system/time.ts";
import { type Branch, type Place, readRecord } from "./branch.ts";
import { lastTrustedCommit } from "./commits.ts";
import { Git } from "./git.ts";
import { setAside } from "./left-out.ts";
import { findPlace, type PlaceRequest } from "./place.ts";

/** Git fails when it meets another Git's lock or half-written worktree entry. */
const COLLISION = /\bworktrees\/|\.lock\b|cannot lock|already exists/;
const TRIES = 5;

export interface WorktreePlan extends Place {
  /** The directory in the worktree that stands for the task's workspace. */
  directory: string;
  /** Whether the worktree has to be made, and so whether `--setup` runs. */
  isNew: boolean;
  /** Where the task has `--setup`: the command, and the commit that it may run on. */
  setup?: { command: string; commit: string };
}

/**
 * Writes nothing in the repository. Set-up never runs where a job has been, so a worktree is made anew whenever
 * set-up is owed: it has not finished there, its command has changed, or the base has moved, perhaps with the lock file.
 */
export async function planWorktree(request: PlaceRequest, base?: string): Promise<WorktreePlan> {
  const place = await findPlace(request, base);
  const { task, env, signal } = request;
  const command = task.spec.setup;
  const git = new Git(place.repository.top, env, signal);
  const setup = command === undefined ? undefined : { command, commit: await lastTrustedCommit(git, place.base) };
  const record = readRecord(place.root, place);
  const isWhole = record?.worktree !== "unusable" && record?.worktree !== "set-up" && entryOf(place) !== undefined;
  const isNew = !isWhole || (setup !== undefined && record?.setup !== setupKey({ setup }));
  return { ...place, directory: resolve(place.path, place.repository.subdirectory), isNew, setup };
}

export function setupKey({ setup }: Pick<WorktreePlan, "setup">): string | undefined {
  return setup && `${setup.commit} ${createHash("sha256").update(setup.command).digest("hex")}`;
}

/** The directory under `.git/worktrees` that belongs to the worktree, found without reading anything in it. */
export function entryOf(place: Place): string | undefined {
  return isDirectory(place.path) ? entriesOf(place).find(({ tree }) => tree === place.path)?.entry : undefined;
}

function entriesOf({ repository, path }: Place): { entry: string; tree: string | undefined }[] {
  const all = join(repository.commonDirectory, "worktrees");
  const names = tolerating(["ENOENT"], () => readdirSync(all)) ?? [];
  return names
    .filter((name) => name.startsWith(basename(path)))
    .map((name) => {
      const link = readTextIfPresent(join(all, name, "gitdir"))?.trim();
      return { entry: join(all, name), tree: link ? dirname(resolve(all, name, link)) : undefined };
    });
}

/** Git for the worktree's files. It also puts back the `.git` file, which Codex and the user's own Git follow. */
export function enter({ git, place }: Branch): Git {
  const entry = entryOf(place);
  if (entry === undefined) throw new Refusal(`the worktree ${place.path} is gone`);
  const link = join(place.path, ".git");
  rmSync(link, { recursive: true, force: true });
  writeFileSync(link, `gitdir: ${entry}\n`, { flag: "wx" });
  // Only one process works on a task at a time, so this is what a killed Git left.
  rmSync(join(entry, "index.lock"), { force: true });
  return git.inTree(place.path, entry);
}

/** Replaces the worktree with an empty one whose HEAD is `commit`. */
export async function addWorktree(branch: Branch, commit: string): Promise<void> {
  const args = ["worktree", "add", "--quiet", "--no-checkout", "--detach", branch.place.path, commit];
  for (let tries = 1; ; tries++) {
    await removeWorktree(branch);
    try {
      await branch.git.onFiles(args);
      return;
    } catch (error) {
      if (tries === TRIES || !COLLISION.test(errorMessage(error))) throw error;
    }
    await sleep(Math.random() * 100 * tries);
  }
}

export async function removeWorktree(branch: Branch): Promise<void> {
  const { place } = branch;
  const aside = setAside(place.path, branch.record?.leftOut);
  if (aside) branch.notes.push(`what was left out of the change is kept in ${aside}`);
  branch.write({
    worktree: "unusable",
    setup: undefined,
    fromSetup: undefined,
    fromCheck: undefined,
    leftOut: undefined,
  });
  const remove = () => rmSync(place.path, { recursive: true, force: true, maxRetries: 3 });
  try {
    remove();
  } catch (error) {
    // Some package managers make their directories read-only.
    if (errorCode(error) !== "EACCES") throw error;
    await runOnHost({ argv: ["/bin/chmod", "-R", "u+rwX", place.path], cwd: "/", env: {}, timeoutMs: MINUTE });
    remove();
  }
  for (const { entry, tree } of entriesOf(place))
    if (tree === undefined || !existsSync(tree)) rmSync(entry, { recursive: true, force: true });
}

/** Makes the files those of `tree`. What set-up did to a tracked file stays, unless that file has to change. */
export async function checkOut(git: Git, tree: string): Promise<void> {
  const readTree = ["-c", "checkout.workers=0", "read-tree", "-u"];
  const { exitCode } = await git.onFiles([...readTree, "-m", tree], { allow: [128] });
  if (exitCode !== 0) await git.onFiles([...readTree, "--reset", tree]);
}

/** Makes sure that the job's directory is a real one inside the worktree, and part of no other repository. */
export function prepareDirectory({ path, directory }: WorktreePlan): void {
  const steps: string[] = [];
  for (let step = directory; step !== path; step = dirname(step)) steps.unshift(step);
  for (const step of steps) {
    if (existsSync(step) && realpathSync(step) !== step) throw new Refusal(`${step} is a symbolic link`);
    // Git has no directory that holds only untracked files.
    makeDirectory(step);
    rmSync(join(step, ".git"), { recursive: true, force: true });
  }
}
