// The task's own commits, made again on another commit: a base that the user has rewritten, or the branch that they land on.
import type { Branch } from "./branch.ts";
import { mergeOnto, OUR_NAME, type Span } from "./commits.ts";

/** The subject of a commit that only brings the base in. */
export const CATCH_UP_SUBJECT = "Merge the base into";
const UNRESOLVED_SUBJECT = "[unresolved conflicts] ";

interface OwnCommit {
  id: string;
  tree: string;
  parents: string[];
  author: { name: string; email: string; date: string };
  message: string;
  /** The commit is one that codex-loop made, and not one that a person added to the branch. */
  isOurs: boolean;
}

/** One step of a change, as a commit would have it. */
export interface Stage extends Pick<OwnCommit, "author"> {
  tree: string;
  /** The commits of the task's branch after which the files are `tree`. */
  commits: string[];
  /** The commits before those, which could not stand alone. */
  joined: string[];
  messages: string[];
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
  const others = bases.filter((commit) => commit && commit !== target);
  const input = [...others, `^${target}`].join("\n");
  return others.length > 0 && (await branch.git.text(["rev-list", "--max-count=1", "--stdin"], { input })) !== "";
}

/**
 * The change as it stood after each of its commits, laid on `target`. A commit for which that conflicts is joined to
 * the next, and one that adds nothing there to the one before. The last gets `tree`, the whole change on `target`.
 */
export async function stagesOn(branch: Branch, span: Span, target: string, tree: string): Promise<Stage[]> {
  return stagesOf(branch, await ownCommits(branch, span), span, target, tree);
}

async function stagesOf({ git }: Branch, own: OwnCommit[], span: Span, target: string, tree: string) {
  const stages: Stage[] = [];
  let base = own[0]?.parents[0] ?? span.base;
  let lastTree = await git.treeOf(target);
  let joined: OwnCommit[] = [];
  for (const commit of own) {
    const { id, parents, author, message, isOurs } = commit;
    base = (isOurs && parents[1]) || base;
    joined.push(commit);
    const isLast = id === span.tip;
    const known = isLast ? tree : base === target && commit.tree;
    const merge = known ? { tree: known, conflicts: [] } : await mergeOnto(git, { base, tip: id }, target);
    if (!isLast && (merge.conflicts.length > 0 || message.startsWith(UNRESOLVED_SUBJECT))) continue;
    const ids = joined.map((each) => each.id);
    const told = joined.flatMap((each) =>
      isCatchUp(each.message) ? [] : each.message.replace(UNRESOLVED_SUBJECT, ""),
    );
    if (merge.tree === lastTree) stages.at(-1)?.commits.push(...ids);
    else
      stages.push({
        tree: merge.tree,
        commits: [id],
        joined: ids.slice(0, -1),
        author,
        messages: told.length > 0 ? told : [message],
      });
    [lastTree, joined] = [merge.tree, []];
  }
  return stages;
}

/** Makes the task's commits again on `target`. No ref moves. */
export async function replay(branch: Branch, span: Span, target: string, tree: string): Promise<Replayed> {
  const own = await ownCommits(branch, span);
  const former = [own[0]?.parents[0] ?? span.base, ...own.map(({ id }) => id)];
  const made = await commitStages(branch, await stagesOf(branch, own, span, target, tree), target);
  return { ...made, replacements: { ...Object.fromEntries(former.map((id) => [id, target])), ...made.replacements } };
}

/** Makes a commit of the task's for each stage, starting on `base`. No ref moves. */
export async function commitStages(branch: Branch, stages: readonly Stage[], base: string): Promise<Replayed> {
  const replacements: Replayed["replacements"] = {};
  let tip = base;
  for (const { tree, author, messages, commits, joined } of stages) {
    for (const id of joined) replacements[id] = tip;
    tip = await branch.commit({ tree, author, parents: [tip], message: messages.join("\n\n") });
    for (const id of commits) replacements[id] = tip;
  }
  return { base, tip, replacements };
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
  const format = ["--no-commit-header", "--date=raw", "--format=%H%n%T%n%P%n%cn%n%an%n%ae%n%ad%n%B%x00"];
  const range = ["--ignore-missing", tip, `^${base}`, `^${record?.start ?? base}`];
  const text = await git.text(["rev-list", "--first-parent", "--reverse", ...format, ...range]);
  const commits = text
    .split("\0")
    .slice(0, -1)
    .map((entry): OwnCommit => {
      const [id = "", tree = "", parents = "", committer, name = "", email = "", date = "", ...lines] = entry
        .trim()
        .split("\n");
      const isOurs = committer === OUR_NAME;
      return {
        id,
        tree,
        parents: parents.split(" "),
        author: { name, email, date },
        message: lines.join("\n"),
        isOurs,
      };
    });
  if (record?.start !== undefined) return commits;
  const first = commits.findIndex(({ isOurs }) => isOurs);
  return commits.slice(Math.max(0, first));
}
