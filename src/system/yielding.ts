import { elapsed } from "./time.ts";

const LONGEST_STRETCH_MS = 5;

/** A long loop that lets timers and signals through. It ends early when `step` returns false. */
export async function forEachYielding<T>(items: Iterable<T>, step: (item: T) => boolean | void): Promise<void> {
  let pauseAt = elapsed() + LONGEST_STRETCH_MS;
  for (const item of items) {
    if (step(item) === false) return;
    if (elapsed() < pauseAt) continue;
    await new Promise(setImmediate);
    pauseAt = elapsed() + LONGEST_STRETCH_MS;
  }
}
