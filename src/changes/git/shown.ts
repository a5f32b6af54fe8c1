// What `diff` shows, and a note of it for the next `accept`, since a run may add to the change in between.
import { rmSync, writeFileSync } from "node:fs";
import { tolerating } from "../../base/errors.ts";
import { PRIVATE_FILE, readTextIfPresent } from "../../system/files.ts";
import type { Branch } from "./branch.ts";
import { changedFiles, mergeOnto, type Span } from "./commits.ts";
import { recordStem } from "./record.ts";

/** `diff` also works in Codex's sandbox and on a full disk. */
const UNWRITABLE = ["EROFS", "EACCES", "EPERM", "ENOSPC", "EDQUOT"];

export interface Shown {
  /** The base as it is now, and what `accept` would make of it. A change that conflicts is shown on its own base. */
  range: [from: string, to: string];
  /** The files in which it conflicts with the base. */
  conflicts: string[];
}

export async function toShow({ git, place }: Branch, span: Span): Promise<Shown> {
  const merge = span.base === place.base ? undefined : await mergeOnto(git, span, place.base);
  const conflicts = merge?.conflicts ?? [];
  return { range: merge && conflicts.length === 0 ? [place.base, merge.tree] : [span.base, span.tip], conflicts };
}

export function noteShown(branch: Branch, { base, tip }: Span): void {
  tolerating(UNWRITABLE, () => writeFileSync(notePath(branch), `${base} ${tip}`, { mode: PRIVATE_FILE }));
}

/** The paths in which the change differs from what `diff` last showed. The note is used up, so only one `accept` is stopped. */
export async function changedSinceShown(branch: Branch, span: Span): Promise<string[]> {
  const { git, place } = branch;
  const [base, tip] = readTextIfPresent(notePath(branch))?.split(" ") ?? [];
  rmSync(notePath(branch), { force: true });
  if (!base || !tip || tip === span.tip) return [];
  // Once Git has collected the commit that was shown, the whole change counts as new.
  const shown = (await git.findCommit(tip)) ? (await mergeOnto(git, { base, tip }, place.base)).tree : place.base;
  const { tree } = await mergeOnto(git, span, place.base);
  return (await changedFiles(git, shown, tree)).map(({ path }) => path);
}

function notePath({ place }: Branch): string {
  return `${recordStem(place.root, place)}.shown`;
}
