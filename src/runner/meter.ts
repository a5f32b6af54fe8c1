// Keeps the reading of the plan's windows fresh enough for the reserve, and for a limit that may reset early.
import { askMeter } from "../codex/meter.ts";
import { MINUTE } from "../schedule/duration.ts";
import type { State } from "../store/tasks-file.ts";
import { elapsed } from "../system/time.ts";
import type { Task } from "../task/task.ts";
import type { Context } from "./context.ts";
import { allowanceOf } from "./world.ts";

/** The person works on the same plan, so a reading does not stay true for long. */
export const FRESH_MS = 5 * MINUTE;
/** With an API key there is no meter, and asking again seldom changes that. */
const NO_METER_MS = 60 * MINUTE;

export class MeterReader {
  /** Codex is not asked again before this time on the monotonic clock. */
  #restsUntil = 0;
  #asking: Promise<void> | undefined;

  /** Codex was asked a short while ago, with or without an answer. */
  get isResting(): boolean {
    return elapsed() < this.#restsUntil;
  }

  isStale({ meter }: State, context: Context, at: number): boolean {
    if (!allowanceOf(context.config()).reservePercent || this.isResting) return false;
    return !meter || Math.abs(at - meter.readAt) > FRESH_MS;
  }

  /** Asks the Codex that `task` would run. Where there is no answer, the last reading stands. */
  refresh(task: Task, context: Context, signal?: AbortSignal): Promise<void> {
    return (this.#asking ??= this.#ask(task, context, signal).finally(() => (this.#asking = undefined)));
  }

  async #ask(task: Task, context: Context, signal?: AbortSignal): Promise<void> {
    // Whatever keeps Codex from starting is for the run itself to report.
    const reading = await (async () => {
      const { codexFor } = await import("../sandbox/sandbox.ts");
      const { codex } = codexFor(task, context.settingFor(task));
      return codex.env.CODEX_API_KEY ? { windows: [] } : askMeter(codex, signal);
    })().catch(() => undefined);
    const hadMeter = context.store.read().meter !== undefined;
    this.#restsUntil = elapsed() + (reading?.windows.length || hadMeter ? FRESH_MS / 2 : NO_METER_MS);
    if (!reading || (reading.windows.length === 0 && !hadMeter)) return;
    await context.commit((draft) =>
      draft.setMeter({ ...reading, readAt: draft.now }, task, allowanceOf(context.config())),
    );
  }
}
