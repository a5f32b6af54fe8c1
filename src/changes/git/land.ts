// Putting a pending change on the branch that the user has checked out.
import { errorMessage, Refusal } from "../../base/errors.ts";
import { someOf } from "../../task/change.ts";
import type { Git } from "./git.ts";
import type { Branch } from "./branch.ts";
import { changedFiles, makeCommit, type Span } from "./commits.ts";
import { moveCheckout, settleEarlierLanding } from "./half-landed.ts";
import { dirtyFiles, readable } from "./tree-files.ts";

/** After these, a file that is as the change has it is the user's own. */
const WROTE_NOTHING = /would be (overwritten|removed)|would lose untracked|index\.lock|not concluded|unmerged files/;

export async function checkedOutBranch(git: Git): Promise<string> {
  const name = await git.text(["symbolic-ref", "--quiet", "--short", "HEAD"], { allow: [1] });
  if (name === "") throw new Refusal(`${git.cwd} has no branch checked out. Switch to one, then accept again.`);
  return name;
}

export async function requireNothingInTheWay(git: Git, head: string, tree: string): Promise<void> {
  const touched = new Set((await changedFiles(git, head, tree)).flatMap((file) => [file.path, file.formerPath]));
  const edited = (await dirtyFiles(git, ".", "HEAD")).map(({ path }) => readable(path));
  const inTheWay = edited.filter((path) => touched.has(path));
  if (inTheWay.length > 0)
    throw new Refusal(
      `your uncommitted edits to ${someOf(inTheWay)} are in the way. Commit or stash them, then accept again.`,
    );
}

/** One message for all of a branch's own commits: the first one's, and then the later ones. */
async function squashedMessage(git: Git, { base, tip }: Span, taskId: string): Promise<string> {
  const format = ["--first-parent", "--reverse", "--no-commit-header", "--format=%B%x00"];
  const trailer = `Codex-Loop-Task: ${taskId}`;
  const messages = (await git.text(["rev-list", ...format, tip, `^${base}`]))
    .split("\0")
    .map((message) => message.trim().replace(/^\[(check failed|unfinished|unresolved conflicts)\] /, ""))
    .map((message) => message.replace(trailer, "").trim())
    .filter((message) => message !== "" && !message.startsWith("Merge the base into "));
  const told = messages.filter((message) => message !== `Work of ${taskId}`);
  return [...new Set(told.length > 0 ? told : [`Work of ${taskId}`]), trailer].join("\n\n");
}

/**
 * The checkout moves in one Git command, which first makes sure that it overwrites nothing. That command has a session
 * of its own and prints nothing, so it finishes even when this process is killed.
 */
export async function land(branch: Branch, span: Span, head: string, tree: string): Promise<string> {
  const { git } = branch;
  const { taskId } = branch.place;
  const message = await squashedMessage(git, span, taskId);
  const commit = await makeCommit(git, { tree, parents: [head], message, committer: "user" });
  if ((await git.findCommit("HEAD")) !== head) throw new Refusal("the workspace has moved meanwhile. Accept again.");
  const flags = ["--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore"];
  const env = { GIT_REFLOG_ACTION: `codex-loop accept ${taskId}` };
  try {
    await moveCheckout(branch, { from: head, to: commit }, ["merge", ...flags, "--no-verify-signatures", commit], {
      env,
    });
  } catch (error) {
    if (WROTE_NOTHING.test(errorMessage(error))) branch.write({ landing: undefined });
    else await settleEarlierLanding(branch);
    throw error;
  }
  return commit;
}
