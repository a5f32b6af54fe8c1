import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorMessage } from "../base/errors.ts";
import { execArguments } from "../codex/allowlist.ts";
import { codexHome } from "../codex/environment.ts";
import { causeOfError } from "../codex/failures.ts";
import { sessionSize } from "../codex/session.ts";
import {
  removeEvidence,
  spawnWrapper,
  tidyEvidence,
  type Wrapper,
  wrapperFinishedAt,
  wrapperProgress,
} from "../run/wrapper.ts";
import { formatDuration } from "../schedule/duration.ts";
import { PRIVATE_FILE, readTextIfPresent } from "../system/files.ts";
import { isLocal, isRunning, pidOf } from "../system/identity.ts";
import { isInRepository, realDirectory } from "../system/paths.ts";
import { endProcessTree, hasSurvivors } from "../system/process-tree.ts";
import { afterAwake, awakeSince, machineClock } from "../system/time.ts";
import { composePrompt, noteFor, threadToResume } from "../task/prompt.ts";
import {
  EVIDENCE,
  evidenceStem,
  type ExecRun,
  LAST_GATE_FILE,
  type Result,
  type RunStart,
  STATUS_OF,
} from "../task/run.ts";
import type { Task } from "../task/task.ts";
import type { Activity } from "./activity.ts";
import { type Action, type Context, type Ending, NotStarted, type PreparedRun, type Readiness } from "./context.ts";
import { dotenvSecrets } from "../sandbox/dotenv.ts";
import { environmentOf, hostEnvironmentOf } from "../sandbox/environment.ts";
import { placeJob } from "../run/change-steps.ts";
import { type Job, readPlan } from "../run/job.ts";
import { maskEvidence } from "../run/mask-evidence.ts";
import { readVerdict } from "../run/outcome.ts";
import { sandboxOf } from "../sandbox/sandbox.ts";
import { planSteps, STEPS } from "../run/steps.ts";

/** An adopted wrapper is not our child, so nothing tells us when it exits. */
const ADOPTED_POLL_MS = 50;

/** Spawns `codex exec` with the steps around it, and follows them to their end. */
export class ExecAction implements Action {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  async examine(task: Task, activity: Activity): Promise<Readiness> {
    return { task, prepare: (planned, start) => this.#prepare(planned, start, activity) };
  }

  adopt(task: Task, activity: Activity): Promise<Ending> {
    return this.#follow(task, activity);
  }

  async #prepare(task: Task, start: RunStart, activity: Activity): Promise<PreparedRun> {
    const { spec, status } = task;
    const { store, codexArguments = [], warn } = this.#context;
    const setting = { ...this.#context.settingFor(task), signal: activity.signal };
    const { config } = setting;
    const host = () => environmentOf(task, store, config).host;
    const { directory, checkout, note, ...placement } = await placeJob(task, store.root, host, activity.signal);
    if (note) warn(`${task.id}: ${note}`);
    const sandbox = await sandboxOf(task, setting, placement.worktree);
    if (sandbox.obstacle)
      throw new NotStarted({ cause: "cannot-run", reason: sandbox.obstacle, sandbox: sandbox.access });

    const { codex, readOnly } = sandbox;
    const stem = this.#stem(task, start);
    const resumes = threadToResume(task);
    const args = execArguments({
      directory,
      lastMessagePath: stem + EVIDENCE.lastMessage,
      inRepository: checkout !== undefined || isInRepository(directory),
      settings: sandbox.execArguments,
      effort: spec.effort,
      model: spec.model,
      passedThrough: codexArguments,
      defaultModel: config.get("codex.default_model"),
      resumes,
    });
    const job: Job = {
      ...placement,
      task,
      root: store.root,
      stem,
      directory,
      checkout,
      exec: [codex.binary, ...args],
      sandbox: sandbox.checkCommand,
      variables: sandbox.environment.job,
      readOnly,
      note: noteFor(spec, { ...sandbox, inWorktree: checkout !== undefined }),
    };
    const steps = planSteps(job);
    const wrapper = await spawnWrapper({ stem, steps, env: codex.env, prompt: composePrompt(task) + job.note });
    const timeoutMs = spec.timeoutMs === undefined ? config.get("scheduler.timeout") : spec.timeoutMs;
    const threadNote = status.lostThreadId && `thread ${status.lostThreadId} is gone, so this run started a new one`;
    const run: ExecRun = {
      ...start,
      kind: "exec",
      wrapper: wrapper.identity,
      directory: realDirectory(directory),
      writes: !readOnly,
      whyReadOnly: sandbox.whyReadOnly,
      steps,
      timeout: timeoutMs === null ? undefined : { ms: timeoutMs, at: Date.now() + timeoutMs, from: machineClock() },
      resumes,
      codexHome: codexHome(codex.env),
      sessionOffset: resumes === undefined ? undefined : sessionSize(codexHome(codex.env), resumes),
      sandbox: sandbox.access,
      hadInput:
        Boolean(status.gate?.output.length || status.inputs?.length || status.continues || status.answer) || undefined,
      note: [note, threadNote].filter(Boolean).join("; ") || undefined,
    };
    return {
      run,
      learned: checkout && { checkout },
      abandon: () => wrapper.abandon(),
      begin: (claimed) => this.#begin(claimed, job, wrapper, activity),
    };
  }

