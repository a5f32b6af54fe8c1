// What every channel's way of sending has in common.
import type { Config } from "../config/config.ts";
import type { Task } from "../task/task.ts";
import type { Notification } from "./notification.ts";

export interface Sending {
  task: Task;
  config: Config;
  root: string;
  /** The environment for programs on the host. */
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
}

/** A sender throws unless the channel has confirmed the notification. Its error may hold a secret. */
export type Sender = (notification: Notification, sending: Sending) => Promise<void>;

/** A failure that may end by itself, as a lost connection does. Any other error is a refusal, such as a wrong token. */
export class TransientFailure extends Error {
  /** How long the server asked us to wait. */
  readonly retryAfterMs: number;

  constructor(message: string, retryAfterMs = 0) {
    super(message);
    this.retryAfterMs = retryAfterMs;
  }
}
