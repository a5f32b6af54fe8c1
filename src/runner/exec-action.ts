import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorMessage } from "../base/errors.ts";
import { dropSnapshot } from "../changes/git/snapshot.ts";
import { execArguments } from "../codex/allowlist.ts";
import { codexHome } from "../codex/environment.ts";
import { causeOfError } from "../codex/failures.ts";
import { sessionSize } from "../codex/session-files.ts";
import { makeUpSteps } from "../run/engine.ts";
import { readLogs } from "../run/logs.ts";
import { maskLogs } from "../run/mask-logs.ts";
import { placeRun } from "../run/placement.ts";
import { readPlan, type RunPlan, timeoutOf, writePlan } from "../run/run-plan.ts";
import { planSteps } from "../run/steps.ts";
import { readVerdict } from "../run/verdict.ts";
import {
  ENGINE,
  needsEngine,
  removeLogs,
  spawnWrapper,
  tidyLogs,
  type Wrapper,
  wrapperFinishedAt,
  wrapperProgress,
} from "../run/wrapper.ts";
import { secretValues } from "../sandbox/secrets.ts";
import { hostEnvironmentOf } from "../sandbox/environment.ts";
import { sandboxOf } from "../sandbox/sandbox.ts";
import { isDiskFull } from "../store/reserve.ts";
import { PRIVATE_FILE, readTextIfPresent } from "../system/files.ts";
import { isLocal, isRunning, pidOf } from "../system/identity.ts";
import { isInRepository, realDirectory } from "../system/paths.ts";
import { endProcessTree, hasSurvivors } from "../system/process-tree.ts";
import { afterAwake, awakeSince, machineClock } from "../system/time.ts";
import { EDIT_FILES } from "../task/edits.ts";
import { NotStarted } from "../task/not-started.ts";
import { composePrompt, continuesThread, noteFor, threadToResume } from "../task/prompt.ts";
import type { Reason } from "../task/reasons/reason.ts";
import {
  type ExecRun,
  LAST_GATE_FILE,
  type Result,
  RUN_FILES,
  type RunStart,
  runStem,
  STATUS_OF,
} from "../task/run.ts";
import type { Task } from "../task/task.ts";
import { isPeriodic } from "../task/trigger.ts";
import type { Activity } from "./activity.ts";
import type { Action, Context, Ending, PreparedRun, Readiness } from "./context.ts";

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

  async #prepare(effective: Task, start: RunStart, activity: Activity): Promise<PreparedRun> {
    const { store, codexArguments = [], warn } = this.#context;
    const setting = { ...this.#context.settingFor(effective), signal: activity.signal };
    const { config } = setting;
    const { task, worktree, note } = await placeRun(effective, setting);
    const { spec, status } = task;
    if (note) warn(`${task.id}: ${note}`);
    const sandbox = await sandboxOf(task, setting, worktree);
    if (sandbox.obstacle)
      throw new NotStarted({ cause: "cannot-run", reason: sandbox.obstacle, sandbox: sandbox.access });

    const { codex, writes } = sandbox;
    const directory = worktree?.directory ?? spec.cwd;
    const stem = this.#stem(task, start);
    const resumes = threadToResume(task);
    const args = execArguments({
      directory,
      lastMessagePath: stem + RUN_FILES.lastMessage,
      inRepository: worktree !== undefined || isInRepository(directory),
      settings: sandbox.execArguments,
      effort: spec.effort,
      looksOnce: isPeriodic(spec.trigger),
      model: spec.model,
      passedThrough: codexArguments,
      defaultModel: config.get("codex.default_model"),
      resumes,
    });
    const plan: RunPlan = {
      task,
      root: store.root,
      stem,
      directory,
      worktree,
      writes,
      codexCommand: [codex.binary, ...args],
      checkCommand: sandbox.checkCommand,
      variables: sandbox.environment.task,
      note: noteFor(task, { ...sandbox, inWorktree: worktree !== undefined }),
    };
    const steps = planSteps(plan);
    const wrapper = await spawnWrapper({ plan, steps, env: codex.env, prompt: composePrompt(task) + plan.note });
    const timeoutMs = timeoutOf(task, config);
    const { gate, replies, lostThreadId } = status.unread ?? {};
    const threadNote = lostThreadId && `thread ${lostThreadId} is gone, so this run started a new one`;
    const run: ExecRun = {
      ...start,
      kind: "exec",
      wrapper: wrapper.identity,
      directory: realDirectory(directory),
      writes,
      steps,
      timeout: timeoutMs === null ? undefined : { ms: timeoutMs, at: Date.now() + timeoutMs, from: machineClock() },
      resumes,
      codexHome: codexHome(codex.env),
      sessionOffset: resumes === undefined ? undefined : sessionSize(codexHome(codex.env), resumes),
      sandbox: sandbox.access,
      hadInput: Boolean(gate?.output.length || replies?.length || continuesThread(task)) || undefined,
      note: [note, threadNote].filter(Boolean).join("; ") || undefined,
    };
    return {
      run,
      worktree: worktree && { path: worktree.path, branch: worktree.branch },
      abandon: () => wrapper.abandon(),
      begin: (claimed) => this.#begin(claimed, plan, wrapper, activity),
    };
  }

  async #begin(task: Task, plan: RunPlan, wrapper: Wrapper, activity: Activity): Promise<Ending> {
    const run = task.status.run as ExecRun;
    try {
      wrapper.release(() => {
        if (needsEngine(run.steps)) writePlan({ plan, run });
        if (!task.status.unread?.gate) return;
        const said = readTextIfPresent(join(dirname(plan.stem), LAST_GATE_FILE)) ?? "";
        writeFileSync(plan.stem + RUN_FILES.gate, said, { mode: PRIVATE_FILE });
      });
    } catch (error) {
      wrapper.abandon();
      const reason: Reason = { code: "logs-unwritable", detail: errorMessage(error) };
      return this.#ending(task, { cause: causeOfError(error), reason });
    }
    return this.#follow(task, activity, wrapper.exited);
  }

  async #follow(task: Task, activity: Activity, exited?: Promise<unknown>): Promise<Ending> {
    const run = task.status.run as ExecRun;
    const stem = this.#stem(task, run);
    const wasRunning = exited !== undefined || isRunning(run.wrapper);
    const stop = wasRunning ? await this.#waitForExit(run, activity, exited) : undefined;
    if (activity.stopCause === "left") return "left";
    const { started, finished, wasPrepared, exits } = wrapperProgress(stem);
    // This also ends a Codex whose wrapper or engine alone has died, so that it cannot overlap the next run.
    const mayHaveOrphans = !finished || Boolean(exits.get(ENGINE));
    if (mayHaveOrphans && (wasRunning || hasSurvivors(run.wrapper))) await endProcessTree(pidOf(run.wrapper));
    if (finished) return this.#ending(task, stop, wasRunning ? undefined : wrapperFinishedAt(stem));
    if (stop) return this.#ending(task, stop);
    // After a reboot, or on another host, a missing mark proves nothing: it may never have reached the disk.
    const isUnstarted = !started && wasPrepared && exited === undefined && isLocal(run.wrapper);
    if (isUnstarted && task.status.phase !== "cancelled") return this.#ending(task, { cause: "not-started" });
    const code = !isLocal(run.wrapper) ? "rebooted" : wasPrepared ? "killed" : "logs-removed";
    return this.#ending(task, { cause: "interrupted", reason: { code } });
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
        if (activity.stopCause === "cancelled") return { cause: "cancelled", reason: { code: "called-off" } };
        if (activity.stopCause) return { cause: "runner-stopped", reason: { code: "runner-stopped" } };
        if (isLate) return { cause: "timed-out", reason: { code: "timed-out", ms: timeout!.ms } };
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
    const { exits } = wrapperProgress(stem);
    const wasCutShort = stop ? stop.cause !== "not-started" : Boolean(exits.get(ENGINE));
    // On a full disk Codex's work stays in its worktree, and the next run or tidying commits it.
    const planned = wasCutShort && !isDiskFull(this.#context.store.root) ? readPlan(stem) : undefined;
    if (planned) await makeUpSteps(planned, hostEnvironmentOf(task, this.#context.settingFor(task)));
    // Codex starts only after a whole snapshot. An interrupted run proves nothing, since a reboot can lose its exit statuses.
    const lacksSnapshot = run.steps.some(({ name }) => name === "snapshot") && exits.get("snapshot") !== 0;
    if (lacksSnapshot && stop?.cause !== "interrupted") dropSnapshot(stem + EDIT_FILES.snapshot);
    const result = readVerdict(this.#context.effective(task), run, await readLogs(task, run, stem), stop);
    maskLogs(stem, secretValues(task, this.#context.store));
    if (STATUS_OF[result.cause]) tidyLogs(stem);
    else removeLogs(stem, run.steps);
    const now = this.#context.store.clock();
    return {
      ...result,
      finishedAt: endedEarlierAt === undefined ? now : Math.max(run.startedAt, Math.min(now, endedEarlierAt)),
    };
  }

  #stem(task: Task, run: RunStart): string {
    return join(this.#context.store.root, runStem(task.id, run.id));
  }
}
