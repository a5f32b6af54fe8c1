import { changedFiles } from "../../changes/git/commits.ts";
import { shownRange } from "../../changes/git/shown.ts";
import { branchOf, exclusively, refresh } from "../../changes/review.ts";
import type { Session } from "../session.ts";

export interface ShownChange {
  /** The commit that `patch` leads to, and the only one that an answer applies to. */
  tip: string;
  patch: string;
  listFiles(): Promise<string[]>;
}

export async function readChange(session: Session, id: string): Promise<ShownChange | undefined> {
  return exclusively(session, id, async (task) => {
    const branch = await branchOf(session, task);
    const span = await refresh(session, task, branch);
    if (!span) return undefined;
    const { git } = branch;
    const range = await shownRange(branch, span);
    const patch = await git.text(["diff", "--no-ext-diff", "--no-textconv", "--no-color", ...range, "--"]);
    const listFiles = async () => (await changedFiles(git, ...range)).map(({ path }) => path);
    return { tip: span.tip, patch, listFiles };
  });
}
