// Making the commit of an accepted change, and putting it on a branch.
import { Refusal } from "../../base/errors.ts";
import { outputAsUser, requireNotStopped } from "./as-user.ts";
import { requireNothingInTheWay, touchedPaths } from "./checkout.ts";
import { makeCommit } from "./commits.ts";
import { type Git, isTrue } from "./git.ts";
import { moveCheckout, settleEarlierLanding } from "./half-landed.ts";
import type { Committing, Proposal } from "./hooks.ts";
import type { Target } from "./target.ts";

/** Makes a commit that no branch has yet, signed if the user signs. */
export async function commitAsUser({ git, signal }: Committing, { parent, tree, message }: Proposal): Promise<string> {
  if (message.trim() === "") throw new Refusal("your hooks left the commit without a message.");
  if (!isTrue((await git.config()).get("commit.gpgsign")))
    return makeCommit(git, { tree, parents: [parent], message, committer: "user" });
  const argv = ["git", "commit-tree", "--gpg-sign", "-p", parent, tree];
  const failure = "commit.gpgsign is on, and the commit could not be signed.";
  return outputAsUser(git, argv, { signal, input: `${message.trim()}\n` }, failure);
}

/** Checks, hooks and a passphrase take time, in which the user may have gone on working. */
export async function requireRoomFor(git: Git, target: Target, tree: string): Promise<void> {
  if (target.kind !== "checked out") return;
  const [head, touched] = await Promise.all([
    git.text(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]),
    touchedPaths(git, target.commit, tree),
  ]);
  if (head !== `${target.commit}\nrefs/heads/${target.name}`)
    throw new Refusal("the checkout has moved meanwhile. Accept again.");
  await requireNothingInTheWay(git, touched);
}

/**
 * A checkout moves in one Git command, which has a session of its own and prints nothing. It therefore finishes even
 * when this process is killed.
 */
export async function land({ branch, git, signal }: Committing, target: Target, commit: string): Promise<void> {
  if (target.kind !== "checked out") {
    const expected = target.kind === "new" ? "" : target.commit;
    return git.updateRef(
      "-m",
      `codex-loop accept ${branch.place.taskId}`,
      `refs/heads/${target.name}`,
      commit,
      expected,
    );
  }
  await requireRoomFor(git, target, commit);
  requireNotStopped(signal);
  const flags = ["--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore"];
  const merge = ["merge", ...flags, "--no-verify-signatures", commit];
  try {
    await moveCheckout(branch, git, { from: target.commit, to: commit }, merge);
  } catch (error) {
    await settleEarlierLanding(branch);
    throw error;
  }
}
