import { join } from "node:path";
import { errorMessage, Refusal } from "../../base/errors.ts";
import { execArguments } from "../../codex/allowlist.ts";
import { removeEvidence, spawnWrapper, type Wrapper, wrapperFinishedAt, wrapperProgress } from "../../codex/wrapper.ts";
import { formatDuration } from "../../schedule/duration.ts";
import { LAYOUT } from "../../store/root.ts";
import { isLocal, isRunning, pidOf } from "../../system/identity.ts";
import { findExecutable, findUpwards } from "../../system/paths.ts";
import { endProcessTree, hasSurvivors } from "../../system/process-tree.ts";
import type { Worktree } from "../../task/change.ts";
import { EVIDENCE, evidenceStem, type ExecRun, type Result, type RunStart } from "../../task/run.ts";
import { isItem, type Task, workspaceOf } from "../../task/task.ts";
import type { Activity } from "../activity.ts";
import { type Action, type Context, type Ending, NotStarted, type PreparedRun, type Readiness } from "../context.ts";
import { realDirectory, sharedWorktreeRoot } from "../world.ts";
import { readResult } from "./outcome.ts";
import { planSteps } from "./steps.ts";

/** An adopted wrapper is not our child, so nothing tells us when it exits. */
const ADOPTED_POLL_MS = 50;

/** Spawns `codex exec` and follows it to its end. */
export class ExecAction implements Action {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  async examine(task: Task, activity: Activity): Promise<Readiness> {
    return { task, prepare: (planned, start, prompt) => this.#prepare(planned, start, prompt, activity) };
  }

  adopt(task: Task, activity: Activity): Promise<Ending> {
    return this.#follow(task, activity);
  }

  async #prepare(task: Task, start: RunStart, prompt: string, activity: Activity): Promise<PreparedRun> {
    const { spec, status } = task;
    const { codexBinary, codexArguments = [] } = this.#context;
    const config = this.#context.config();
    const wanted = config.codexBinary(codexBinary);
    const binary = findExecutable(wanted);
    if (binary === undefined) {
      const reason = `Codex was not found: ${wanted} is not an executable${wanted.includes("/") ? "" : " on PATH"}. Install it, or name it with: codex-loop config set codex.binary PATH`;
      throw new NotStarted({ cause: "failed", reason, exitCode: 127 });
    }
    const { directory, checkout, note } = await this.#chooseDirectory(task, activity);
    const stem = this.#stem(task, start);
    const readOnly = spec.readOnly === true;
    const resumes = spec.session && status.thread?.id;
    const args = execArguments({
      directory,
      lastMessagePath: stem + EVIDENCE.lastMessage,
      inRepository: findUpwards(directory, ".git") !== undefined,
      readOnly,
      model: spec.model,
      passedThrough: codexArguments,
      defaultModel: config.get("codex.default_model"),
      resumes,
    });
    const timeoutMs = spec.timeoutMs === undefined ? config.get("scheduler.timeout") : spec.timeoutMs;
    const env = this.#context.environment(task);
    const steps = planSteps({ spec, directory, codex: binary, execArguments: args });
    const wrapper = await spawnWrapper({ stem, steps, env, prompt });
    const threadNote = status.lostThreadId && `thread ${status.lostThreadId} is gone, so this run started a new one`;
    const run: ExecRun = {
      ...start,
      kind: "exec",
      wrapper: wrapper.identity,
      directory: realDirectory(directory),
      writes: workspaceOf(task).writes,
      steps,
      timeout: timeoutMs === null ? undefined : { ms: timeoutMs, at: Date.now() + timeoutMs },
      resumes,
      note: [note, threadNote].filter(Boolean).join("; ") || undefined,
    };
    return {
      run,
      learned: checkout && { checkout },
      abandon: () => wrapper.abandon(),
      begin: (claimed) => this.#begin(claimed, wrapper, activity),
    };
  }

