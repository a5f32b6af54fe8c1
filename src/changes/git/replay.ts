// When the user drops or rewrites commits of the base, the task's own commits are made again on the base as it is now.
import type { Branch } from "./branch.ts";
import { makeCommit, mergeOnto, OUR_NAME, type Span } from "./commits.ts";

/** The subject of a commit that only brings the base in. */
export const CATCH_UP_SUBJECT = "Merge the base into";
const UNRESOLVED_SUBJECT = "[unresolved conflicts] ";

interface OwnCommit {
  id: string;
  parents: string[];
  author: { name: string; email: string; date: string };
  message: string;
  /** The commit is one that codex-loop made, and not one that a person added to the branch. */
  isOurs: boolean;
}

export interface Replayed extends Span {
  /** For each former commit, the one that stands in its place. */
  replacements: Record<string, string>;
}

/** A reply may begin with the same words, but its message goes on to the task's trailer. */
export function isCatchUp(message: string): boolean {
  return message.startsWith(CATCH_UP_SUBJECT) && !message.includes("\n");
}

/** Whether the branch holds a commit of the user's that `target` lacks. */
export async function holdsDropped(branch: Branch, span: Span, target: string): Promise<boolean> {
  const own = await ownCommits(branch, span);
  const bases = [span.base, own[0]?.parents[0], ...own.map(({ isOurs, parents }) => isOurs && parents[1])];
  const input = [...bases.filter(Boolean), `^${target}`].join("\n");
  return (await branch.git.text(["rev-list", "--max-count=1", "--stdin"], { input })) !== "";
}

/**
 * Each commit becomes the change as it stood then, laid on `target`. A commit for which that conflicts is joined to the
 * next. The last one gets `tree`, which is the whole change on `target`. No ref moves.
 */
export async function replay(branch: Branch, span: Span, target: string, tree: string): Promise<Replayed> {
  const { git, place } = branch;
  const own = await ownCommits(branch, span);
  let base = own[0]?.parents[0] ?? span.base;
  let made = { id: target, tree: await git.treeOf(target) };
  let messages: string[] = [];
  const replacements = { [base]: target };
  for (const { id, parents, author, message, isOurs } of own) {
    base = (isOurs && parents[1]) || base;
    if (!isCatchUp(message)) messages.push(message.replace(UNRESOLVED_SUBJECT, ""));
    const isLast = id === span.tip;
    const merge = isLast ? { tree, conflicts: [] } : await mergeOnto(git, { base, tip: id }, target);
    const isWhole = isLast || (merge.conflicts.length === 0 && !message.startsWith(UNRESOLVED_SUBJECT));
    if (isWhole && merge.tree !== made.tree) {
      const commit = { tree: merge.tree, parents: [made.id], author, committer: place.committer };
      made = { id: await makeCommit(git, { ...commit, message: messages.join("\n\n") || message }), tree: merge.tree };
    }
    if (isWhole) messages = [];
    replacements[id] = made.id;
  }
  return { base: target, tip: made.id, replacements };
}

/** Follows a commit that resolved conflicts with a rewritten base, which still has the dropped commits as ancestors. */
export async function withoutDropped(branch: Branch, span: Span): Promise<Span> {
  const { git, record } = branch;
  if (record?.conflicts?.length || !(await holdsDropped(branch, span, span.base))) return span;
  const replayed = await replay(branch, span, span.base, await git.treeOf(span.tip));
  await branch.moveTo(replayed);
  return replayed;
}

/** The task's commits, oldest first. Where no start is on record, they begin with the first that codex-loop made. */
async function ownCommits({ git, record }: Branch, { base, tip }: Span): Promise<OwnCommit[]> {
  const format = ["--no-commit-header", "--date=raw", "--format=%H%n%P%n%cn%n%an%n%ae%n%ad%n%B%x00"];
  const range = ["--ignore-missing", tip, `^${base}`, `^${record?.start ?? base}`];
  const text = await git.text(["rev-list", "--first-parent", "--reverse", ...format, ...range]);
  const commits = text
    .split("\0")
    .slice(0, -1)
    .map((entry): OwnCommit => {
      const [id = "", parents = "", committer, name = "", email = "", date = "", ...lines] = entry.trim().split("\n");
      const isOurs = committer === OUR_NAME;
      return { id, parents: parents.split(" "), author: { name, email, date }, message: lines.join("\n"), isOurs };
    });
  if (record?.start !== undefined) return commits;
  const first = commits.findIndex(({ isOurs }) => isOurs);
  return commits.slice(Math.max(0, first));
}
