import { errorMessage } from "../../base/errors.ts";
import { isServerTrouble, RequestRefused, ServerUnreachable } from "../../codex/app-server/client.ts";
import { findRoute, MESSAGE_ID_PREFIX, type Route } from "../../codex/app-server/route.ts";
import { isAtRest, type Thread, UnknownThread } from "../../codex/app-server/thread.ts";
import { sleep } from "../../system/time.ts";
import { noteWaiting, observe } from "../../task/claim.ts";
import type { Observation } from "../../task/condition.ts";
import { composePrompt } from "../../task/prompt.ts";
import { describeReason, type Reason, ReasonedRefusal, reasonOfError } from "../../task/reasons/reason.ts";
import type { Delivery, Result, RunStart } from "../../task/run.ts";
import {
  amend,
  conditionOf,
  isEnded,
  isReminder,
  isSeries,
  isWatching,
  type Task,
  withStatus,
} from "../../task/task.ts";
import type { Activity } from "../activity.ts";
import type { Action, Context, Ending, PreparedRun, Readiness } from "../context.ts";
import { allowanceOf } from "../world.ts";
import { evaluate, isLevelTriggered } from "./conditions.ts";
import { Connections } from "./connections.ts";
import { type DeliveryState, DeliveryTracker, undecided, UNSENT, type Wishes } from "./delivery.ts";
import { IdleWakes, RECONNECT_MS } from "./idle-wakes.ts";
import { type Caution, limitOf, type LimitWait, UsageLimits } from "./usage-limits.ts";

const FIRST_LOOK_MS = 15;
const MOVING_LOOK_MS = 100;
/** Looks for a message that was just sent would compete with its turn's way to the model, so they wait this long. */
const TURN_START_MS = 60;
/** A limit can end early, so the meter is read once in this many polls. */
const POLLS_PER_READING = 60;
const SEND_METHODS = { queue: "thread/queue/add", start: "turn/start", steer: "turn/steer" } as const;
/** Refusals that say only that the thread or the server moved on between the look and the send. */
const TRANSIENT_REFUSAL = /not ?steerable|draining|overloaded|thread not found|is archived|queue cannot contain/i;

function isHalted({ stopCause }: Activity): boolean {
  return stopCause === "interrupted" || stopCause === "left";
}

/** `run-now` tries whatever is known of a limit, but only once. */
function isForced({ status: { next } }: Task): boolean {
  return next?.requestedAt !== undefined && !next.requestHeld;
}

/** A reset whose message did not get through looks at its thread anew, since the user may have gone on. */
function watchAnew(task: Task): Task {
  const { phase, dueAt, next } = task.status;
  const isDue = dueAt !== null || next?.requestedAt !== undefined;
  if (task.spec.trigger.kind !== "reset" || phase !== "active" || !isDue || isForced(task)) return task;
  return amend(withStatus(task, { dueAt: null }), { next: { requestedAt: undefined, requestHeld: undefined } });
}

/** Sends a task's prompt into a live thread, once its condition holds. */
export class WakeAction implements Action {
  readonly #context: Context;
  readonly #connections = new Connections((endpoint, threadId) => this.#notifyConcerned(endpoint, threadId));
  readonly #idle: IdleWakes;
  readonly #limits: UsageLimits;
  #tasks: readonly Task[] = [];
  /** The tasks that a broadcast has concerned since their last look. */
  readonly #withNews = new Set<string>();
  /** The turn that last refused each task's steer. Its message goes through the queue instead. */
  readonly #unsteerable = new Map<string, string | undefined>();
  /** Why Codex turned a task's last send away. The task sits out one look, or it would send without pause. */
  readonly #turnedAway = new Map<string, string>();
  /** The tasks whose condition held at their last look. Until then only the watched thread's events concern them. */
  readonly #matching = new Set<string>();

  constructor(context: Context, tasks: readonly Task[]) {
    this.#context = context;
    this.#idle = new IdleWakes(context, this.#connections);
    this.#limits = new UsageLimits(context.store.clock, (context.pollMs * POLLS_PER_READING) / 2);
    this.keepInStep(tasks);
  }

