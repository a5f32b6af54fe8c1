// What every channel's way of sending has in common.
import type { Config } from "../config/config.ts";
import type { Task } from "../task/task.ts";
import type { Notice } from "./notice.ts";

export interface Sending {
  task: Task;
  config: Config;
  root: string;
  /** For programs on the host. */
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  /**
   * Marks the notification as gone, and is called at the last moment before it leaves: a kill before that loses
   * nothing, and one after it doubles nothing. False when another runner has taken it.
   */
  take: () => boolean;
  /** As `take`, for a process that will carry it. `noteCarrier` comes before that is let go. */
  entrust: () => { markPath: string; noteCarrier: (pid: number) => void } | undefined;
}

/** After `take`, any error but `NotSent` means that the notification may have left. An error may hold a secret. */
export type Sender = (notice: Notice, sending: Sending) => Promise<void>;

/** It provably did not leave. */
export class NotSent extends Error {
  /** The fault is of a kind that mends itself, as a lost connection does and a wrong token does not. */
  readonly passes: boolean;
  readonly retryAfterMs: number;

  constructor(message: string, { passes = false, retryAfterMs = 0 } = {}) {
    super(message);
    this.passes = passes;
    this.retryAfterMs = retryAfterMs;
  }
}
