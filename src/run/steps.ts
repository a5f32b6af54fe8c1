// Every step that a run can have, in order.
import { afterColon, lastLine } from "../base/text.ts";
import { entryScript, inManual, nodeBinary } from "../host/program.ts";
import { Store } from "../store/store.ts";
import { readEdge } from "../system/files.ts";
import { CANNOT_RUN, NOT_FOUND } from "../system/shell.ts";
import { asData } from "../task/prompt.ts";
import { EVIDENCE, outputSuffix, type Result, STATUS_OF, type Step } from "../task/run.ts";
import { isItem } from "../task/task.ts";
import { dotenvSecrets } from "../sandbox/dotenv.ts";
import { AFTER_CODEX, afterThen, apartFromChange, BEFORE_CODEX } from "./change-steps.ts";
import { addToPrompt, type EndedStep, type Job, recordFacts, type StepContext, type StepKind } from "./job.ts";
import { maskEvidence } from "./mask-evidence.ts";

export const EXCERPT_BYTES = 8192;
// What the step `before` exits with when Codex is not to start.
const NOTHING_TO_DO = 3;
const NOT_INSTALLED = 4;
const DENIED_WRITE = /read-only file system|operation not permitted|no usable temporary directory/i;

const prepared = Object.keys(BEFORE_CODEX);
const beforeCodex = [...prepared, "before"];

export const STEPS: Record<string, StepKind> = {
  ...BEFORE_CODEX,
  before: {
    wanted: checkWantedBefore,
    runIf: prepared,
    perform: checkBefore,
    judge: judgeCheckBefore,
  },
  codex: { wanted: () => true, runIf: beforeCodex },
  verify: {
    wanted: (job) => job.task.spec.verify,
    runIf: ["codex"],
    perform: (context) => check(context, context.job.task.spec.verify!),
    judge: (ended, result) => (ended.exitCode === 0 ? result : red(ended, result, "failed")),
  },
  until: {
    wanted: (job) => job.task.spec.until,
    runIf: ["codex", "verify"],
    perform: (context) => check(context, context.job.task.spec.until!),
    judge: (ended, result) =>
      ended.exitCode !== 0
        ? red(ended, result, "still-red")
        : result.cause === "blocked" || result.cause === "succeeded"
          ? { ...result, cause: "goal-met", reason: null }
          : result,
  },
  ...Object.fromEntries(Object.entries(AFTER_CODEX).map(([name, kind]) => [name, { ...kind, runIf: beforeCodex }])),
  // oxlint-disable-next-line unicorn/no-thenable -- a step is named for its flag
  then: {
    wanted: (job) => job.task.spec.thenRun,
    where: (job) => job.task.spec.cwd,
    runIf: ["codex", "verify", "until", ...Object.keys(AFTER_CODEX)],
    perform: runThen,
    judge: ({ exitCode, output }, result) =>
      exitCode === 0
        ? result
        : {
            ...result,
            cause: "then-failed",
            reason: `the --then command exited with status ${exitCode}${afterColon(lastLine(output))}`,
          },
  },
};

export function planSteps(job: Job): Step[] {
  const steps: Step[] = [];
  for (const [name, kind] of Object.entries(STEPS)) {
    const wanted = kind.wanted(job);
    if (!wanted) continue;
    steps.push({
      name,
      argv: kind.perform ? [nodeBinary(), entryScript(), "step", job.stem, name] : job.exec,
      where: kind.where?.(job) ?? job.directory,
      runIf: (kind.runIf ?? []).filter((earlier) => steps.some((step) => step.name === earlier)),
      command: wanted === true ? undefined : wanted,
    });
  }
  return steps;
}

function check(context: StepContext, command: string, when: "before" | "after" = "after"): Promise<number> {
  return apartFromChange(context, when, () => context.exec([...context.job.sandbox, "/bin/sh", "-c", command]));
}

/** A later run of an `--until` loop, or a later attempt at an item, starts from what the last check found. */
function checkWantedBefore({ task, readOnly }: Job): string | undefined {
  const { spec, status } = task;
  const isKnown = status.checkStatus !== undefined && (spec.until !== undefined || isItem(task));
  if (isKnown || status.continues) return undefined;
  return spec.until ?? (readOnly ? undefined : spec.verify);
}