  /** Connections last only as long as some task may need them. */
  keepInStep(tasks: readonly Task[]): void {
    const mayFire = (task: Task) => task.status.phase === "active" || (task.status.next?.requestedAt && !isEnded(task));
    this.#tasks = tasks.filter((task) => task.spec.to !== undefined && (task.status.run || mayFire(task)));
    const endpoints = new Set(this.#tasks.map((task) => task.spec.endpoint!));
    const ids = new Set(this.#tasks.map((task) => task.id));
    this.#connections.keepOnly(endpoints, ids);
    this.#idle.keepInStep(this.#tasks, ids);
    this.#limits.keepOnly(new Set(this.#tasks.map((task) => task.spec.to!)));
    for (const notes of [this.#unsteerable, this.#turnedAway, this.#matching, this.#withNews])
      for (const id of notes.keys()) if (!ids.has(id)) notes.delete(id);
  }

  async examine(task: Task, activity: Activity): Promise<Readiness> {
    const { pollMs } = this.#context;
    this.#disconnectOnHalt(activity);
    this.#idle.forget(task.id);
    try {
      return (await this.#examine(await this.#context.change(task, watchAnew), activity)) ?? { waitMs: pollMs };
    } catch (error) {
      if (error instanceof UnknownThread) return this.#fail(task, reasonOfError(error));
      if (!isServerTrouble(error)) throw error;
      if (!activity.stopCause) await this.#noteWaiting(task, reasonOfError(error));
      const isProbe = isWatching(task) && task.spec.trigger.kind === "cmd";
      const waitsForServer = error instanceof ServerUnreachable && !isProbe && !this.#context.isLeaving();
      return { waitMs: waitsForServer ? this.#idle.untilServerIsBack(task, error.message) : pollMs };
    }
  }

  adopt(task: Task, activity: Activity): Promise<Ending> {
    this.#disconnectOnHalt(activity);
    return this.#follow(task, task.status.run as Delivery, activity);
  }

  /** A runner that is told to stop does not wait for a server that hangs. The next one reconciles what was in flight. */
  #disconnectOnHalt(activity: Activity): void {
    activity.signal.addEventListener("abort", () => isHalted(activity) && this.#connections.closeAll());
  }

  async #examine(due: Task, activity: Activity): Promise<Readiness | undefined> {
    const { id, spec } = due;
    const { signal } = activity;
    const condition = conditionOf(due);
    const refusal = this.#turnedAway.get(id);
    if (this.#turnedAway.delete(id)) throw new RequestRefused(`Codex would not take the message: ${refusal}`);
    let seen: Observation | undefined;
    let task = due;
    let hadNews = false;
    if (condition && isWatching(due) && due.status.next?.requestedAt === undefined) {
      this.#matching.delete(id);
      hadNews = this.#withNews.delete(id);
      const lookedAt = Date.now();
      const env = condition.kind === "cmd" ? this.#context.environment(due) : {};
      seen = await evaluate(condition, {
        id,
        connections: this.#connections,
        endpoint: spec.endpoint!,
        cwd: spec.cwd,
        env,
        signal,
      });
      if (signal.aborted) return undefined;
      if (seen.status !== "ready") {
        await this.#observe(due, seen);
        // Codex's lists can trail a broadcast, so one more ordinary poll follows it.
        const mayIdle = condition.kind === "stop" || condition.kind === "approval" || condition.kind === "reset";
        if (!mayIdle || hadNews || seen.status !== "waiting" || this.#context.isLeaving()) return undefined;
        const watched = await this.#connections.thread(spec.endpoint!, condition.threadId);
        return { waitMs: this.#idle.untilThreadMoves(due, await watched.read(), lookedAt) };
      }
      this.#matching.add(id);
    }

    // The route is looked up while an event's match is committed. That match stands even if the target is away.
    const isEvent = seen && condition && !isLevelTriggered(condition);
    const routing = this.#route(due);
    routing.catch(() => {});
    if (seen && isEvent) task = await this.#observe(due, seen);
    const { thread, route, limit } = await routing;
    if ("obstacle" in route) {
      if (route.lasting) return this.#fail(task, route.obstacle);
      await this.#noteWaiting(task, route.obstacle);
      return undefined;
    }
    const wait = await this.#limits.whyWait(thread, limit, this.#cautionOf(task));
    if (wait) {
      const { reason } = wait;
      task = await (seen && "condition" in seen && !isEvent
        ? this.#observe(task, { status: "waiting", reason, condition: seen.condition })
        : this.#noteWaiting(task, reason));
      return this.#withNews.delete(id) || hadNews ? undefined : this.#untilLimitMayEnd(task, thread, wait);
    }
    if (seen && !isEvent) task = await this.#observe(due, seen);
    const prepare = async (_: Task, start: RunStart): Promise<PreparedRun> => {
      const { mode, afterTurnId } = route;
      const messageId = `${MESSAGE_ID_PREFIX}${id}/${start.id}`;
      const run: Delivery = {
        ...start,
        note: describeReason(seen?.reason),
        kind: "delivery",
        messageId,
        mode,
        afterTurnId,
      };
      return {
        run,
        abandon() {},
        begin: (claimed) => this.#send(claimed, thread, route, composePrompt(task), activity),
      };
    };
    return { task, prepare };
  }

  #cautionOf(task: Task): Caution {
    // Going on is all that a reset is for, so it has nothing to gain from being early.
    const isReset = task.spec.trigger.kind === "reset" && !isForced(task);
    const reservePercent = isReset ? allowanceOf(this.#context.config()).reservePercent : undefined;
    return { wasRefused: task.status.last?.cause === "limit", needsProof: isReset, reservePercent };
  }

  async #untilLimitMayEnd(task: Task, thread: Thread, { until = Infinity }: LimitWait): Promise<Readiness | undefined> {
    if (this.#context.isLeaving()) return undefined;
    const { pollMs, store } = this.#context;
    const idleMs = this.#idle.untilThreadMoves(task, await thread.read(), Date.now());
    return { waitMs: Math.min(idleMs, pollMs * POLLS_PER_READING, until - store.clock()) };
  }

  /** Ends a task whose target can never take a message. A paused one stays paused, and only its `run-now` fails. */
  async #fail(task: Task, reason: Reason): Promise<Readiness> {
    if (task.status.phase === "paused") return { task, prepare: () => Promise.reject(new ReasonedRefusal(reason)) };
    await this.#observe(task, { status: "failed", reason });
    return { waitMs: this.#context.pollMs };
  }

  async #route(task: Task) {
    const thread = await this.#threadOf(task);
    const { allowActive, trigger } = task.spec;
    const [route, limit] = await Promise.all([
      findRoute(thread, { allowActive, resumesGoal: trigger.kind === "reset" }),
      // A loop needs no look at the limit, since a hold keeps it from running.
      isReminder(task) && !isForced(task) ? limitOf(thread) : undefined,
    ]);
    const wasRefused =
      "mode" in route && route.mode === "steer" && this.#unsteerable.get(task.id) === route.expectedTurnId;
    return { thread, limit, route: wasRefused ? await findRoute(thread) : route };
  }

  #threadOf({ spec }: Task): Promise<Thread> {
    return this.#connections.thread(spec.endpoint!, spec.to!);
  }

  /** The message's id is committed by now, so a crash from here on leaves something to look for. */
  async #send(task: Task, thread: Thread, route: Route, prompt: string, activity: Activity): Promise<Ending> {
    const run = task.status.run as Delivery;
    try {
      if (route.mode === "start" && !isAtRest(await thread.read())) return this.#finished(task, UNSENT);
      if (route.mode === "goal") await thread.activateGoal();
      else await thread.send(SEND_METHODS[route.mode], prompt, run.messageId, route.expectedTurnId);
    } catch (error) {
      if (error instanceof ServerUnreachable) return this.#follow(task, run, activity);
      const reason = errorMessage(error);
      if (route.mode === "steer") this.#unsteerable.set(task.id, route.expectedTurnId);
      else if (TRANSIENT_REFUSAL.test(reason)) this.#turnedAway.set(task.id, reason);
      else return this.#finished(task, { cause: "failed", reason: { code: "message-refused", detail: reason } });
      return this.#finished(task, UNSENT);
    }
    await sleep(TURN_START_MS, activity.signal);
    return this.#follow(task, { ...run, acknowledged: true }, activity);
  }

  async #follow(claimed: Task, run: Delivery, activity: Activity): Promise<Ending> {
    const { pollMs, store } = this.#context;
    const tracker = new DeliveryTracker(run, isSeries(claimed));
    let task = await this.#remember(claimed, tracker.run, undefined);
    for (let delay = FIRST_LOOK_MS; ;) {
      if (isHalted(activity)) return "left";
      // `edit` can move the expiry while the message waits.
      const { expires } = (this.#tasks.find(({ id }) => id === task.id) ?? task).spec;
      const untilExpiry = (expires?.at ?? Infinity) - store.clock();
      const found = await this.#look(task, tracker, {
        withdraw: activity.stopCause === "cancelled",
        hasExpired: untilExpiry <= 0,
      });
      if (found.kind === "settled") {
        if (tracker.run.mode !== run.mode) await this.#remember(task, tracker.run, undefined);
        return this.#finished(task, found.outcome, found.endedAgoMs);
      }
      if (found.kind === "waiting" && !isHalted(activity)) {
        task = await this.#remember(task, tracker.run, found.reason);
        if (this.#context.isLeaving()) return "left";
      }
      // No event says that a message has reached the history, so each one is followed by a few quick looks.
      const longest = found.kind === "moving" ? MOVING_LOOK_MS : (found.retryMs ?? Infinity);
      const hadNews = await activity.waitForNews(
        Math.min(delay, longest, pollMs, untilExpiry > 0 ? untilExpiry : Infinity),
      );
      delay = hadNews ? FIRST_LOOK_MS : delay * 2;
    }
  }

  async #look(task: Task, tracker: DeliveryTracker, wishes: Wishes): Promise<DeliveryState> {
    try {
      return await tracker.look(await this.#threadOf(task), wishes);
    } catch (error) {
      if (error instanceof UnknownThread) return undecided({ code: "delivery-unknown", detail: error.message });
      if (!isServerTrouble(error)) throw error;
      tracker.startOver();
      return { kind: "waiting", reason: reasonOfError(error), retryMs: RECONNECT_MS };
    }
  }

  #remember(task: Task, { id, mode, acknowledged, turnId }: Delivery, waiting: Reason | undefined): Promise<Task> {
    return this.#context.change(task, (current) => {
      const { run } = current.status;
      if (run?.kind !== "delivery" || run.id !== id) return current;
      const isNew = run.acknowledged !== acknowledged || run.turnId !== turnId || run.mode !== mode;
      const known = isNew ? withStatus(current, { run: { ...run, mode, acknowledged, turnId } }) : current;
      return waiting === undefined ? known : noteWaiting(known, waiting);
    });
  }

  #finished({ spec, status: { run } }: Task, result: Result, endedAgoMs = 0): Ending {
    const now = this.#context.store.clock();
    const finishedAt = Math.max(now - endedAgoMs, Math.min(run!.startedAt, now));
    return { ...result, threadId: spec.to, finishedAt };
  }

  #observe(task: Task, seen: Observation): Promise<Task> {
    return this.#context.change(task, (current) => observe(current, seen, this.#context.store.clock()));
  }

  #noteWaiting(task: Task, reason: Reason): Promise<Task> {
    return this.#context.change(task, (current) => noteWaiting(current, reason));
  }

  #notifyConcerned(endpoint: string, threadId: string | undefined): void {
    for (const task of this.#tasks) {
      const { id, spec } = task;
      const { trigger } = spec;
      const isLooking = isWatching(task) && task.status.next?.requestedAt === undefined;
      const concerns = [
        isLooking && "threadId" in trigger && trigger.threadId,
        (!isLooking || this.#matching.has(id)) && spec.to,
      ];
      if (spec.endpoint !== endpoint || !concerns.some((concern) => concern && concern === (threadId ?? concern)))
        continue;
      this.#withNews.add(id);
      this.#context.notify(id);
    }
  }
}
