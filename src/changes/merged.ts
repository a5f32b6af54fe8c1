// Which pending changes have reached their base since a runner last looked, as by a merge upstream and a pull.
// Nothing is written to the state root or a repository, and a few Git calls settle most changes of one base together.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { errorCode, Refusal } from "../base/errors.ts";
import { hostEnvironmentOf } from "../sandbox/environment.ts";
import { Draft } from "../store/draft.ts";
import type { State } from "../store/tasks-file.ts";
import { isDirectory, readEdge } from "../system/files.ts";
import { baseOf } from "../task/base.ts";
import type { Task } from "../task/task.ts";
import { hasReached, mergeOnto, type Span } from "./git/commits.ts";
import { findRepository, Git, type Repository } from "./git/git.ts";
import { resolveBase } from "./git/place.ts";
import { recordStem } from "./git/record.ts";
import { type Reviewing, withoutChange } from "./review.ts";
import { uncomparedSpan } from "./uncompared.ts";

const PATCH_BYTES_READ = 64 * 1024;
const COMMITS_SEARCHED = 30;

interface Candidate extends Span {
  taskId: string;
  patchPath: string;
}

/** By path, what a diff does to that file: its modes and blobs before and after. */
type Edits = Map<string, string>;

/** `groups` come from `uncomparedChanges`. The result shows a state as it will be once a runner has tidied those changes away. */
export async function lookForMerges(context: Reviewing, groups: Task[][]): Promise<(state: State) => State> {
  const { store } = context;
  const merged = await findMerged(context, groups);
  return (state) => {
    if (merged.size === 0) return state;
    const draft = new Draft(store.root, state, store.clock());
    for (const { id, status } of state.tasks)
      if (merged.has(id) && merged.get(id) === status.change?.pending?.commit) draft.change(id, withoutChange);
    return draft.state;
  };
}

/** The result has the tip of each merged change by its task. One that cannot be looked up here counts as pending. */
async function findMerged(context: Reviewing, groups: Task[][]): Promise<Map<string, string>> {
  const merged = new Map<string, string>();
  const lookAt = async (alike: Task[]) => {
    try {
      for await (const { taskId, tip } of mergedAmong(context, alike)) merged.set(taskId, tip);
    } catch (error) {
      if (!(error instanceof Refusal) && errorCode(error) === undefined) throw error;
    }
  };
  await Promise.all(groups.map(lookAt));
  return merged;
}

async function* mergedAmong(context: Reviewing, tasks: readonly Task[]): AsyncGenerator<Candidate> {
  const { root } = context.store;
  const first = tasks[0]!;
  if (!isDirectory(first.spec.cwd)) return;
  const env = hostEnvironmentOf(first, context);
  const inWorkspace = new Git(first.spec.cwd, env);
  const target = (await resolveBase(inWorkspace, baseOf(first)))?.commit;
  if (target === undefined) return;
  const candidates = tasks.flatMap((task): Candidate | [] => {
    const span = uncomparedSpan(root, task, target);
    return span
      ? { ...span, taskId: task.id, patchPath: `${recordStem(root, task.status.change!.worktree!)}.patch` }
      : [];
  });
  if (candidates.length === 0) return;

  const repository = await findRepository(inWorkspace);
  const git = new Git(repository.top, env);
  const [ancestors, own, theirs] = await Promise.all([
    git.text(["for-each-ref", `--merged=${target}`, "--format=%(objectname)", "refs/heads/codex-loop"]),
    readEdits(
      git,
      candidates.map(({ base, tip }) => `${tip} ${base}`),
    ),
    readEdits(
      git,
      candidates.map(({ base }) => `${base} ${target}`),
      "-R",
    ),
  ]);
  const overlapping = new Map<Candidate, string>();
  for (const change of candidates) {
    const [edits, since] = [[...(own.get(change.tip) ?? [])], theirs.get(change.base)];
    const isSame = edits.length > 0 && edits.every(([path, edit]) => since?.get(path) === edit);
    if (isSame || ancestors.includes(change.tip)) yield change;
    else if (edits[0] && edits.every(([path]) => since?.has(path))) overlapping.set(change, edits[0][0]);
  }
  if (overlapping.size > 0) yield* byMerging(repository, env, await worthMerging(git, overlapping, target), target);
}

/** Each of `pairs` is a commit and the one to compare it with. The result is keyed by the first. */
async function readEdits(git: Git, pairs: string[], ...flags: string[]): Promise<Map<string, Edits>> {
  const input = `${[...new Set(pairs)].join("\n")}\n`;
  const text = await git.text(["diff-tree", "--stdin", "-r", "-z", "--raw", "--no-renames", ...flags], { input });
  const all = new Map<string, Edits>();
  let edits: Edits = new Map();
  for (const [, edit, path, commit] of text.matchAll(/(:[^\0]*)\0([^\0]*)\0|([\da-f]+)\0/g)) {
    if (commit) all.set(commit, (edits = new Map()));
    else edits.set(path!, edit!);
  }
  return all;
}

/** A merge takes several Git calls, so it is tried only where the base has had a line that the change's first file adds. */
async function worthMerging(git: Git, firstFiles: Map<Candidate, string>, target: string): Promise<Candidate[]> {
  const samples = new Map([...firstFiles.keys()].map((change) => [change, longestAddedLine(change.patchPath)]));
  const paths = ["--", ...new Set(firstFiles.values())];
  const commits = await git.text(["--literal-pathspecs", "rev-list", `-${COMMITS_SEARCHED}`, target, ...paths]);
  const input = [...samples.values()].filter(Boolean).join("\n");
  const search = ["grep", "--no-color", "--no-line-number", "--no-column", "--no-textconv", "-ahFf", "-"];
  const args = ["--literal-pathspecs", ...search, target, ...commits.split("\n").filter(Boolean), ...paths];
  const found = new Set(input === "" ? [] : (await git.text(args, { input, allow: [1] })).split(/\r?\n/));
  return [...samples].flatMap(([change, line]) => (line === "" || found.has(line) ? change : []));
}

/** The result is empty where the patch's first file adds no plain text. */
function longestAddedLine(patchPath: string): string {
  const [firstFile = ""] = readEdge(patchPath, "start", PATCH_BYTES_READ).split(/(?<=\n)diff --git /);
  const lines = firstFile.match(/(?<=\n\+)(?!\+\+ )[^\r\n\uFFFD]+(?=\r?\n)/g) ?? [];
  return lines.reduce((longest, line) => (line.length > longest.length ? line : longest), "");
}

/** The merges' objects go to a temporary directory, since the repository may be read-only here. */
async function* byMerging(repository: Repository, env: NodeJS.ProcessEnv, changes: Candidate[], target: string) {
  const objects = mkdtempSync(join(tmpdir(), "codex-loop-"));
  const git = new Git(repository.top, env, undefined, {
    GIT_OBJECT_DIRECTORY: objects,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(repository.commonDirectory, "objects")),
  });
  try {
    for (const change of changes)
      if (await hasReached(git, change, target, await mergeOnto(git, change, target))) yield change;
  } finally {
    rmSync(objects, { recursive: true, force: true });
  }
}
