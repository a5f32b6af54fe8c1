import type { Draft } from "../store/draft.ts";
import type { Store } from "../store/store.ts";
import type { LoopEvent } from "../task/event.ts";

interface Queued {
  apply(draft: Draft): unknown;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** Puts the changes of one turn of the event loop into one transaction. A change that throws fails alone. */
export class GroupCommit {
  readonly #store: Store;
  readonly #onEvent: (event: LoopEvent) => void;
  #changes: Queued[] = [];

  constructor(store: Store, onEvent: (event: LoopEvent) => void) {
    this.#store = store;
    this.#onEvent = onEvent;
  }

  commit<T>(apply: (draft: Draft) => T): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#changes.push({ apply, resolve, reject }) === 1) setImmediate(() => this.#flush());
    });
  }

  #flush(): void {
    const changes = this.#changes.splice(0);
    try {
      const { result: replies, events } = this.#store.transact((draft) =>
        changes.map((change) => applyQueued(change, draft)),
      );
      for (const reply of replies) reply();
      // Reporting waits a turn, so that a run which was just claimed starts first.
      setImmediate(() => events.forEach(this.#onEvent));
    } catch (error) {
      for (const change of changes) change.reject(error);
    }
  }
}

function applyQueued(change: Queued, draft: Draft): () => void {
  try {
    const result = draft.atomically(() => change.apply(draft));
    return () => change.resolve(result);
  } catch (error) {
    return () => change.reject(error);
  }
}
