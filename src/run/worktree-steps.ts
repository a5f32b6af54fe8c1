// The steps that prepare a task's worktree and commit what Codex wrote there.
import { errorMessage } from "../base/errors.ts";
import { redact } from "../base/redact.ts";
import { valuesOf } from "../base/secret-values.ts";
import { lastLine } from "../base/text.ts";
import { Branch } from "../changes/git/branch.ts";
import { catchUp, noteIfPushed } from "../changes/git/catch-up.ts";
import { commitWork, measurePending } from "../changes/git/commit-work.ts";
import { REVIEWED_REF } from "../changes/git/commits.ts";
import { bringBack } from "../changes/git/kept.ts";
import { findPlace } from "../changes/git/place.ts";
import { create, disownCheckOutput, prepareForCheck } from "../changes/git/prepare.ts";
import { showToOwnGit } from "../changes/git/worktree.ts";
import { placeRequest } from "../changes/review.ts";
import { secretWarning } from "../changes/secrets.ts";
import { copyingInstalls } from "../sandbox/caches.ts";
import { prepareForSetup } from "../sandbox/venv.ts";
import { readEdge } from "../system/files.ts";
import { describeChange, pendingAfter, someOf, withSecretWarning } from "../task/change.ts";
import { asData } from "../task/prompt.ts";
import type { Reason } from "../task/reasons/reason.ts";
import { RUN_FILES } from "../task/run.ts";
import { describeWarning } from "../task/warnings.ts";
import { addNotes, recordFacts } from "./facts.ts";
import { addToPrompt } from "./plan.ts";
import { failWith, hasCodexRun, type StepContext, type StepKind } from "./step.ts";

const REPLY_BYTES = 16 * 1024;
const MOST_CONFLICTS_NAMED = 100;
/** What the step `commit` exits with when it has committed conflict markers. */
const UNRESOLVED = 3;

const short = (commit: string) => commit.slice(0, 7);

export function branchIn({ plan, env, signal }: StepContext): Branch {
  return new Branch(plan.worktree!, env, signal);
}

export const WORKTREE: StepKind = {
  wanted: ({ worktree }) => worktree?.isNew,
  async perform(context) {
    const { plan, say } = context;
    const { base, setup, path } = plan.worktree!;
    const branch = branchIn(context);
    await create(branch, plan.worktree!);
    say(`made ${path} at ${short(setup?.commit ?? base)}`);
    addNotes(plan.stem, branch.notes);
    if (setup && setup.commit !== base)
      addNotes(plan.stem, [
        `--setup runs on ${short(setup.commit)}, as the base holds unreviewed commits of Codex. Once you have reviewed them: git update-ref ${REVIEWED_REF} ${short(base)}`,
      ]);
  },
};

export const SETUP: StepKind = {
  wanted: ({ worktree }) => worktree?.isNew && worktree.setup?.command,
  async perform({ plan: { worktree, directory, variables }, env, exec }) {
    const own = await prepareForSetup({ ...env, ...variables }, directory, (argv) => exec(argv, directory));
    return exec(["/bin/sh", "-c", worktree!.setup!.command], directory, { ...own, ...copyingInstalls(directory) });
  },
  judge: ({ exitCode, output }, { result }) =>
    exitCode === 0 ? result : { cause: "failed", reason: { code: "setup-failed", exitCode, detail: lastLine(output) } },
};

export const CATCH_UP: StepKind = {
  wanted: ({ worktree }) => worktree !== undefined,
  async perform(context) {
    const { plan, task, run, say } = context;
    const branch = branchIn(context);
    const { span, conflicts } = await catchUp(branch, plan.worktree!);
    await showToOwnGit(branch);
    const pending = pendingAfter(task.status.change?.pending, await measurePending(branch, span), run.startedAt);
    recordFacts(plan.stem, { pending, tips: { before: span.tip, after: span.tip } });
    const base = `${plan.worktree!.baseName} (${short(plan.worktree!.base)})`;
    say(pending ? `laid the pending change on ${base}` : `starts afresh at ${base}`);
    bringBack(branch);
    addNotes(plan.stem, branch.notes);
    if (conflicts.length === 0) return;
    say(`conflicts in ${someOf(conflicts)}`);
    const request =
      "The base has moved on, and merging it into your earlier work left conflicts. Resolve them first, by editing the files: the first side of each is yours and the second is the base. Keep what both meant, and remove every marker. Where a side is binary or has no such file, a line between the markers says how to take it. This is the list of files, from the top of the repository.";
    addToPrompt(plan, asData(request, conflicts.slice(0, MOST_CONFLICTS_NAMED).join("\n")));
  },
};