  async #begin(task: Task, job: Job, wrapper: Wrapper, activity: Activity): Promise<Ending> {
    const { run, gate } = task.status;
    const write = (suffix: string, text: string) => writeFileSync(job.stem + suffix, text, { mode: PRIVATE_FILE });
    try {
      wrapper.release(() => {
        if ((run as ExecRun).steps.length > 1) write(EVIDENCE.plan, JSON.stringify({ job, run }));
        if (gate) write(EVIDENCE.gate, readTextIfPresent(join(dirname(job.stem), LAST_GATE_FILE)) ?? "");
      });
    } catch (error) {
      wrapper.abandon();
      return this.#ending(task, {
        cause: causeOfError(error),
        reason: `its evidence cannot be written: ${errorMessage(error)}`,
      });
    }
    return this.#follow(task, activity, wrapper.exited);
  }

  async #follow(task: Task, activity: Activity, exited?: Promise<unknown>): Promise<Ending> {
    const run = task.status.run as ExecRun;
    const stem = this.#stem(task, run);
    const wasRunning = exited !== undefined || isRunning(run.wrapper);
    const stop = wasRunning ? await this.#waitForExit(run, activity, exited) : undefined;
    if (activity.stopCause === "left") return "left";
    const { started, finished, wasPrepared } = wrapperProgress(stem);
    if (finished) return this.#ending(task, undefined, wasRunning ? undefined : wrapperFinishedAt(stem));
    // This also ends a Codex whose wrapper alone was killed, so that it cannot overlap the next run.
    if (wasRunning || hasSurvivors(run.wrapper)) await endProcessTree(pidOf(run.wrapper));
    if (stop) return this.#ending(task, stop);
    // After a reboot, or on another host, a missing mark proves nothing: it may never have reached the disk.
    const isUnstarted = !started && wasPrepared && exited === undefined && isLocal(run.wrapper);
    if (isUnstarted && task.status.phase !== "cancelled")
      return this.#ending(task, { cause: "not-started", reason: null });
    const reason = !isLocal(run.wrapper)
      ? "it was started before a reboot, or on another host, and left no exit status"
      : wasPrepared
        ? "its process was killed"
        : "its evidence was removed";
    return this.#ending(task, { cause: "interrupted", reason });
  }

  /** Waits until the wrapper exits, or says why it has to be stopped. */
  async #waitForExit(
    { wrapper, timeout }: ExecRun,
    activity: Activity,
    exited?: Promise<unknown>,
  ): Promise<Result | undefined> {
    let [isOver, isLate] = [false, false];
    void exited?.then(() => {
      isOver = true;
      activity.notify();
    });
    const left = !timeout
      ? Infinity
      : timeout.from === undefined
        ? timeout.at - Date.now()
        : timeout.ms - awakeSince(timeout.from);
    const cancelTimer = afterAwake(left, () => {
      isLate = true;
      activity.notify();
    });
    try {
      while (exited ? !isOver : isRunning(wrapper)) {
        if (activity.stopCause === "cancelled")
          return { cause: "cancelled", reason: "the task was cancelled or taken over" };
        if (activity.stopCause) return { cause: "runner-stopped", reason: "the runner was stopped" };
        if (isLate) return { cause: "timed-out", reason: `it ran past its timeout of ${formatDuration(timeout!.ms)}` };
        await activity.waitForNews(exited ? 5000 : ADOPTED_POLL_MS);
      }
      return undefined;
    } finally {
      cancelTimer();
    }
  }

  async #ending(task: Task, stop: Result | undefined, endedEarlierAt?: number): Promise<Ending> {
    const run = task.status.run as ExecRun;
    const stem = this.#stem(task, run);
    if (stop && stop.cause !== "not-started") await this.#makeUpSteps(task, run, stem);
    const result = await readVerdict(task, run, stem, stop);
    maskEvidence(stem, dotenvSecrets(task, this.#context.store));
    if (STATUS_OF[result.cause]) tidyEvidence(stem);
    else removeEvidence(stem, run.steps);
    const now = this.#context.store.clock();
    return {
      ...result,
      finishedAt: endedEarlierAt === undefined ? now : Math.max(run.startedAt, Math.min(now, endedEarlierAt)),
    };
  }

  /** A run that is stopped has still changed what it changed. */
  async #makeUpSteps(task: Task, run: ExecRun, stem: string): Promise<void> {
    const { exits } = wrapperProgress(stem);
    const owed = run.steps.filter(
      ({ name, runIf }) =>
        STEPS[name]?.alsoAfterStop && !exits.has(name) && runIf.every((earlier) => exits.get(earlier) === 0),
    );
    // In a root that has moved, the plan's paths are those of another place.
    if (owed.length === 0 || readPlan(stem)?.job.stem !== stem) return;
    const { performStep } = await import("../run/perform-step.ts");
    const host = hostEnvironmentOf(task, this.#context.settingFor(task));
    for (const { name } of owed) await performStep(stem, name, host);
  }

  #stem(task: Task, run: RunStart): string {
    return join(this.#context.store.root, evidenceStem(task.id, run.id));
  }
}
