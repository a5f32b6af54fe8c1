import { Refusal } from "../base/errors.ts";
import { didYouMean } from "../base/suggest.ts";
import { quoted, withCommas } from "../base/text.ts";
import { applySpec, type Definition } from "../task/apply-spec.ts";
import { requireNoEndlessCycle } from "../task/cycle.ts";
import { changesBetween, type Cursor, type EventDetail, isNews, type LoopEvent } from "../task/event.ts";
import { currentHold, type DayUsage, dayOf, limitAfter, type Spending, spend } from "../task/ledger.ts";
import { billable, type Outcome } from "../task/run.ts";
import { type Settlement, settle } from "../task/settle.ts";
import { isClosed, isSeries, kindOf, type Task, withStatus } from "../task/task.ts";
import { Archive, archiveKey } from "./archive.ts";
import type { State } from "./tasks-file.ts";
import { usageOn } from "./usage.ts";

const LIVE_TASK_LIMIT = 50_000;

/** The state as one transaction sees it, with what that has changed so far. Ids match in any letter case. */
export class Draft {
  readonly now: number;
  readonly archive: Archive;
  readonly events: LoopEvent[] = [];
  readonly closedDays: DayUsage[] = [];
  toArchive: readonly Task[] = [];
  readonly #root: string;
  /** All but the tasks. It is replaced and never changed in place. */
  #shared: Omit<State, "tasks">;
  #tasks: Task[];
  #index: Map<string, number> | undefined;
  #closedCount: number | undefined;
  #changed = false;

  constructor(root: string, { tasks, ...shared }: State, now: number) {
    this.now = now;
    this.archive = new Archive(root);
    this.#root = root;
    this.#shared = shared;
    this.#tasks = [...tasks];
  }

