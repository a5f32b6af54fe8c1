// Which commits of a base are Codex's and have had no review.
import { Refusal } from "../../base/errors.ts";
import { makeCommit, OUR_EMAIL, UNREVIEWED_AUTHOR, UNREVIEWED_EMAIL } from "./commits.ts";
import type { Git } from "./git.ts";

/** Commits that `--then` was seen to put into a base, whether or not on its line of first parents. */
const PUSHED_REFS = "refs/codex-loop/pushed";
/** A line of empty commits, each of whose messages lists the commits that once had a ref under `PUSHED_REFS`. */
const PUSHED_LIST = "refs/codex-loop/pushed-list";
const MOST_PUSHED_REFS = 50;
/** The user sets this ref to say that they have reviewed Codex's commits up to there. */
export const REVIEWED_REF = "refs/codex-loop/reviewed";

/** The base as it was before the first commit of Codex's that reached it with no review. */
export async function lastTrustedCommit(git: Git, base: string): Promise<string> {
  // The base can be a task's own branch, or a commit of one that the user has checked out to try.
  const usersOwn = ["--exclude=codex-loop/*", "--branches", "--exclude=*/codex-loop/*", "--remotes"];
  const merged = await beforeFirst(git, `--committer=<${OUR_EMAIL}>`, base, "", usersOwn);
  const pushed = await pushedInto(git, merged);
  const asPushed = await beforeFirst(git, `--committer=<${UNREVIEWED_EMAIL}>`, merged, pushed.join("\n"));
  return beforeFirst(git, `--author=${UNREVIEWED_AUTHOR} <`, asPushed, "");
}

/** Follows first parents from `tip` and from each line of `moreTips`, down to what is `reviewed`. */
async function beforeFirst(git: Git, mark: string, tip: string, moreTips: string, reviewed: string[] = []) {
  const filter = ["--topo-order", "--first-parent", "--fixed-strings", mark];
  const range = ["--stdin", tip, "--not", `--glob=${REVIEWED_REF}*`, ...reviewed];
  const found = await git.text(["rev-list", ...filter, ...range], { input: moreTips });
  if (found === "") return tip;
  const before = await git.findCommit(`${found.split("\n").at(-1)}^`);
  if (before) return before;
  throw new Refusal(
    "--setup may not run on an unreviewed commit of Codex's, and this clone has nothing older. Run: git fetch --unshallow",
  );
}

/** A ref of its own notes a push with no race against another task's. Once there are many, one list takes their place. */
export async function notePushed(git: Git, commit: string): Promise<void> {
  await git.updateRef(`${PUSHED_REFS}/${commit}`, commit);
  const refs = linesOf(await git.text(["for-each-ref", "--format=%(refname) %(objectname)", PUSHED_REFS]));
  if (refs.length <= MOST_PUSHED_REFS) return;
  // Where another task is at this too, one of the two fails, and the refs that it leaves go with a later push.
  await moveIntoList(git, refs).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
  });
}

async function moveIntoList(git: Git, refs: string[]): Promise<void> {
  const [earlier, tree] = await Promise.all([git.findCommit(PUSHED_LIST), git.text(["mktree"])]);
  const message = `Commits that --then has pushed\n\n${refs.map((ref) => ref.split(" ")[1]).join("\n")}`;
  const list = await makeCommit(git, { tree, parents: earlier ? [earlier] : [], message, committer: "task" });
  await git.updateRef(PUSHED_LIST, list, earlier ?? "");
  // A crash here leaves each commit noted twice.
  await git.deleteRefs(refs);
}

/** The pushed commits that `tip` holds. The refs are read first, since a commit joins the list before its ref goes. */
async function pushedInto(git: Git, tip: string): Promise<string[]> {
  const recent = linesOf(await git.text(["for-each-ref", `--merged=${tip}`, "--format=%(objectname)", PUSHED_REFS]));
  const listed = await git.text(["rev-list", "--no-commit-header", "--format=%b", `--glob=${PUSHED_LIST}*`]);
  if (listed === "") return recent;
  // The list keeps no commit alive, so Git may have removed one that left every branch.
  const found = await git.text(["cat-file", "--batch-check=%(objectname)"], { input: linesOf(listed).join("\n") });
  const present = linesOf(found).filter((line) => !line.endsWith(" missing"));
  const elsewhere = new Set(linesOf(await git.text(["rev-list", "--stdin", `^${tip}`], { input: present.join("\n") })));
  return [...recent, ...present.filter((commit) => !elsewhere.has(commit))];
}

function linesOf(text: string): string[] {
  return text.split("\n").filter(Boolean);
}
