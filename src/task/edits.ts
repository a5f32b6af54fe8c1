// What a run did to the user's own checkout, which only --in-place or a sandbox that is turned off allows.
import { someOf } from "./change.ts";

export interface Edits {
  /** The folder that the paths start from. */
  directory: string;
  /** The edits as a patch, relative to the state root. It is null when only files with no copy have changed. */
  patchPath: string | null;
  /** Some of the changed files that had no copy, because they are ignored or too large. */
  uncopied: string | null;
}

/** The suffixes of a run's files: the snapshot while Codex works, and then the patch. */
export const EDIT_FILES = { snapshot: ".snapshot", patch: ".edits.patch" } as const;

export function editsOf(directory: string, patchPath: string | null, uncopied: readonly string[]): Edits | undefined {
  if (patchPath === null && uncopied.length === 0) return undefined;
  return { directory, patchPath, uncopied: someOf(uncopied) || null };
}

export function describeUncopied(uncopied: string): string {
  return `changed ignored or large files, which have no copy: ${uncopied}`;
}
