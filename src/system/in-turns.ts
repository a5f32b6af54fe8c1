import { elapsed } from "./time.ts";

const TURN_MS = 5;

/** A long loop that lets timers and signals through. It ends early when `step` returns false. */
export async function inTurns<T>(items: Iterable<T>, step: (item: T) => boolean | void): Promise<void> {
  let pauseAt = elapsed() + TURN_MS;
  for (const item of items) {
    if (step(item) === false) return;
    if (elapsed() < pauseAt) continue;
    await new Promise(setImmediate);
    pauseAt = elapsed() + TURN_MS;
  }
}