export const COMMIT: StepKind = {
  wanted: ({ worktree }) => worktree !== undefined,
  runsIf: hasCodexRun,
  alsoAfterStop: true,
  perform: commit,
  judge({ name, exitCode, output }, { result, logs }) {
    if (exitCode === 0) return result;
    const reason: Reason =
      exitCode === UNRESOLVED
        ? { code: "conflict-markers", files: someOf(logs.facts.unresolved ?? []) }
        : { code: "step-failed", step: name, detail: lastLine(output) };
    return failWith(result, { cause: "failed", reason });
  },
};

async function commit(context: StepContext): Promise<number> {
  const { plan, task, run, result, logs, say } = context;
  const { exitCode, check } = result;
  const isFinished = exitCode === 0;
  // A run that succeeds with a red check found it red, and its commit is not to blame.
  const isRed = Boolean(check?.after) && result.cause !== "succeeded";
  const flaw = isRed ? "check failed" : !isFinished || check?.after === null ? "unfinished" : undefined;
  // The message may be pushed.
  const secrets = valuesOf(context.secrets);
  const reply = redact(readEdge(plan.stem + RUN_FILES.lastMessage, "start", REPLY_BYTES), secrets);
  const branch = branchIn(context);
  const made = await commitWork(branch, { reply, flaw, isFinished, continues: task.status.next?.cutOff !== undefined });
  const { change, unresolved } = made;
  const measured = pendingAfter(logs.facts.pending ?? undefined, made.pending, run.startedAt, check);
  const pending = measured && withSecretWarning(measured, await secretWarning(branch, context.secrets));
  const before = logs.facts.tips && branch.inPlaceOf(logs.facts.tips.before);
  const tips = before === undefined ? undefined : { before, after: branch.record?.tip ?? before };
  recordFacts(plan.stem, { change, pending, tips, unresolved });
  if (change) say(`${short(change.commit!)} on ${plan.worktree!.branch}: ${describeChange(change)}`);
  else say(pending ? `nothing new; still pending: ${describeChange(pending)}` : "no changes");
  addNotes(plan.stem, made.notes);
  for (const warning of pending?.warnings ?? []) say(`the change ${describeWarning(warning)}`);
  if (unresolved.length === 0) return 0;
  say(`it left conflict markers in ${someOf(unresolved)}`);
  return UNRESOLVED;
}

/** Runs a check on the files that the commit will have, and so that those which it writes do not count as Codex's change. */
export async function apartFromChange(context: StepContext, when: "before" | "after", check: () => Promise<number>) {
  const branch = branchIn(context);
  const before = await prepareForCheck(branch);
  const exitCode = await check();
  await disownCheckOutput(branch, before, when === "after" && exitCode === 0);
  if (when === "before") bringBack(branch);
  else if (exitCode !== 0 && before.hidden.length > 0)
    context.say(`The check ran without ${someOf(before.hidden)}, which the commit cannot hold.`);
  addNotes(context.plan.stem, branch.notes);
  return exitCode;
}

/** Follows `--then`, which may have pushed the change into its base. */
export async function notePush({ plan, task, env, say }: StepContext): Promise<void> {
  try {
    const { base } = await findPlace(placeRequest(task, plan.root, env));
    if (await noteIfPushed(new Branch({ ...plan.worktree!, base }, env))) recordFacts(plan.stem, { pending: null });
  } catch (error) {
    say(`could not tell whether the change has reached its base: ${errorMessage(error)}`);
  }
}
