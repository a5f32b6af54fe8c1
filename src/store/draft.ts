import { Refusal } from "../base/errors.ts";
import { didYouMean } from "../base/suggest.ts";
import { quoted, withCommas } from "../base/text.ts";
import { HOUR } from "../schedule/duration.ts";
import { cleanEnvironment } from "../codex/environment.ts";
import { afterParentMoved, follows, requireNoCycle } from "../task/after-task.ts";
import { applySpec, type Definition } from "../task/apply-spec.ts";
import { requireNoEndlessCycle } from "../task/cycle.ts";
import { changesBetween, type EventDetail, eventsToKeep, type LoopEvent } from "../task/event.ts";
import { type Allowance, currentHolds, type Hold, holdOf, limitsAfter, type Meter } from "../task/hold.ts";
import { type Inbox, inboxAfter } from "../task/inbox.ts";
import { streakAfter } from "../task/lease.ts";
import { dayOf, type DayUsage, spend, type Spending } from "../task/ledger.ts";
import type { Cursor } from "../task/notification.ts";
import { billable, type Outcome } from "../task/run.ts";
import { settle, type Settlement } from "../task/settle.ts";
import { isClosed, isEnded, isItem, isSeries, kindOf, type Task, withStatus } from "../task/task.ts";
import { Archive, archiveKey } from "./archive.ts";
import { describeShell, type Shell, shellName } from "./environments.ts";
import { findByPrefix } from "./id-prefix.ts";
import { choosesBase, Pinner } from "./pin.ts";
import type { QueueDuty, State } from "./tasks-file.ts";
import { usageOn } from "./usage.ts";

const LIVE_TASK_LIMIT = 50_000;
/** Most transactions look for one task, which takes far less than an index of thousands does. */
const SEARCHES_BEFORE_INDEXING = 10;

/** The state as one transaction sees it, with what that has changed so far. Ids match in any letter case. */
export class Draft {
  readonly now: number;
  readonly archive: Archive;
  readonly events: LoopEvent[] = [];
  readonly closedDays: DayUsage[] = [];
  toArchive: readonly Task[] = [];
  /** The shell that the tasks defined here come from. */
  shell: Shell | undefined;
  readonly #root: string;
  readonly #takesPrefix: () => boolean;
  readonly #pinner = new Pinner();
  /** All but the tasks. It is replaced and never changed in place. */
  #shared: Omit<State, "tasks">;
  #tasks: Task[];
  #index: Map<string, number> | undefined;
  #searches = 0;
  /** The ids that some task follows or has followed, in lower case. */
  #parents: Set<string> | undefined;
  #closedCount: number | undefined;
  #shellName: string | undefined;
  #changed = false;

  constructor(root: string, { tasks, ...shared }: State, now: number, takesPrefix = () => false) {
    this.now = now;
    this.#takesPrefix = takesPrefix;
    this.archive = new Archive(root);
    this.#root = root;
    this.#shared = shared;
    this.#tasks = [...tasks];
  }

