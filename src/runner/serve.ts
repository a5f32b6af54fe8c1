// A runner as a whole process: its lock, its signals, its config and its notifications.
import { errorMessage } from "../base/errors.ts";
import { cleanEnvironment, STARTED_BY_START } from "../codex/environment.ts";
import { Config } from "../config/config.ts";
import { configVersion } from "../config/file.ts";
import { describeShell } from "../store/environments.ts";
import type { Lock } from "../store/lock.ts";
import { heartbeat, HEARTBEAT_MS, lockRunner, runnerHolder, type RunnerRole } from "../store/runner-lock.ts";
import { writeReport } from "../store/runner-report.ts";
import { DRAIN_SIGNAL, STOP_SIGNALS } from "../system/signals.ts";
import { elapsed } from "../system/time.ts";
import type { RunnerOptions } from "./context.ts";
import { Notifier } from "../notify/notifier.ts";
import { Retention } from "../prune/retention.ts";
import { Runner, type RunnerResult } from "./runner.ts";

export interface ServeOptions extends Omit<RunnerOptions, "config" | "onPass"> {
  config: Config;
  /** Takes the root's runner lock in this role. Workers take none. */
  role?: RunnerRole;
  onReady?: () => void;
  /** Asked after each event. True makes the runner drain. */
  hasHadEnough?: () => boolean;
}

export async function serve(options: ServeOptions): Promise<RunnerResult & { lostLock: boolean }> {
  const { store, role, warn, concurrency, codexBinary } = options;
  const config = followConfig(options.config, warn);
  // Damaged state is refused before the root is touched.
  store.read();
  const notifier = new Notifier(store, config, warn);
  const retention = new Retention(store, config, warn, codexBinary);
  let lock: Lock | undefined;
  let lostLock = false;
  let beatAt = elapsed();

  const runner = new Runner({
    ...options,
    config,
    onEvent(event) {
      options.onEvent(event);
      if (options.hasHadEnough?.()) runner.drain();
    },
    onPass() {
      if (lock && !lostLock) keepLock(lock);
      if (!lostLock && store.read().tasks.length > 0) notifier.sendUnread();
    },
  });
  const keepLock = (held: Lock) => {
    const beats = elapsed() - beatAt > HEARTBEAT_MS / 2;
    if (beats) beatAt = elapsed();
    lostLock = !(beats ? heartbeat(held) : held.isHeld());
    if (!lostLock) return retention.applyIfDue();
    // Runs are left only to a successor. `rm -r` may reach the lock before the tasks, and then nobody would end them.
    const hasSuccessor = runnerHolder(store.root) !== undefined;
    const cause = hasSuccessor ? "another runner has taken over" : "the state root or its lock was deleted:";
    warn(`Stopping, because ${cause} ${store.root}`);
    runner.halt(hasSuccessor ? "left" : "interrupted");
  };
  // The handlers come before the lock, so that no signal can leave it behind. They stay until the process exits.
  for (const signal of STOP_SIGNALS) {
    process.on(signal, () => {
      notifier.hurry();
      runner.halt("interrupted");
    });
  }
  process.on(DRAIN_SIGNAL, () => runner.drain());

  try {
    lock = role && lockRunner(store.root, role);
    const variables = Object.keys(process.env).filter((name) => process.env[name]);
    if (lock && role === "daemon")
      writeReport(lock.entry, {
        concurrency,
        codexBinary,
        variables,
        shell: describeShell(cleanEnvironment()),
        startedByStart: STARTED_BY_START in process.env,
      });
    options.onReady?.();
    const result = await runner.run();
    await retention.finish(options.once);
    return { ...result, errors: result.errors + Number(lostLock), lostLock };
  } finally {
    lock?.release();
    await notifier.flush();
  }
}

/** The user's config, read again when its file changes. A broken edit leaves the last good one in force. */
function followConfig(initial: Config, warn: (message: string) => void): () => Config {
  const { path } = initial.user;
  let config = initial;
  let version = configVersion(path);
  let complaint = "";
  return () => {
    try {
      const earlier = version;
      version = configVersion(path);
      if (version !== earlier) config = Config.load(path).requireRunnable();
    } catch (error) {
      if (errorMessage(error) !== complaint) warn(`Keeping the earlier config. ${(complaint = errorMessage(error))}`);
    }
    return config;
  };
}
