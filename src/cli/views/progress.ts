import { formatElapsed } from "../../schedule/duration.ts";
import { isTerminal, write } from "../terminal.ts";
import { fit } from "./text-layout.ts";

const CLEAR_LINE = "\r\x1b[K";

/** On a terminal, one line on stderr that names the runs in flight and counts their time. */
export class Progress {
  readonly #running = new Map<string, number>();
  readonly #notes = new Map<string, string>();
  #timer: NodeJS.Timeout | undefined;

  /** Counts a run in flight from `startedAt` on the real clock. */
  add(taskId: string, startedAt: number): void {
    this.around(() => this.#running.set(taskId, startedAt));
  }

  remove(taskId: string): void {
    this.#running.delete(taskId);
    this.#notes.delete(taskId);
  }

  /** Shows `text` after the run's time. */
  note(taskId: string, text: string): void {
    this.#notes.set(taskId, ` (${text})`);
  }

  /** Whatever `action` prints ends up above the progress line. */
  around(action: () => unknown): void {
    this.#erase();
    action();
    if (this.#running.size === 0 || !isTerminal(2) || process.env.TERM === "dumb") return;
    this.#timer = setInterval(() => this.#draw(), 1000);
    this.#draw();
  }

  clear(): void {
    this.#running.clear();
    this.#erase();
  }

  #erase(): void {
    if (this.#timer) write(2, CLEAR_LINE);
    clearInterval(this.#timer);
    this.#timer = undefined;
  }

  #draw(): void {
    const runs = [...this.#running].map(
      ([id, since]) => `${id} ${formatElapsed(since, Date.now())}${this.#notes.get(id) ?? ""}`,
    );
    write(2, CLEAR_LINE + fit(`running: ${runs.join(", ")}`, (process.stderr.columns || 80) - 1));
  }
}
