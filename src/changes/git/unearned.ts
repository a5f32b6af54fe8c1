// Whether a change's green rests on its own edits to the checks, and which run is to blame for that.
import type { Branch } from "./branch.ts";
import { type CheckEdits, findCheckEdits } from "./check-edits.ts";
import { differences, withoutDifferences } from "./differences.ts";
import { withOtherFiles } from "./other-files.ts";
import type { Unearned } from "./record.ts";

export interface Recheck {
  branch: Branch;
  /** The checks that have passed on the worktree's files. */
  commands: readonly string[];
  /** Runs a check on whatever the worktree holds. */
  passes: (command: string) => Promise<boolean>;
}

export function checkEditsIn({ branch: { git, place }, commands }: Recheck, tree: string): Promise<CheckEdits> {
  return findCheckEdits(git, { base: place.base, folder: place.repository.subdirectory, commands }, tree);
}

/**
 * The checks that fail on `tree` once the edited files are as the base has them. New tests may need an edited helper,
 * and a check of coverage may need the new tests, so a check counts as passed if it passes without them or with them.
 */
export async function failingAsInBase(
  recheck: Recheck,
  tree: string,
  { edited, added }: CheckEdits,
): Promise<string[]> {
  const { branch, passes } = recheck;
  const failing = new Set(recheck.commands);
  for (const undone of added.length > 0 ? [[...edited, ...added], edited] : [edited]) {
    if (failing.size === 0) break;
    await withOtherFiles(branch, await withoutDifferences(branch.git, tree, undone), async () => {
      for (const command of failing) if (await passes(command)) failing.delete(command);
    });
  }
  return [...failing];
}

/**
 * Once a flagged run is kept, the base's checks fail on every later tree, and say nothing about a later run. So that
 * run is tried on the change without its flagged runs. It is to blame unless the base's checks pass there.
 */
export async function blameRun(recheck: Recheck, tree: string, paths: readonly string[]) {
  const { branch } = recheck;
  const { git, place } = branch;
  const start = branch.record!.startTree!;
  const earlier = await earlierFlag(branch);
  const blamed = (to: string) => ({ isOwn: true, undo: { from: tree, to } });
  if (!earlier) return blamed(start);
  if (tree === start) return { isOwn: false, undo: earlier.undo };
  const rest = await withoutFlaggedRuns(branch, earlier, tree, paths);
  if (rest && (await passesAsInBase(recheck, rest))) return { isOwn: false, undo: { from: tree, to: rest } };
  return blamed((await withoutFlaggedRuns(branch, earlier, start, paths)) ?? (await git.treeOf(place.base)));
}

export async function passesAsInBase(recheck: Recheck, tree: string): Promise<boolean> {
  return (await failingAsInBase(recheck, tree, await checkEditsIn(recheck, tree))).length === 0;
}

/** What the second check found before this run, unless those edits have since been taken back or have landed. */
export async function earlierFlag({ git, place, record }: Branch): Promise<Unearned | undefined> {
  const { unearned, startTree } = record!;
  const edited = unearned ? await differences(git, place.base, startTree!) : [];
  return edited.some(({ path }) => unearned!.paths.includes(path)) ? unearned : undefined;
}

/** Undefined when other work builds on the same lines, or this clone lacks the trees. `paths` are put back anyway. */
export async function withoutFlaggedRuns(branch: Branch, { undo }: Unearned, tree: string, paths: readonly string[]) {
  if (!(await branch.git.hasObjects(undo.from, undo.to))) return undefined;
  const merge = await branch.layEdits(undo, await branch.commit({ tree, parents: [], message: "Work" }));
  return merge.conflicts.every((path) => paths.includes(path)) ? merge.tree : undefined;
}
