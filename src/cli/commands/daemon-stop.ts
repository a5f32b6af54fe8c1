import { Refusal } from "../../base/errors.ts";
import { liveRunner } from "../../store/runner-lock.ts";
import { standbyDaemon } from "../../store/standby.ts";
import { isRunning } from "../../system/identity.ts";
import { signalProcess } from "../../system/process-tree.ts";
import { requireOutsideSandbox } from "../../system/sandbox.ts";
import { DRAIN_SIGNAL } from "../../system/signals.ts";
import { elapsed, sleep } from "../../system/time.ts";
import { defineCommand } from "../command.ts";
import { isTerminal, write } from "../terminal.ts";

const PATIENCE_MS = 20_000;

export const daemonStop = defineCommand({
  about:
    "The daemon ends its runs in flight and records them as interrupted, unless you pass --drain. Your tasks stay stored, and run again when a daemon starts.",
  flags: { drain: { help: "start nothing new, and wait for the runs in flight" } },
  examples: ["daemon stop", "daemon stop --drain"],
  async run({ flags, session }) {
    const { store } = session;
    // A daemon that stands by goes first, or it would take over.
    const standby = standbyDaemon(store.root);
    if (standby) await end(standby, flags.drain === true);
    const runner = liveRunner(store.root);
    if (runner) {
      requireOutsideSandbox(`signal the daemon (pid ${runner.pid})`);
      if (!runner.visible)
        throw new Refusal(
          `The daemon (pid ${runner.pid}) runs on another host or in another container. Stop it there.`,
        );
      const drains = flags.drain === true && runner.role !== "original";
      if (drains && isTerminal(2)) write(2, "Waiting for the runs in flight. Ctrl-C ends only this wait.\n");
      await end(runner, drains);
    }
    const pid = (runner ?? standby)?.pid ?? null;
    session.show(
      () => ({ status: pid === null ? "not-running" : "stopped", pid }),
      () => [
        pid === null
          ? "daemon: not running"
          : `${runner?.role === "run-due" ? "run-due" : "daemon"}: stopped (pid ${pid})`,
      ],
    );
  },
});

async function end({ pid, identity }: { pid: number; identity: string }, drains: boolean): Promise<void> {
  signalProcess(pid, drains ? DRAIN_SIGNAL : "SIGTERM");
  signalProcess(pid, "SIGCONT");
  for (const giveUpAt = drains ? Infinity : elapsed() + PATIENCE_MS; isRunning(identity); await sleep(10)) {
    if (elapsed() > giveUpAt) {
      throw new Refusal(
        `The daemon (pid ${pid}) did not stop. End it with: kill -KILL ${pid}. The next runner adopts its runs.`,
      );
    }
  }
}
