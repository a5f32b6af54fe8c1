// Every step that a run can have, in order.
import { CANNOT_RUN } from "../../system/shell.ts";
import { asData } from "../../task/prompt.ts";
import type { Result, Step } from "../../task/run.ts";
import type { Spec } from "../../task/task.ts";

export interface Job {
  spec: Spec;
  directory: string;
  codex: string;
  execArguments: string[];
}

export interface EndedStep {
  step: Step;
  exitCode: number;
  /** The end of what it printed. */
  output: string;
}

interface StepKind {
  /** Undefined when the job has no such step. */
  argv(job: Job): string[] | undefined;
  /** Those of these steps that the run has must have exited 0. */
  runIf?: string[];
  /** What its end makes of the run's result so far. */
  judge?(ended: EndedStep, result: Result): Result;
}

const STEPS: Record<string, StepKind> = {
  codex: { argv: ({ codex, execArguments }) => [codex, ...execArguments] },
  verify: {
    argv: (job) => inSandbox(job, job.spec.verify),
    runIf: ["codex"],
    judge: (ended, result) => (ended.exitCode === 0 ? result : { ...red(ended), cause: "failed" }),
  },
  until: {
    argv: (job) => inSandbox(job, job.spec.until),
    runIf: ["codex", "verify"],
    judge(ended, { directive }) {
      if (ended.exitCode === 0) return { cause: "goal-met", reason: null, directive };
      // Otherwise a misspelt check would keep a healthy-looking loop going for ever.
      if (CANNOT_RUN.includes(ended.exitCode))
        return {
          ...red(ended),
          cause: "failed",
          reason: `the --until check could not be run (status ${ended.exitCode})`,
        };
      // The check has the last word, so a reply cannot end a loop whose check still fails.
      return { ...red(ended), cause: "succeeded", directive: directive?.kind === "done" ? undefined : directive };
    },
  },
};

function inSandbox({ codex, spec }: Job, command: string | undefined): string[] | undefined {
  const profile = spec.readOnly ? ":read-only" : ":workspace";
  return command === undefined ? undefined : [codex, "sandbox", "-P", profile, "--", "/bin/sh", "-c", command];
}

function red({ step, exitCode, output }: EndedStep) {
  const title = `After the last run, the check \`${step.argv.at(-1)}\` exited with status ${exitCode}. This is the end of its output.`;
  return { reason: `the --${step.name} check exited with status ${exitCode}`, feedback: asData(title, output) };
}

export function planSteps(job: Job): Step[] {
  const steps: Step[] = [];
  for (const [name, kind] of Object.entries(STEPS)) {
    const argv = kind.argv(job);
    const runIf = (kind.runIf ?? []).filter((earlier) => steps.some((step) => step.name === earlier));
    if (argv) steps.push({ name, argv, where: job.directory, runIf });
  }
  return steps;
}

export function judgeStep(result: Result, ended: EndedStep): Result {
  return STEPS[ended.step.name]?.judge?.(ended, result) ?? result;
}
