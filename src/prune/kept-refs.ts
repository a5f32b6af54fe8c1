// Removes the refs that keep the commits of changes which were accepted, discarded or dropped long ago.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { errorMessage } from "../base/errors.ts";
import { isString, recordOf, tryParseJson } from "../base/shape.ts";
import { Git } from "../changes/git/git.ts";
import { readRecord, RECORDS } from "../changes/git/record.ts";
import { cleanEnvironment } from "../codex/environment.ts";
import type { Config } from "../config/config.ts";
import { hostEnvironment } from "../sandbox/writable.ts";
import { LAYOUT } from "../store/root.ts";
import type { Store } from "../store/store.ts";
import { isDirectory, readTextIfPresent, replaceDurably } from "../system/files.ts";
import { repositoryTop } from "../system/paths.ts";
import { dayOf } from "../task/ledger.ts";

const KEPT_REFS = ["merged", "discarded", "dropped"].map((kind) => `refs/codex-loop/${kind}`);

/**
 * The day on which each `REF COMMIT` was first seen. A ref has no date, and that of its commit would give a change that
 * waited long for its review no time to be brought back.
 */
type FirstSeen = Record<string, string>;
const isByRepository = recordOf(recordOf(isString));

interface Pruning {
  store: Store;
  config: Config;
  /** Refs that were first seen before this go. */
  cutoff: number;
  signal: AbortSignal;
}

/** Gives what went wrong, for each repository in which something did. */
export async function pruneKeptRefs({ store, config, cutoff, signal }: Pruning): Promise<string[]> {
  if (!existsSync(join(store.root, RECORDS))) return [];
  const path = join(store.root, LAYOUT.keptRefs);
  const stored = tryParseJson(readTextIfPresent(path) ?? "null");
  const known = isByRepository(stored) ? stored : {};
  const env = hostEnvironment(cleanEnvironment(config.secrets()), store);
  const directories = new Set([...Object.keys(known), ...store.everyTask().map(({ spec }) => spec.cwd)]);
  const tops = new Set([...directories].filter(isDirectory).flatMap((directory) => repositoryTop(directory) ?? []));
  const inUse = refsInUse(store);
  const left: Record<string, FirstSeen> = {};
  const problems: string[] = [];
  for (const top of tops) {
    if (signal.aborted) return [];
    const earlier = known[top] ?? {};
    const refs = await pruneIn(new Git(top, env), earlier, dayOf(cutoff), inUse).catch((error: unknown) => {
      problems.push(`Old refs in ${top} could not be removed: ${errorMessage(error)}`);
      return earlier;
    });
    if (Object.keys(refs).length > 0) left[top] = refs;
  }
  if (JSON.stringify(left) !== JSON.stringify(known)) replaceDurably(path, `${path}.new`, `${JSON.stringify(left)}\n`);
  return problems;
}

/** Another try, or a reply, goes on from a task's latest dropped work. */
function refsInUse(store: Store): Set<string> {
  const worktrees = store.read().tasks.flatMap(({ status }) => status.change?.worktree ?? []);
  return new Set(worktrees.flatMap((worktree) => readRecord(store.root, worktree)?.attempt?.ref ?? []));
}

async function pruneIn(git: Git, earlier: FirstSeen, firstDayKept: string, inUse: Set<string>): Promise<FirstSeen> {
  const listed = await git.text(["for-each-ref", "--format=%(refname) %(objectname)", ...KEPT_REFS]);
  const refs = listed.split("\n").filter(Boolean);
  const today = dayOf(Date.now());
  const isOld = (ref: string) => (earlier[ref] ?? today) < firstDayKept && !inUse.has(ref.split(" ")[0]!);
  await git.deleteRefs(refs.filter(isOld));
  return Object.fromEntries(refs.filter((ref) => !isOld(ref)).map((ref) => [ref, earlier[ref] ?? today]));
}
