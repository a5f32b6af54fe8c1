// The step that runs a green check again with the tests, settings and scripts of the base, since a green must be earned.
import { disownCheckOutput } from "../changes/git/check-files.ts";
import { breaksGuttedCheck } from "../changes/git/gutted-check.ts";
import { writeTree } from "../changes/git/tree-files.ts";
import { blameRun, checkEditsIn, failingAsInBase, type Recheck } from "../changes/git/unearned.ts";
import { enter } from "../changes/git/worktree.ts";
import { someOf, unearnedWarning } from "../task/change.ts";
import { checksOf, hasCheck, RECHECK_STEP } from "../task/checks.ts";
import { describeUnearned, withCheckOutput } from "../task/prompt.ts";
import type { Reason } from "../task/reasons/reason.ts";
import { keepsOrDrops } from "../task/repeat.ts";
import { outputSuffix, type Result } from "../task/run.ts";
import { describeWarning, greenRestsOn } from "../task/warnings.ts";
import { execCheck } from "./check-steps.ts";
import { requireOwnSettings } from "./copy-settings.ts";
import { recordFacts } from "./facts.ts";
import { endOf } from "./logs.ts";
import type { RunSoFar, StepContext, StepKind } from "./step.ts";
import { branchIn } from "./worktree-steps.ts";

export const RECHECK: StepKind = {
  wanted: ({ task, worktree, writes }) => hasCheck(task.spec) && (worktree !== undefined || writes),
  runsIf: (soFar) => greenChecks(soFar).length > 0,
  // The user's own files are never swapped, so in place there is only something to judge.
  perform: async (context) => context.plan.worktree && recheck(context),
  judge: (_ended, soFar) => judgeHiddenFailure(soFar) ?? judgeUnearned(soFar) ?? judgeUntried(soFar) ?? soFar.result,
};

function greenChecks({ task, logs }: RunSoFar): string[] {
  const green = checksOf(task.spec).filter(({ name }) => logs.steps.get(name)?.exitCode === 0);
  return [...new Set(green.map(({ command }) => command))];
}

async function recheck(context: StepContext): Promise<void> {
  const { plan, task, say } = context;
  const branch = branchIn(context);
  const printed = () => endOf(plan.stem, outputSuffix(RECHECK_STEP));
  let last = { exitCode: 0, output: "" };
  const passes = async (command: string) => {
    await requireOwnSettings(context);
    const earlier = printed();
    last = { exitCode: await execCheck(context, command), output: printed().replace(earlier, "") };
    return last.exitCode === 0;
  };
  const green: Recheck = { branch, commands: greenChecks(context), passes };
  // The first check has staged the work.
  const tree = plan.merged?.tree ?? (await writeTree(enter(branch)));
  const edits = await checkEditsIn(green, tree);
  const paths = edits.edited.map(({ path }) => path);
  if (edits.scripts.length > 0) branch.write({ editedScripts: edits.scripts });
  if (paths.length > 0 && plan.merged) await disownCheckOutput(branch);
  const commands = paths.length > 0 ? await failingAsInBase(green, tree, edits) : [];
  const asInBase = `with ${someOf(paths)} as in the base`;
  if (commands.length === 0) {
    if (paths.length > 0) say(`the check also passes ${asInBase}`);
    // A check that is red now has shown nothing, so what was found about it stands.
    const red = checksOf(task.spec).filter(({ command }) => !green.commands.includes(command));
    const stands = red.some(({ command }) => branch.record?.unearned?.commands.includes(command));
    return stands ? undefined : recordFacts(plan.stem, { unearned: null });
  }
  const output = printed();
  const blame = plan.merged
    ? { isOwn: true, undo: { from: tree, to: tree } }
    : await blameRun({ ...green, commands }, tree, paths);
  const guard = commands.filter((command) => command === task.spec.verify);
  const mayBeDropped = blame.isOwn && guard.length > 0 && keepsOrDrops(task) && !plan.merged;
  if (mayBeDropped && (await breaksGuttedCheck({ ...green, commands: guard }, tree, paths))) {
    say(`the edited check passes on any code, and this run makes it fail ${asInBase}`);
    return recordFacts(plan.stem, { hiddenFailure: { ...last, paths } });
  }
  say(`the check fails ${asInBase}${blame.isOwn ? "" : ", which is due to an earlier run"}`);
  recordFacts(plan.stem, { unearned: { commands, paths, output, ...blame } });
}

/** The run has turned the user's check red as surely as any other, and gets the same tries. */
function judgeHiddenFailure({ task, result, logs }: RunSoFar): Result | undefined {
  if (!logs.facts.hiddenFailure) return undefined;
  const { exitCode, output, paths } = logs.facts.hiddenFailure;
  const files = someOf(paths);
  const finding = `With ${files} as in the base, the check \`${task.spec.verify}\` passed before the last run, and now exits with status ${exitCode}.`;
  const feedback = withCheckOutput(finding, output);
  if (result.cause === "blocked") return { ...result, feedback };
  const check = { check: "verify", exitCode, isProjectCheck: task.spec.isProjectCheck, withBaseFiles: files };
  const reason: Reason = { code: "check-red", ...check, wasDenied: false, lacksConsent: false };
  return { ...result, cause: "failed", reason, feedback, directive: undefined };
}

function judgeUnearned({ result, logs }: RunSoFar): Result | undefined {
  const { unearned, pending } = logs.facts;
  if (!logs.steps.has("codex") || unearned === null) return undefined;
  const files = unearned ? someOf(unearned.paths) : greenRestsOn(pending);
  if (files === undefined) return undefined;
  const finding = describeUnearned(files);
  const told = unearned
    ? withCheckOutput(`${finding} With the base's files, the check fails.`, unearned.output)
    : finding;
  if (result.cause === "goal-met") return { ...notDone(result, { code: "green-unearned", files }), feedback: told };
  if (!unearned?.isOwn) return result;
  const notes = [...(result.notes ?? []), ...unearnedWarning(unearned.paths).map(describeWarning)];
  return { ...result, notes, feedback: [result.feedback, told].filter(Boolean).join("\n\n") };
}

function judgeUntried({ result }: RunSoFar): Result | undefined {
  if (!result.editedChecks) return undefined;
  const files = someOf(result.editedChecks);
  const notes = [...(result.notes ?? []), `passes with its edits to ${files}, and was not tried without them`];
  return { ...(result.cause === "goal-met" ? notDone(result, { code: "green-untried", files }) : result), notes };
}

/** The goal had overruled Codex's question, which now needs its answer after all. */
function notDone(result: Result, reason: Reason): Result {
  const { directive } = result;
  if (directive?.kind === "blocked")
    return { ...result, cause: "blocked", reason: { code: "question", text: directive.reason } };
  return { ...result, cause: "still-red", reason, directive: directive?.kind === "next" ? directive : undefined };
}
