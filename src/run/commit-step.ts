// The step that commits what Codex wrote in a worktree, or drops it.
import { redact } from "../base/redact.ts";
import { valuesOf } from "../base/secret-values.ts";
import { lastLine } from "../base/text.ts";
import type { Branch } from "../changes/git/branch.ts";
import { commitWork } from "../changes/git/commit-work.ts";
import { secretWarning } from "../changes/secrets.ts";
import { readEdge } from "../system/files.ts";
import { describeChange, pendingAfter, someOf, withSecretWarning } from "../task/change.ts";
import { checksOf, RECHECK_STEP } from "../task/checks.ts";
import type { Reason } from "../task/reasons/reason.ts";
import { type Cause, RUN_FILES } from "../task/run.ts";
import { describeWarning } from "../task/warnings.ts";
import { addNotes, recordFacts } from "./facts.ts";
import { failWith, hasCodexRun, type StepContext, type StepKind } from "./step.ts";
import { branchIn } from "./worktree-steps.ts";

const REPLY_BYTES = 16 * 1024;
/** What the step exits with when it has committed conflict markers. */
const UNRESOLVED = 3;
/** The run has done no harm, whether or not it has met a goal. */
const GOOD_CAUSES: Cause[] = ["succeeded", "goal-met", "still-red"];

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
  // A good run with a red check found it red, and its commit is not to blame.
  const isRed = Boolean(check?.after) && !GOOD_CAUSES.includes(result.cause);
  const flaw = isRed ? "check failed" : !isFinished || check?.after === null ? "unfinished" : undefined;
  const branch = branchIn(context);
  const earlier = branch.record?.attempt;
  const continues = task.status.next?.cutOff !== undefined;
  const reply = accountOf(context, branch);
  const made = await commitWork(branch, {
    reply,
    flaw,
    isFinished,
    continues,
    mayBeKept: mayBeKept(context),
    unearned: logs.facts.unearned,
  });
  const { change, unresolved } = made;
  const attempt = branch.record?.attempt;
  // A turn that was cut off, or that asked a question, has not had the check's answer to its work.
  const isAnotherTry = task.status.next?.repair !== undefined && !continues;
  const dropped = attempt && { ref: attempt.ref, isAsBefore: isAnotherTry && attempt.ref === earlier?.ref };
  if (change) noteStanding(context, branch);
  const measured = pendingAfter(
    logs.facts.pending ?? undefined,
    made.pending,
    run.startedAt,
    dropped ? undefined : check,
  );
  const pending = measured && withSecretWarning(measured, await secretWarning(branch, context.secrets));
  const before = logs.facts.tips && branch.inPlaceOf(logs.facts.tips.before);
  const tips = before === undefined ? undefined : { before, after: branch.record?.tip ?? before };
  recordFacts(plan.stem, { change, pending, tips, unresolved, dropped });
  if (change) say(`${change.commit!.slice(0, 7)} on ${plan.worktree!.branch}: ${describeChange(change)}`);
  else if (!dropped) say(pending ? `nothing new; still pending: ${describeChange(pending)}` : "no changes");
  addNotes(plan.stem, made.notes);
  for (const warning of pending?.warnings ?? []) say(`the change ${describeWarning(warning)}`);
  if (unresolved.length === 0 || dropped) return 0;
  say(`it left conflict markers in ${someOf(unresolved)}`);
  return UNRESOLVED;
}

/** The words for the commit's message, which may be pushed. A later try says only how it repaired the check. */
function accountOf({ plan, task, logs, secrets }: StepContext, { record }: Branch): string {
  const said =
    logs.turn.closing?.slice(0, REPLY_BYTES) ?? readEdge(plan.stem + RUN_FILES.lastMessage, "start", REPLY_BYTES);
  const reply = redact(said, valuesOf(secrets));
  const first = task.status.next?.repair === undefined ? undefined : record?.attempt?.reply;
  return first ? `${first.trim()}\n\n${reply}` : reply;
}

/** Whether a task that keeps or drops its runs keeps this one. Work that no check has seen to its end is never kept. */
function mayBeKept({ task, result, logs: { steps, facts }, isAfterGap }: StepContext): boolean {
  if (isAfterGap || result.exitCode !== 0 || steps.get(RECHECK_STEP)?.exitCode) return false;
  if (facts.hiddenFailure) return false;
  if (task.spec.repeat) return GOOD_CAUSES.includes(result.cause);
  const didNoHarm = (name: string) => !steps.get(name)?.exitCode || (name === "verify" && Boolean(facts.guardBefore));
  return steps.has("verify") && checksOf(task.spec).every(({ name, isGoal }) => isGoal || didNoHarm(name));
}

/** The next run starts from the files that the check has just seen, and need not run it on them again. */
function noteStanding({ task, logs }: StepContext, branch: Branch): void {
  const ended = logs.steps.get("verify");
  const { isOnTrial, tree } = branch.record ?? {};
  if (isOnTrial && ended && tree) branch.write({ standing: { tree, command: task.spec.verify!, ...ended } });
}