async function checkBefore(context: StepContext): Promise<number> {
  const { job } = context;
  const { spec, status } = job.task;
  const command = checkWantedBefore(job)!;
  const before = await check(context, command, "before");
  recordFacts(job.stem, { before });
  if (spec.until === undefined) return 0;
  if (before === 0) return status.answer ? 0 : NOTHING_TO_DO;
  // Mending the check may be the job, so a person who has been told and says to go on is obeyed.
  const lacksSetup = job.worktree !== undefined && spec.setup === undefined && status.last?.status !== "blocked";
  if (before === NOT_FOUND && lacksSetup) return NOT_INSTALLED;
  const title = `The check \`${command}\` exits with status ${before}. This is the end of its output.`;
  addToPrompt(job, asData(title, readEdge(job.stem + outputSuffix("before"), "end", EXCERPT_BYTES)));
  return 0;
}

function judgeCheckBefore({ exitCode, output }: EndedStep, result: Result): Result {
  if (exitCode === 0) return result;
  if (exitCode === NOTHING_TO_DO)
    return { cause: "goal-met", reason: "the --until check already passes, so the model was not called" };
  if (exitCode !== NOT_INSTALLED) return { cause: "failed", reason: "the check before the run could not be made" };
  const reason = `the --until check cannot be run in a new worktree (${lastLine(output, 150)}), so the model was not called. Install what it needs with --setup, or resume to call it anyway`;
  return { cause: "cannot-run", reason };
}

function red({ name, command, exitCode, output, task }: EndedStep, result: Result, cause: Result["cause"]): Result {
  const title = `After the last run, the check \`${command}\` exited with status ${exitCode}. This is the end of its output.`;
  const feedback = asData(title, output);
  // The job's own word on what it needs, or a fault of the turn, says more than the check that then fails.
  if (STATUS_OF[result.cause] !== "succeeded") return { ...result, feedback };
  if (CANNOT_RUN.includes(exitCode)) {
    const fix = task.spec.worktree
      ? "Install what it needs with --setup"
      : "Install what it needs (in a worktree, with --setup)";
    const reason = `the --${name} check could not be run (status ${exitCode}${afterColon(lastLine(output, 150))}). ${fix}, or correct it`;
    return { ...result, cause: "blocked", reason, feedback };
  }
  // The check has the last word, so a reply cannot end a loop whose check still fails.
  const directive = result.directive?.kind === "next" ? result.directive : undefined;
  const hint = DENIED_WRITE.test(output)
    ? `, and the sandbox denied it a write. See "Toolchains" in ${inManual("changes.md")}`
    : "";
  return { ...result, cause, reason: `the --${name} check exited with status ${exitCode}${hint}`, feedback, directive };
}

async function runThen(context: StepContext): Promise<number> {
  const { job, run, exec, say } = context;
  const { readVerdict } = await import("./outcome.ts");
  const { cause, outcome, pending, notes } = await readVerdict(job.task, run, job.stem);
  if (STATUS_OF[cause] !== "succeeded" || outcome === "quiet") {
    say(`not run, because the run ${outcome === "quiet" ? "was quiet" : "did not succeed"}`);
    return 0;
  }
  const command = job.task.spec.thenRun!;
  const isAboutChange = /\bCODEX_LOOP_(BRANCH|COMMIT)\b/.test(command) && !command.includes("CODEX_LOOP_REPLY_FILE");
  if (job.worktree && !pending?.commit && isAboutChange) {
    say("not run, because it names the branch or the commit, and there is no change");
    recordFacts(job.stem, { notes: [...(notes ?? []), "--then was not run"] });
    return 0;
  }
  maskEvidence(job.stem, dotenvSecrets(job.task, new Store(job.root)));
  const change = pending?.commit && { CODEX_LOOP_BRANCH: job.checkout?.branch, CODEX_LOOP_COMMIT: pending.commit };
  const env = { ...process.env, ...job.variables, CODEX_LOOP_REPLY_FILE: job.stem + EVIDENCE.lastMessage, ...change };
  const exitCode = await exec(["/bin/sh", "-c", command], env);
  await afterThen(context);
  return exitCode;
}