  /** The state has the live and the recently ended tasks, oldest first. */
  get state(): State {
    return { ...this.#shared, tasks: this.#tasks };
  }

  /** The state to commit, or undefined when nothing has changed. */
  result(): State | undefined {
    if (!this.#changed) return undefined;
    const { log } = this.#shared;
    const events = eventsToKeep(log, this.now).concat(this.events);
    const inbox = inboxAfter(this.#shared.inbox, this.events, (id) => this.find(id));
    return { ...this.state, older: undefined, inbox, log: { ...log, count: log.count + this.events.length, events } };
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
    const task = this.find(id.trim()) ?? findByPrefix(id, this.#tasks, this.archive, this.#takesPrefix());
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
    const task = this.#pinner.pin(applySpec(undefined, this.#withShell(definition), typedAt));
    if (this.has(task.id)) {
      const fix = isSeries(task) || kindOf(task) === "once" ? ", or update that task with edit or add --upsert" : "";
      throw new Refusal(`The id ${quoted(task.id)} is already in use. Choose another${fix}.`);
    }
    this.#append(task);
    this.emit({ type: "task.added" }, task);
    return this.#linked(task);
  }

  /** As `add`, but the id may be that of a task that has ended. Its runs stay on record. */
  addAnew(definition: Definition, typedAt: number): Task {
    const earlier = this.has(definition.id) ? this.require(definition.id) : undefined;
    if (!earlier || !isClosed(earlier) || isItem(earlier)) return this.add(definition, typedAt);
    const task = applySpec(undefined, { ...this.#withShell(definition), id: earlier.id }, typedAt);
    const change = task.spec.cwd === earlier.spec.cwd ? earlier.status.change : undefined;
    return this.#linked(this.#replace(earlier, this.#pinner.pin(withStatus(task, { change }))));
  }

  redefine(definition: Definition): Task {
    const task = this.change(definition.id, (existing) => {
      const defined = applySpec(existing, this.#withShell(definition), this.now);
      return definition.repins || choosesBase(existing, defined) ? this.#pinner.pin(defined) : defined;
    });
    return this.#linked(task);
  }

  /** A spec that names no shell yet is being typed in this one. */
  #withShell(definition: Definition): Definition {
    if (definition.spec.shell !== undefined) return definition;
    this.shell ??= describeShell(cleanEnvironment());
    this.#shellName ??= shellName(this.shell);
    // A spread that gains a key gives each of an ingest's thousands of specs a shape of its own, and slows all that reads them.
    return { ...definition, spec: Object.assign({}, definition.spec, { shell: this.#shellName }) };
  }

  /** Checks a task against the others that it names. */
  #linked(task: Task): Task {
    requireNoEndlessCycle(task, this.#tasks);
    if (task.spec.afterTask === undefined) return task;
    requireNoCycle(task, (id) => this.require(id));
    const parent = this.require(task.spec.afterTask);
    this.#parents?.add(parent.id.toLowerCase());
    const named = parent.id === task.spec.afterTask ? task : { ...task, spec: { ...task.spec, afterTask: parent.id } };
    return this.change(task.id, () => afterParentMoved(named, parent, undefined, this.now));
  }

  /** Applies a transition to a task. One that returns the task itself changes nothing. */
  change(id: string, transition: (task: Task) => Task): Task {
    const before = this.require(id);
    const after = transition(before);
    return after === before ? before : this.#replace(before, after);
  }

  settle(id: string, runId: string, seen: Outcome, allowance: Allowance = {}): Settlement | undefined {
    const before = this.require(id);
    const settlement = settle(before, runId, seen);
    if (!settlement) return undefined;
    const { task, run, outcome, record, retried, isGivenBack } = settlement;
    const { limits = [], meter } = this.#shared;
    const earlierHolds = [...limits.map(holdOf), ...currentHolds(this.#shared, allowance, this.now)];
    if (outcome.cause === "gate-closed") {
      this.emit(
        {
          type: "gate.closed",
          recovered: before.status.last?.cause === "gate-broke" && Boolean(before.status.streak?.failures),
        },
        task,
      );
      this.#spend(task, { saved: 1 });
    } else if (record) {
      const { cause, summary, sentFinding } = outcome;
      const blocksTask = (task.status.phase === "blocked" && before.status.phase !== "blocked") || undefined;
      this.emit({ type: "run.finished", record, cause, retried, blocksTask, summary, sentFinding }, task);
      const spending = {
        runs: Number(!isGivenBack),
        tokens: billable(record.tokens),
        partial: Number(Boolean(record.tokensPartial)),
      };
      if (run.kind !== "unstarted" && (!isGivenBack || spending.tokens > 0)) this.#spend(task, spending);
    }
    const succeeded = record?.status === "succeeded" && record.outcome !== "quiet" && outcome.cause !== "still-red";
    // A reply that describes dropped work would mislead a follower.
    this.#replace(before, task, succeeded && !outcome.dropped ? (outcome.reply ?? "") : undefined);
    const after = limitsAfter(limits, task, run, outcome);
    const isNewer = outcome.meter && outcome.meter.readAt >= Math.min(meter?.readAt ?? 0, Date.now());
    this.#share({ limits: after.length > 0 ? after : undefined, meter: isNewer ? outcome.meter : meter });
    this.#announceHolds(earlierHolds, task, allowance);
    return settlement;
  }

  /** `task` is the one that was about to run. */
  setMeter(meter: Meter, task: Task, allowance: Allowance): void {
    const earlierHolds = currentHolds(this.#shared, allowance, this.now);
    this.#share({ meter: meter.windows.length > 0 ? meter : undefined });
    this.#announceHolds(earlierHolds, task, allowance);
  }

  setQueueDuty(queue: QueueDuty | undefined): void {
    this.#share({ queue });
  }

  /** One alert for each hold. A plan that is spent is below its reserve too, which is then no news. */
  #announceHolds(earlier: readonly Hold[], task: Task, allowance: Allowance): void {
    // The first alert has promised a time.
    const isMuchLonger = (hold: Hold, known: Hold) =>
      hold.cause === "usage-limit" && hold.until > Math.max(known.until, this.now) + HOUR;
    const isNew = (hold: Hold) =>
      !earlier.some(
        (known) => known.cause === hold.cause && known.models?.[0] === hold.models?.[0] && !isMuchLonger(hold, known),
      );
    const hold = currentHolds(this.#shared, allowance, this.now).find(isNew);
    if (hold) this.emit({ type: "hold.started", hold }, task);
  }

  emit(detail: EventDetail, task: Task): void {
    const number = this.#shared.log.count + this.events.length + 1;
    this.events.push({ number, at: this.now, taskId: task.id, kind: kindOf(task), ...detail });
  }

  setCursors(cursors: Record<string, Cursor>): void {
    this.#share({ log: { ...this.#shared.log, cursors } });
  }

  setInbox(inbox: Inbox): void {
    this.#share({ inbox });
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

  /** `reply` comes from a run that has just succeeded and was not quiet. */
  #replace(before: Task, changed: Task, reply?: string): Task {
    // A task from the archive, or from before its directory was a repository, is pinned with its first worktree.
    const lacksPin = changed.status.change?.worktree && changed.status.pinned === undefined;
    const after = withStatus(lacksPin ? this.#pinner.pin(changed) : changed, { updatedAt: this.now });
    const position = this.#position(before.id);
    if (position >= 0) this.#tasks[position] = after;
    else {
      this.#append(after);
      this.#countArchived(before, -1);
    }
    this.#changed = true;
    for (const detail of changesBetween(before, after)) this.emit(detail, after);
    const hasMoved = before.status.phase !== after.status.phase;
    const isNews = hasMoved || reply !== undefined || (before.status.change?.pending && !after.status.change?.pending);
    if (isNews && this.#mayHaveFollowers(after)) {
      for (const { id } of this.#tasks.filter((task) => follows(task, after)))
        this.change(id, (child) => afterParentMoved(child, after, reply, this.now));
    }
    const { queue } = this.#shared;
    if (queue && hasMoved && isItem(after) && before.status.run)
      this.setQueueDuty({ ...queue, streak: streakAfter(queue.streak, after) });
    const { afterTask } = after.spec;
    // A reopened task's parent may have run or ended while the task was stopped.
    if (isEnded(before) && !isEnded(after) && afterTask !== undefined) return this.#linked(after);
    return after;
  }

  #mayHaveFollowers({ id }: Task): boolean {
    this.#parents ??= new Set(this.#tasks.flatMap(({ spec }) => spec.afterTask?.toLowerCase() ?? []));
    return this.#parents.has(id.toLowerCase());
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
    const key = id.toLowerCase();
    if (!this.#index && ++this.#searches <= SEARCHES_BEFORE_INDEXING)
      return this.#tasks.findIndex((task) => task.id.length === key.length && task.id.toLowerCase() === key);
    this.#index ??= new Map(this.#tasks.map((task, position) => [task.id.toLowerCase(), position]));
    return this.#index.get(key) ?? -1;
  }
}