  /** Its tasks are the live and the recently ended ones, oldest first. */
  get state(): State {
    return { ...this.#shared, tasks: this.#tasks };
  }

  /** The state to commit, or undefined when nothing has changed. */
  result(): State | undefined {
    if (!this.#changed) return undefined;
    const { log } = this.#shared;
    const readByAll = Math.min(...Object.values(log.cursors).map(({ read }) => read));
    const unread = log.events.filter((event) => event.number > readByAll && isNews(event));
    const events = unread.concat(this.events);
    return { ...this.state, older: undefined, log: { ...log, count: log.count + this.events.length, events } };
  }

  /** Undoes whatever `step` has changed if it throws. */
  atomically<T>(step: () => T): T {
    const saved = [this.#shared, [...this.#tasks], this.#changed, this.events.length, this.closedDays.length] as const;
    try {
      return step();
    } catch (error) {
      [this.#shared, , this.#changed, this.events.length, this.closedDays.length] = saved;
      this.#tasks = [...saved[1]];
      this.#index = undefined;
      throw error;
    }
  }

  find(id: string): Task | undefined {
    return this.#tasks[this.#position(id)] ?? this.archive.find(id);
  }

  require(id: string): Task {
    const task = this.find(id.trim());
    if (task) return task;
    const ids = this.#tasks.map((known) => known.id);
    throw new Refusal(
      `There is no task ${quoted(id)} in ${this.#root}.${didYouMean(id, ids)} See them all with "codex-loop list --all", or queue items with "codex-loop workflow status".`,
    );
  }

  /** Whether the id is taken, even by a task that ended long ago. */
  has(id: string): boolean {
    return this.#position(id) >= 0 || this.archive.has(id);
  }

  /** `typedAt` is what the definition's relative times were counted from. */
  add(definition: Definition, typedAt = this.now): Task {
    const task = applySpec(undefined, definition, typedAt);
    if (this.has(task.id)) {
      const fix = isSeries(task) || kindOf(task) === "once" ? ", or update that task with edit or add --upsert" : "";
      throw new Refusal(`The id ${quoted(task.id)} is already in use. Choose another${fix}.`);
    }
    requireNoEndlessCycle(task, this.#tasks);
    this.#append(task);
    this.emit({ type: "task.added" }, task);
    return task;
  }

  redefine(definition: Definition): Task {
    const task = this.change(definition.id, (existing) => applySpec(existing, definition, this.now));
    requireNoEndlessCycle(task, this.#tasks);
    return task;
  }

  /** Applies a transition to a task. One that returns the task itself changes nothing. */
  change(id: string, transition: (task: Task) => Task): Task {
    const before = this.require(id);
    const after = transition(before);
    return after === before ? before : this.#replace(before, after);
  }

  settle(id: string, runId: string, seen: Outcome, dailyTokens?: number): Settlement | undefined {
    const before = this.require(id);
    const settlement = settle(before, runId, seen);
    if (!settlement) return undefined;
    const { task, run, outcome, record, retried } = settlement;
    const heldBefore = currentHold(this.#shared, dailyTokens, this.now);
    const wasLimited = this.#shared.limit !== undefined;
    if (outcome.cause === "gate-closed") {
      this.emit(
        { type: "gate.closed", mended: Boolean(before.status.last?.gateBroke && before.status.failuresInARow) },
        task,
      );
      this.#spend(task, { saved: 1 });
    } else if (record) {
      this.emit({ type: "run.finished", record, cause: outcome.cause, retried }, task);
      if (run.kind !== "unstarted" && !retried) this.#spend(task, { runs: 1, tokens: billable(record.tokens) });
    }
    this.#replace(before, task);
    this.#share({ limit: limitAfter(this.#shared.limit, run, outcome) });
    const hold = currentHold(this.#shared, dailyTokens, this.now);
    if (hold && !(hold.cause === "usage-limit" ? wasLimited : heldBefore?.cause === hold.cause))
      this.emit({ type: "hold.started", hold }, task);
    return settlement;
  }

  emit(detail: EventDetail, task: Task): void {
    const number = this.#shared.log.count + this.events.length + 1;
    this.events.push({ number, at: this.now, taskId: task.id, kind: kindOf(task), ...detail });
  }

  setCursors(cursors: Record<string, Cursor>): void {
    this.#share({ log: { ...this.#shared.log, cursors } });
  }

  moveToArchive(tasks: readonly Task[]): void {
    this.toArchive = tasks;
    for (const task of tasks) this.#countArchived(task, 1);
    const moved = new Set(tasks);
    this.#tasks = this.#tasks.filter((task) => !moved.has(task));
    this.#index = undefined;
  }

  #share(changes: Partial<State>): void {
    this.#shared = { ...this.#shared, ...changes };
    this.#changed = true;
  }

  #spend(task: Task, spending: Partial<Spending>): void {
    const { usage } = this.#shared;
    const today = usageOn(this.#root, this.#shared, dayOf(this.now));
    if (usage && usage !== today) this.closedDays.push(usage);
    this.#share({ usage: spend(today, task, spending) });
  }

  #replace(before: Task, changed: Task): Task {
    const after = withStatus(changed, { updatedAt: this.now });
    const position = this.#position(before.id);
    if (position >= 0) this.#tasks[position] = after;
    else {
      this.#append(after);
      this.#countArchived(before, -1);
    }
    this.#changed = true;
    for (const detail of changesBetween(before, after)) this.emit(detail, after);
    return after;
  }

  #append(task: Task): void {
    const liveCount = () => this.#tasks.length - (this.#closedCount ??= this.#tasks.filter(isClosed).length);
    if (this.#tasks.length >= LIVE_TASK_LIMIT && liveCount() >= LIVE_TASK_LIMIT) {
      throw new Refusal(
        `That would pass the limit of ${withCommas(LIVE_TASK_LIMIT)} live tasks. Nothing was added. Cancel or finish some first.`,
      );
    }
    this.#index?.set(task.id.toLowerCase(), this.#tasks.length);
    this.#tasks.push(task);
    this.#changed = true;
  }

  #countArchived(task: Task, step: number): void {
    const { archived } = this.#shared;
    this.#share({ archived: { ...archived, [archiveKey(task)]: (archived?.[archiveKey(task)] ?? 0) + step } });
  }

  #position(id: string): number {
    this.#index ??= new Map(this.#tasks.map((task, position) => [task.id.toLowerCase(), position]));
    return this.#index.get(id.toLowerCase()) ?? -1;
  }
}