  async #chooseDirectory(
    task: Task,
    { signal }: Activity,
  ): Promise<{ directory: string; checkout?: Worktree; note?: string }> {
    const { store, warn } = this.#context;
    // An item's earlier attempt left its work there, so the next must not go on in the user's own checkout.
    const required = workspaceOf(task).place === "worktree" || (isItem(task) && task.status.checkout !== undefined);
    const shared = sharedWorktreeRoot();
    if (!required && shared === undefined) return { directory: task.spec.cwd };
    try {
      const { ensureWorktree } = await import("../../host/worktree.ts");
      const parent = shared ?? join(store.root, LAYOUT.worktrees);
      return await ensureWorktree({ task, parent, env: this.#context.environment(task), signal });
    } catch (error) {
      const problem = `no worktree could be set up (${errorMessage(error)})`;
      if (required || signal.aborted) throw new Refusal(problem);
      const note = `${problem}, so it ran in ${task.spec.cwd}`;
      warn(`${task.id}: ${note}`);
      return { directory: task.spec.cwd, note };
    }
  }

  async #begin(task: Task, wrapper: Wrapper, activity: Activity): Promise<Ending> {
    try {
      wrapper.release();
    } catch (error) {
      wrapper.abandon();
      return this.#ending(task, { cause: "failed", reason: `its evidence cannot be written: ${errorMessage(error)}` });
    }
    return this.#follow(task, activity, wrapper.exited);
  }

  async #follow(task: Task, activity: Activity, exited?: Promise<unknown>): Promise<Ending> {
    const run = task.status.run as ExecRun;
    const stem = this.#stem(task, run);
    const wasRunning = exited !== undefined || isRunning(run.wrapper);
    const stop = wasRunning ? await this.#waitForExit(run, activity, exited) : undefined;
    if (activity.stopCause === "left") return "left";
    const { started, finished } = wrapperProgress(stem);
    if (finished) return this.#ending(task, undefined, wasRunning ? undefined : wrapperFinishedAt(stem));
    // This also ends a Codex whose wrapper alone was killed, so that it cannot overlap the next run.
    if (wasRunning || hasSurvivors(run.wrapper)) await endProcessTree(pidOf(run.wrapper));
    if (stop) return this.#ending(task, stop);
    // After a reboot, or on another host, a missing mark proves nothing: it may never have reached the disk.
    if (!started && exited === undefined && isLocal(run.wrapper) && task.status.phase !== "cancelled") {
      removeEvidence(stem, run.steps);
      return { cause: "not-started", reason: null, finishedAt: this.#context.store.clock() };
    }
    const reason = isLocal(run.wrapper)
      ? "its process was killed"
      : "it was started before a reboot, or on another host, and left no exit status";
    return this.#ending(task, { cause: "interrupted", reason });
  }

  /** Waits until the wrapper exits, or says why it has to be stopped. */
  async #waitForExit(
    { wrapper, timeout }: ExecRun,
    activity: Activity,
    exited?: Promise<unknown>,
  ): Promise<Result | undefined> {
    let isOver = false;
    void exited?.then(() => {
      isOver = true;
      activity.notify();
    });
    while (exited ? !isOver : isRunning(wrapper)) {
      const left = (timeout?.at ?? Infinity) - Date.now();
      if (activity.stopCause === "cancelled")
        return { cause: "cancelled", reason: "the task was cancelled or taken over" };
      if (activity.stopCause) return { cause: "runner-stopped", reason: "the runner was stopped" };
      if (timeout && left <= 0)
        return { cause: "timed-out", reason: `it ran past its timeout of ${formatDuration(timeout.ms)}` };
      await activity.waitForNews(Math.min(left, exited ? 5000 : ADOPTED_POLL_MS));
    }
    return undefined;
  }

  async #ending(task: Task, stop: Result | undefined, endedEarlierAt?: number): Promise<Ending> {
    const run = task.status.run as ExecRun;
    const now = this.#context.store.clock();
    const finishedAt = endedEarlierAt === undefined ? now : Math.max(run.startedAt, Math.min(now, endedEarlierAt));
    return { ...(await readResult(task, run, this.#stem(task, run), stop)), finishedAt };
  }

  #stem(task: Task, run: RunStart): string {
    return join(this.#context.store.root, evidenceStem(task.id, run.id));
  }
}
