import { closeSync, fstatSync, openSync, readFileSync, type Stats, statSync } from "node:fs";
import { join } from "node:path";
import { errorCode, errorMessage, Refusal, tolerating } from "../base/errors.ts";
import { PRIVATE_FILE, replaceDurably } from "../system/files.ts";
import type { Clock } from "../system/time.ts";
import { isClosed, type Task } from "../task/task.ts";
import { Archive } from "./archive.ts";
import { Draft } from "./draft.ts";
import { storeShell } from "./environments.ts";
import { appendHistory } from "./history.ts";
import type { Lock } from "./lock.ts";
import { appendToRegistry, catchUpRegistry } from "./registry.ts";
import { requireReserve, spendReserve } from "./reserve.ts";
import { createRoot, explainWriteFailure, LAYOUT } from "./root.ts";
import { lockState } from "./state-lock.ts";
import { EMPTY, formatState, parseState, type State } from "./tasks-file.ts";
import { keepOlderFile, refuseBesideOlderRelease } from "./upgrade.ts";
import { storeDay } from "./usage.ts";

/** The newest ended tasks stay in the live file for `list`. The others move out once there are as many again. */
const ENDED_TASKS_KEPT = 20;

/** The open descriptor keeps the inode from being reused, so an equal inode means the same file. */
interface Snapshot {
  state: State;
  descriptor: number;
  stats: Stats;
}

/** The one way to read and change a state root's tasks. */
export class Store {
  readonly root: string;
  readonly clock: Clock;
  /** A commit that finds the disk full frees some of the reserve, and is made again. */
  maySpendReserve = false;
  readonly #path: string;
  #snapshot: Snapshot | undefined;

  readonly #takesPrefix: () => boolean;

  /** `takesPrefix` says whether the start of an id may stand for it. */
  constructor(root: string, clock: Clock = Date.now, takesPrefix = () => false) {
    this.#takesPrefix = takesPrefix;
    this.root = root;
    this.clock = clock;
    this.#path = join(root, LAYOUT.tasks);
  }

  /** The committed state, without a lock. It is the same object for as long as the file is unchanged. */
  read(): State {
    try {
      const stats = statSync(this.#path, { throwIfNoEntry: false });
      const known = this.#snapshot;
      const isSame = (["ino", "mtimeMs", "size"] as const).every((field) => stats?.[field] === known?.stats[field]);
      if (known && isSame) return known.state;
      const descriptor = stats && tolerating(["ENOENT"], () => openSync(this.#path, "r"));
      if (descriptor === undefined) return EMPTY;
      return this.#remember(descriptor, () => parseState(this.#path, readFileSync(descriptor)));
    } catch (error) {
      if (error instanceof Refusal) throw error;
      throw new Refusal(
        `Cannot read the state file ${this.#path} (${errorMessage(error)}). Check --state-root and its permissions.`,
      );
    }
  }

  /** A task by id, live or archived. */
  require(id: string): Task {
    return this.view().require(id);
  }

  /** A draft of the state that is never committed. */
  view(): Draft {
    return new Draft(this.root, this.read(), this.clock(), this.#takesPrefix);
  }

  /** Every task there has ever been, oldest first. */
  everyTask({ tasks } = this.read()): Task[] {
    const live = new Set(tasks.map((task) => task.id));
    const archived = new Archive(this.root).all().filter((task) => !live.has(task.id));
    return [...archived, ...tasks].sort((first, second) => first.status.createdAt - second.status.createdAt);
  }

  /** One transaction, in a root that is created if need be. `change` may run more than once and must only use its draft. */
  update<T>(change: (draft: Draft) => T): T {
    return this.transact(change, () => createRoot(this.root)).result;
  }

  /** As `update`, for a runner: it gets the events, and a root that was deleted stays deleted. */
  transact<T>(change: (draft: Draft) => T, beforeLocking?: () => void) {
    const committed = this.#transactOnce(change, beforeLocking);
    try {
      if (committed.events.length > 0 && surplusEnded(this.read().tasks).length > 0) {
        this.#transactOnce((draft) => draft.moveToArchive(surplusEnded(draft.state.tasks)));
      }
    } catch {
      // The change itself is committed, and a later one will tidy up.
    }
    return committed;
  }

  /** The change is worked out before locking, and again under the lock only if another writer got in between. */
  #transactOnce<T>(change: (draft: Draft) => T, beforeLocking?: () => void) {
    const workOut = () => {
      const before = this.read();
      const draft = new Draft(this.root, before, this.clock(), this.#takesPrefix);
      const result = change(draft);
      return { before, draft, result, after: draft.result() };
    };
    for (;;) {
      let lock: Lock | undefined;
      try {
        let plan = workOut();
        if (plan.after) {
          beforeLocking?.();
          lock = lockState(this.root);
          if (this.read() !== plan.before) plan = workOut();
          if (plan.after) this.#commit(lock, plan.before, plan.after, plan.draft);
        }
        return { result: plan.result, events: plan.draft.events };
      } catch (error) {
        const wasEvicted =
          lock !== undefined && errorCode(error) === "ENOENT" && errorMessage(error).includes(lock.entry);
        const madeRoom = this.maySpendReserve && errorCode(error) === "ENOSPC" && spendReserve(this.root);
        if (!wasEvicted && !madeRoom) throw explainWriteFailure(this.root, error);
      } finally {
        lock?.release();
      }
    }
  }

  /** Files are written inside the lock's entry and renamed out of it, so an evicted holder cannot commit. */
  #commit(lock: Lock, before: State, changed: State, draft: Draft): void {
    const { root } = this;
    refuseBesideOlderRelease(root, before);
    if (draft.events.some(({ type }) => type === "task.added" || type === "run.started")) requireReserve(root);
    const after = { ...changed, log: { ...changed.log, registry: catchUpRegistry(root, before.log, draft) } };
    const content = formatState(after);
    const temporary = join(lock.entry, "next");
    if (before.older) keepOlderFile(root, before.older, temporary);
    // A crash from here to the rename leaves the runs in flight, to be settled and recorded again under the same ids.
    appendHistory(
      root,
      draft.events.flatMap((event) => (event.type === "run.finished" ? event.record : [])),
    );
    // And it leaves these tasks in both places, where the live file wins.
    draft.archive.append(draft.toArchive);
    if (draft.shell) storeShell(root, draft.shell, temporary);
    for (const day of draft.closedDays) storeDay(root, day, temporary);
    this.#remember(
      openSync(temporary, "w", PRIVATE_FILE),
      () => (replaceDurably(this.#path, temporary, content), after),
    );
    if (lock.isHeld()) appendToRegistry(root, draft.events, draft);
  }

  #remember(descriptor: number, produce: () => State): State {
    try {
      const state = produce();
      if (this.#snapshot) closeSync(this.#snapshot.descriptor);
      this.#snapshot = { state, descriptor, stats: fstatSync(descriptor) };
      return state;
    } catch (error) {
      closeSync(descriptor);
      throw error;
    }
  }
}

/** Only tasks whose end is already committed are moved, so the archive never holds a guess. */
function surplusEnded(tasks: readonly Task[]): Task[] {
  const closed = tasks.filter(isClosed);
  if (closed.length <= 2 * ENDED_TASKS_KEPT) return [];
  return closed.sort((first, second) => first.status.updatedAt - second.status.updatedAt).slice(0, -ENDED_TASKS_KEPT);
}
