// Ticks in a plan that Git tracks.
import { readPlanItems, tickItems } from "../../task/plan.ts";
import type { Merge } from "./commits.ts";
import type { Git } from "./git.ts";
import { FILE_MODES, readBlob, type TreeFile, withFiles } from "./trees.ts";

/** A file that is not UTF-8 is left as it is. */
export function ticked({ mode, content }: TreeFile, keys: ReadonlySet<string>): TreeFile {
  const text = content.toString();
  return { mode, content: Buffer.from(text).equals(content) ? Buffer.from(tickItems(text, keys)) : content };
}

/**
 * Git calls it a conflict when the user edits a plan next to a tick, or deletes the plan. Where ticks are all that the
 * task made, they are made again in whatever the user has left.
 */
export async function withTicksMerged(git: Git, merge: Merge): Promise<Merge> {
  const files = new Map<string, TreeFile | undefined>();
  for (const [path, { base, ours, theirs }] of merge.sides) {
    if (!base || !ours || ![base, ours, theirs ?? base].every(({ mode }) => FILE_MODES.includes(mode))) continue;
    const [before, after] = await Promise.all([readBlob(git, base.object), readBlob(git, ours.object)]);
    const keysOf = (content: Buffer, isOpen: boolean) =>
      readPlanItems(content.toString()).flatMap((item) => (item.isOpen === isOpen ? item.key : []));
    const wereOpen = new Set(keysOf(before, true));
    const keys = new Set(keysOf(after, false).filter((key) => wereOpen.has(key)));
    if (keys.size > 0 && ticked({ ...base, content: before }, keys).content.equals(after))
      files.set(path, theirs && ticked({ ...theirs, content: await readBlob(git, theirs.object) }, keys));
  }
  const sides = new Map([...merge.sides].filter(([path]) => !files.has(path)));
  return { tree: await withFiles(git, merge.tree, files), conflicts: [...sides.keys()], sides };
}
