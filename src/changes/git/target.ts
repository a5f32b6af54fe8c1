// The branch that a change is to land on.
import { Refusal } from "../../base/errors.ts";
import { quoted, shellWord } from "../../base/text.ts";
import { isTaskBranch } from "../../task/base.ts";
import type { Place } from "./branch.ts";
import { requireNothingUnfinished } from "./checkout.ts";
import type { Git } from "./git.ts";
import { resolveBase } from "./place.ts";

export interface Target {
  name: string;
  /** The parent of the commit that lands. */
  commit: string;
  kind: "checked out" | "elsewhere" | "new";
}

/** The branch that the user has checked out, if it stands for the task's base. `command` words a command to type. */
export async function checkedOutTarget(git: Git, place: Place, command: (words: string) => string): Promise<Target> {
  const { baseName, baseBranch, taskId } = place;
  requireNothingUnfinished(place.repository);
  const [commit = "", ref = ""] = (await git.text(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"])).split("\n");
  const name = /^refs\/heads\/(.+)/.exec(ref)?.[1];
  const standsForBase = async () =>
    baseBranch === undefined || name === baseBranch || (await upstreamOf(git, name!)).name === baseName;
  if (name !== undefined && (await standsForBase())) return { name, commit, kind: "checked out" };
  if (!(await resolveBase(git, baseName)))
    throw new Refusal(
      `its base, ${baseName}, is gone. Give it another with ${command(`edit ${taskId} --base BRANCH`)}, or start a branch with it: ${command(`accept ${taskId} --branch NAME`)}`,
    );
  throw new Refusal(
    `its base is ${baseName}, and you have ${name ?? "no branch"} checked out. Switch to ${baseBranch ?? "a branch"}, or leave the checkout alone: ${command(`accept ${taskId} --branch NAME`)}`,
  );
}

/** The branch `name`, which starts at `start` if it is new. No checkout may have it, since its files would not follow. */
export async function namedTarget(git: Git, name: string, start: string): Promise<Target> {
  const ref = `refs/heads/${name}`;
  if (name === "HEAD" || name.startsWith("-") || !(await git.succeeds(["check-ref-format", ref])))
    throw new Refusal(`Git does not allow ${quoted(name)} as a branch's name. Give --branch another.`);
  if (isTaskBranch(ref))
    throw new Refusal("the branches under codex-loop/ belong to tasks. Give --branch another name.");
  const commit = await git.findCommit(ref);
  if (commit === undefined) return { name, commit: start, kind: "new" };
  const checkout = await git.text(["for-each-ref", "--format=%(worktreepath)", ref]);
  if (checkout === "") return { name, commit, kind: "elsewhere" };
  throw new Refusal(
    `${name} is checked out in ${shellWord(checkout)}, and --branch leaves checkouts alone. Give it another name.`,
  );
}

/** What a local branch tracks: `origin/main`, which is the `branch` main of the `remote` origin. Each may be empty. */
export async function upstreamOf(git: Git, local: string): Promise<{ name: string; remote: string; branch: string }> {
  const format = "--format=%(upstream:lstrip=2) %(upstream:remotename) %(upstream:remoteref)";
  const [name = "", remote = "", ref = ""] = (await git.text(["for-each-ref", format, `refs/heads/${local}`])).split(
    " ",
  );
  // A branch that tracks another local one has "." as its remote.
  return remote === "."
    ? { name: "", remote: "", branch: "" }
    : { name, remote, branch: ref.replace("refs/heads/", "") };
}
