import { Refusal } from "../../base/errors.ts";
import { formatBytes } from "../../base/text.ts";
import { changedFiles } from "../../changes/git/commits.ts";
import { readPatch } from "../../changes/git/patch.ts";
import { describeConflict, findChange } from "../commands/diff.ts";
import type { Session } from "../session.ts";

/** A review shows a change whole or not at all, since a key accepts what was shown. */
const LONGEST_PATCH = 8 * 1024 * 1024;

export interface ShownChange {
  /** The commit that `patch` leads to, and the only one that an answer applies to. */
  tip: string;
  patch: string;
  conflict: string | undefined;
  listFiles(): Promise<string[]>;
}

export async function readChange(session: Session, id: string): Promise<ShownChange | undefined> {
  const found = await findChange(session, session.store.require(id));
  if (!found) return undefined;
  const { branch, tip, range } = found;
  const { patch, isCut } = await readPatch(branch.git, range, LONGEST_PATCH);
  if (isCut)
    throw new Refusal(
      `it is over ${formatBytes(LONGEST_PATCH)}. See its files with ${session.command(`diff ${id} --stat`)}, and land it with ${session.command(`accept ${id}`)}`,
    );
  const listFiles = async () => (await changedFiles(branch.git, ...range)).map(({ path }) => path);
  return { tip, patch, conflict: describeConflict(found), listFiles };
}
