// When a runner's next pass comes: at a set time, or as soon as the state or the runner's lock changes.
import { type FSWatcher, watch } from "node:fs";
import { errorMessage } from "../base/errors.ts";
import { LAYOUT } from "../store/root.ts";

export class PassTimer {
  readonly #pass: () => void;
  #timer: NodeJS.Timeout | undefined;
  #immediate: NodeJS.Immediate | undefined;
  #watcher: FSWatcher | null | undefined;

  constructor(pass: () => void) {
    this.#pass = pass;
  }

  soon(): void {
    this.#immediate ??= setImmediate(this.#pass);
  }

  after(ms: number): void {
    this.#timer = setTimeout(this.#pass, Math.max(0, ms));
  }

  cancel(): void {
    clearTimeout(this.#timer);
    clearImmediate(this.#immediate);
    this.#immediate = undefined;
  }

  /** The result is false when the root was being watched already. */
  watch(root: string, warn: (message: string) => void): boolean {
    if (this.#watcher !== undefined) return false;
    const pollInstead = (error: unknown) => {
      this.#watcher = null;
      warn(`Changes will be noticed only by polling: ${errorMessage(error)}`);
    };
    try {
      this.#watcher = watch(root, (_, name) => {
        if (name === null || name === LAYOUT.tasks || name === LAYOUT.runnerLock) this.soon();
      }).on("error", pollInstead);
    } catch (error) {
      pollInstead(error);
    }
    return true;
  }

  close(): void {
    this.cancel();
    this.#watcher?.close();
  }
}
