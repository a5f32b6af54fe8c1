export type Clock = () => number;

/** Milliseconds on a clock that is never set. The first use of `performance` would cost a millisecond. */
export function elapsed(): number {
  return process.uptime() * 1000;
}

/** A longer delay makes `setTimeout` fire at once. */
const LONGEST_TIMER = 2 ** 31 - 1;

/** Calls back after any delay, however long. Returns the function that cancels it. */
export function after(ms: number, callback: () => void): () => void {
  let timer: NodeJS.Timeout;
  const arm = (left: number) => {
    timer = left > LONGEST_TIMER ? setTimeout(arm, LONGEST_TIMER, left - LONGEST_TIMER) : setTimeout(callback, left);
  };
  arm(ms);
  return () => clearTimeout(timer);
}

/** Resolves after `ms`, or as soon as `signal` aborts. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const finish = () => {
      cancel();
      signal?.removeEventListener("abort", finish);
      resolve();
    };
    const cancel = after(ms, finish);
    signal?.addEventListener("abort", finish);
  });
}

const TICK_MS = 1000;

/** As `after`, counting only time awake. A tick that comes late shows that the machine slept, whichever clocks ran on. */
export function afterAwake(ms: number, callback: () => void): () => void {
  let timer: NodeJS.Timeout | undefined;
  const arm = (left: number) => {
    const armedAt = elapsed();
    const tick = () => {
      const rest = left - Math.min(elapsed() - armedAt, 2 * TICK_MS);
      if (rest <= 0) callback();
      else arm(rest);
    };
    timer = setTimeout(tick, Math.min(left, TICK_MS));
  };
  if (ms < Infinity) arm(Math.max(0, ms));
  return () => clearTimeout(timer);
}

/** Milliseconds on a clock that all processes of one boot share. */
export function machineClock(): number {
  return Number(process.hrtime.bigint() / 1_000_000n);
}

/** Only on Linux does that clock stand still during sleep. Elsewhere the count starts over. */
export function awakeSince(reading: number): number {
  return process.platform === "linux" ? Math.max(0, machineClock() - reading) : 0;
}

/** Node looks the zone up once, and again whenever TZ is set. A laptop travels while its daemon stays up. */
export function rereadMachineZone(): void {
  const { TZ } = process.env;
  process.env.TZ = TZ ?? "UTC";
  if (TZ === undefined) delete process.env.TZ;
}
