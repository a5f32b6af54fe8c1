// What `accept` would land, and where. Planning moves no ref and writes no file, so a plan can be thrown away.
import { Refusal } from "../base/errors.ts";
import type { Secret } from "../base/secret-values.ts";
import { counted, shellWord } from "../base/text.ts";
import { knownSecrets } from "../sandbox/secrets.ts";
import { type ChangedFile, someOf } from "../task/change.ts";
import type { Task } from "../task/task.ts";
import { type Checking, runAgain } from "./accept-check.ts";
import type { Branch } from "./git/branch.ts";
import { changedFiles, mergeOnto, type Span, withMarkers } from "./git/commits.ts";
import { type Committing, hasHooks } from "./git/hooks.ts";
import { joinCommitMessages, messagesOf, stagesToLand } from "./git/landing-commits.ts";
import type { Stage } from "./git/replay.ts";
import { toShow } from "./git/shown.ts";
import { checkedOutTarget, namedTarget, type Target } from "./git/target.ts";

export interface AcceptOptions {
  /** Skips the check, the user's hooks and the search for secrets. */
  noVerify?: boolean;
  message?: string;
  branch?: string;
  pr?: boolean;
  /** Lands only the first so many commits. */
  through?: number;
  squash?: boolean;
  /** The commit that the user was shown. A change that has moved on from it is refused. */
  shownTip?: string;
}

type Planning = Checking & AcceptOptions;

export interface LandingPlan {
  span: Span;
  target: Target;
  tree: string;
  files: ChangedFile[];
  /** The commits to make, oldest first. The last has `tree`. */
  commits: { tree: string; message: string }[];
  /** One message for all of them. */
  message: string;
  /** Under `--through`: the stages that land, and those that go on waiting. */
  part?: { taken: Stage[]; rest: Stage[] };
  runsHooks: boolean;
  /** What the change may not hold. */
  secrets: Secret[];
}

export async function planLanding(
  context: Planning,
  task: Task,
  committing: Committing,
  span: Span,
): Promise<LandingPlan> {
  const { branch, git } = committing;
  const target = await chooseTarget(context, committing, span);
  const whole = await mergeCleanly(context, task, branch, span, target);
  const isSquashed = context.squash || context.message !== undefined || !task.spec.repeat;
  const needsStages = !isSquashed || context.through !== undefined;
  const stages = needsStages ? await stagesToLand(branch, span, target.commit, whole) : [];
  const part = splitStages(context, branch, target, stages);
  const tree = part?.taken.at(-1)!.tree ?? whole;
  const [files, messages, runsHooks] = await Promise.all([
    changedFiles(git, target.commit, tree),
    part?.taken.flatMap((stage) => stage.messages) ?? messagesOf(git, span),
    !context.noVerify && hasHooks(committing),
  ]);
  await requireAsShown(branch, span, target, files);
  const message = joinCommitMessages(messages, task.id, context.message);
  const commits = isSquashed
    ? [{ tree, message }]
    : (part?.taken ?? stages).map((stage) => ({
        tree: stage.tree,
        message: joinCommitMessages(stage.messages, task.id),
      }));
  const secrets = context.noVerify ? [] : knownSecrets(task, context.store);
  return { span, target, tree, files, commits, message, part, runsHooks, secrets };
}

function splitStages({ through, command }: Planning, { place }: Branch, target: Target, stages: Stage[]) {
  if (through === undefined || through === stages.length) return undefined;
  const list = command(`diff ${place.taskId} --commits`);
  if (through > stages.length) throw new Refusal(`it has only ${counted(stages.length, "commit")}. See: ${list}`);
  if (target.commit !== place.base)
    throw new Refusal(
      `--through counts its commits on ${place.baseName}, so it lands only there or on a new --branch.`,
    );
  return { taken: stages.slice(0, through), rest: stages.slice(through) };
}

function chooseTarget(context: Planning, { git, branch: { place } }: Committing, { tip }: Span): Promise<Target> {
  // A task that repeats makes many pull requests, and each needs a branch of its own.
  const forPullRequest = `${place.taskId.replace(/[^\w-]/g, "-")}-${tip.slice(0, 7)}`;
  const name = context.branch ?? (context.pr ? forPullRequest : undefined);
  return name === undefined ? checkedOutTarget(git, place, context.command) : namedTarget(git, name, place.base);
}

async function mergeCleanly(context: Planning, task: Task, branch: Branch, span: Span, target: Target) {
  const { tree, conflicts } = await mergeOnto(branch.git, span, target.commit);
  if (conflicts.length > 0) {
    const name = target.kind === "new" ? branch.place.baseName : target.name;
    const byHand = `git merge --squash ${shellWord(branch.place.branch)}`;
    throw new Refusal(
      `it conflicts with ${name} in ${someOf(conflicts)}. Have Codex resolve that: ${runAgain(context, task)}. Or merge it yourself: ${byHand}`,
    );
  }
  const unresolved = await withMarkers(branch.git, tree, branch.record?.conflicts);
  if (unresolved.length === 0) return tree;
  throw new Refusal(
    `it has conflict markers in ${someOf(unresolved)}. Remove them in ${branch.place.path}, or have Codex do it: ${runAgain(context, task)}`,
  );
}

/** `diff` shows the change on its base. On another commit, a merge may follow a rename to a path that no one has seen. */
async function requireAsShown(branch: Branch, span: Span, target: Target, files: ChangedFile[]): Promise<void> {
  if (target.commit === branch.place.base) return;
  const pathsOf = (list: ChangedFile[]) => list.flatMap(({ path, formerPath }) => [path, formerPath ?? path]);
  const shown = new Set(pathsOf(await changedFiles(branch.git, ...(await toShow(branch, span)).range)));
  const unseen = new Set(pathsOf(files).filter((path) => !shown.has(path)));
  if (unseen.size > 0)
    throw new Refusal(
      `on ${target.name} it would change ${someOf([...unseen])}, which diff does not show. Land it on a new branch with --branch NAME, and merge that.`,
    );
}
