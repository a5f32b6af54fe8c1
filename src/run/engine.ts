// The one engine that performs steps, for a run and for `accept`. The verdict's own reading tells it what comes next.
import { errorMessage, unexpectedStack } from "../base/errors.ts";
import { valuesOf } from "../base/secret-values.ts";
import { Git } from "../changes/git/git.ts";
import { causeOfError } from "../codex/failures.ts";
import { knownSecrets } from "../sandbox/secrets.ts";
import { Store } from "../store/store.ts";
import { outputSuffix } from "../task/run.ts";
import { runCommand } from "./command.ts";
import { readFacts, recordFacts } from "./facts.ts";
import { NO_TURN, readLogs, readSteps, readTurn, type RunLogs } from "./logs.ts";
import { asOnlyRunner } from "./one-runner.ts";
import { OutputTail } from "./output-tail.ts";
import { Quiet } from "./quiet.ts";
import { type PlannedRun, readPlan, type RunPlan } from "./run-plan.ts";
import { hasCodexRun, type RunSoFar, type StepContext } from "./step.ts";
import { kindOfStep } from "./steps.ts";
import { readSoFar } from "./verdict.ts";
import { recordExit } from "./wrapper.ts";

export interface EngineSetting {
  env: NodeJS.ProcessEnv;
  /** An abort ends the step at work, which is then not recorded as ended. */
  signal: AbortSignal;
}

/** Performs each step that should run. A crash leaves the step at work without an exit status, which fails the run. */
export async function performSteps({ plan, run }: PlannedRun, setting: EngineSetting): Promise<RunLogs> {
  const { task, stem } = plan;
  const secrets = knownSecrets(task, new Store(plan.root));
  const quiet = new Quiet({ plan, run }, setting.signal);
  let logs: RunLogs = { steps: new Map(), facts: {}, turn: NO_TURN };
  let git = gitFor(plan, setting);
  for (;;) {
    const { next, ...soFar } = readSoFar(task, run, logs);
    if (next) await quiet.giveWay();
    if (!next || setting.signal.aborted) return logs;
    const exitCode = await performStep(next.name, plan, soFar, { ...setting, git, secrets, quiet });
    if (setting.signal.aborted) return logs;
    recordExit(stem, next.name, exitCode);
    // Git's config is read again after a step that may have taken long enough for it to change.
    if (next.name === "codex" || next.command !== undefined) git = gitFor(plan, setting);
    const turn = next.name === "codex" ? await readTurn(task, run, stem, exitCode) : logs.turn;
    logs = { steps: readSteps(stem), facts: readFacts(stem), turn };
  }
}

/** A run that was stopped has still changed what it changed, so the runner performs the steps that record that. */
export function makeUpSteps(planned: PlannedRun, env: NodeJS.ProcessEnv): Promise<void> {
  const { stem } = planned.plan;
  return asOnlyRunner(stem, async () => {
    // The runner that went first may have settled the run since, which removes its plan.
    if (readFacts(stem).isMadeUp || !readPlan(stem)) return;
    await performMissingSteps(planned, env);
    recordFacts(stem, { isMadeUp: true });
  });
}

async function performMissingSteps({ plan, run }: PlannedRun, env: NodeJS.ProcessEnv): Promise<void> {
  const logs = await readLogs(plan.task, run, plan.stem);
  const { next, ...soFar } = readSoFar(plan.task, run, logs);
  if (next?.name !== "codex" && !hasCodexRun(soFar)) return;
  const { signal } = new AbortController();
  const secrets = knownSecrets(plan.task, new Store(plan.root));
  const quiet = new Quiet({ plan, run }, signal);
  for (const { name } of run.steps)
    if (kindOfStep(name).alsoAfterStop && !logs.steps.has(name))
      await performStep(name, plan, soFar, {
        env,
        signal,
        git: gitFor(plan, { env, signal }),
        secrets,
        quiet,
        isAfterGap: next?.name !== name,
      });
}

function gitFor({ worktree, directory }: RunPlan, { env, signal }: EngineSetting): Git {
  return new Git(worktree?.repository.top ?? directory, env, signal);
}

async function performStep(
  name: string,
  plan: RunPlan,
  soFar: RunSoFar,
  setting: Pick<StepContext, "env" | "git" | "signal" | "secrets" | "quiet" | "isAfterGap">,
): Promise<number> {
  const { env, signal, secrets } = setting;
  const output = new OutputTail(plan.stem + outputSuffix(name), valuesOf(secrets));
  const say = (line: string) => output.add(Buffer.from(`${line}\n`));
  const exec: StepContext["exec"] = (argv, cwd, commandEnv = env) =>
    runCommand(argv, { cwd, env: commandEnv, signal, onOutput: (chunk) => output.add(chunk) }).finally(() =>
      output.flush(),
    );
  try {
    return (await kindOfStep(name).perform({ ...soFar, ...setting, plan, exec, say })) ?? 0;
  } catch (error) {
    const thrown = { message: errorMessage(error), cause: causeOfError(error), stack: unexpectedStack(error) };
    say(thrown.message);
    if (!signal.aborted) recordFacts(plan.stem, { errors: { ...soFar.logs.facts.errors, [name]: thrown } });
    return 1;
  } finally {
    output.flush();
  }
}
