import { existsSync } from "node:fs";
import { errorMessage } from "../../base/errors.ts";
import { printable } from "../../base/text.ts";
import { ifGiven, parseWhole } from "../../base/values.ts";
import { serve } from "../../runner/serve.ts";
import { announceLeaving, whenRootIsFree } from "../../runner/standby.ts";
import { toIso } from "../../schedule/instant.ts";
import { appendRotating } from "../../system/files.ts";
import { absolutePath } from "../../system/paths.ts";
import { defineCommand } from "../command.ts";
import { DEFAULT_POLL_MS, MAX_RUNS_FLAG, RUNNER_FLAGS, runnerOptions } from "../flags/runner.ts";
import { atMostOne } from "../flags/values.ts";
import { print, printJson, write } from "../terminal.ts";
import { eventLine } from "../views/event-view.ts";
import { runOnePass } from "./run-due.ts";

const LOG_LIMIT_BYTES = 1024 * 1024;

export const daemon = defineCommand({
  about:
    "The daemon sleeps until a task is due, added or edited. do, start and add reset start one for you. On SIGINT, SIGTERM or SIGHUP, the daemon ends its runs in flight and exits.",
  flags: {
    detach: { help: "run in the background, logging to daemon.log in the state root" },
    once: { help: "run what is due now and then exit, as run-due does" },
    ...MAX_RUNS_FLAG,
    "poll-ms": {
      value: "N",
      help: "milliseconds between looks at the tasks, and between tries of an add cmd command (default 5000)",
    },
    "log-file": { value: "FILE", help: "write the daemon's log to this file, which is rotated at 1 MiB" },
    "after-run-due": {
      help: "if a run-due or a stopping daemon is still running tasks, wait for it instead of exiting",
    },
    ...RUNNER_FLAGS,
  },
  examples: ["daemon", "daemon --detach", "daemon --concurrency 8 --codex-bin /opt/codex/bin/codex"],
  async run({ flags, session }) {
    const pollMs = ifGiven(flags["poll-ms"], (text) => parseWhole(text, "--poll-ms", 1, 86_400_000)) ?? DEFAULT_POLL_MS;
    const options = { ...runnerOptions(session, flags, !flags.once), pollMs };
    atMostOne(flags, ["detach", "once", "log-file"]);
    atMostOne(flags, ["once", "after-run-due"]);
    if (flags.once) return runOnePass(session, options);
    if (flags.detach) {
      const values = {
        "poll-ms": pollMs,
        "max-runs": options.maxRuns,
        concurrency: options.concurrency,
        "codex-bin": options.codexBinary,
      };
      const passed = [...Object.entries(values), ...(flags["codex-arg"] ?? []).map((value) => ["codex-arg", value])];
      const args = passed.flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`));
      if (flags["after-run-due"]) args.push("--after-run-due");
      const { detachDaemon, requireDaemonCanOutlive } = await import("../../runner/detach.ts");
      requireDaemonCanOutlive();
      const { pid, logPath } = await detachDaemon(session.scope, args);
      session.warnIfNoCodex(options.codexBinary);
      return session.show(
        () => ({ status: "started", pid, logPath }),
        () => [
          printable(
            `daemon: started (pid ${pid}), logging to ${logPath}\nStop it with: ${session.command("daemon stop")}`,
          ),
        ],
      );
    }

    const { root } = session.store;
    const logFile = ifGiven(flags["log-file"], absolutePath);
    const log = (line: string, descriptor: 1 | 2 = session.json ? 2 : 1) => {
      const text = `${toIso(Date.now())} ${line}\n`;
      if (logFile === undefined) write(descriptor, text);
      else appendToLog(logFile, text);
    };
    if (logFile !== undefined) process.on("uncaughtExceptionMonitor", (error) => log(`error: ${error.stack}`));
    // Whoever detached this process waits for its first line on stdout.
    const announce = (line: string) => {
      log(line);
      if (logFile !== undefined && !session.json) print(line);
    };

    let runs = 0;
    const work = (onLocked = () => {}) =>
      serve({
        ...options,
        role: "daemon",
        once: false,
        warn: (message) => log(`warning: ${printable(message)}`, 2),
        onReady() {
          onLocked();
          announceLeaving(root);
          announce(`daemon: started (pid ${process.pid}), serving ${printable(root)}`);
        },
        onEvent(event) {
          if (event.type === "run.finished") runs++;
          ifGiven(eventLine(event, logFile !== undefined), log);
        },
      });
    const ended = flags["after-run-due"] ? whenRootIsFree(root, announce, work) : work();
    const result = await ended.catch((error: unknown) => {
      // Under launchd, nobody reads stderr.
      if (logFile !== undefined && existsSync(logFile)) log(`error: ${printable(errorMessage(error))}`);
      throw error;
    });
    log("daemon: stopped");
    if (session.json) printJson({ status: "stopped", runs });
    return result?.lostLock ? 1 : 0;
  },
});

/** A full disk must not take the daemon down with its log. */
function appendToLog(path: string, text: string): void {
  try {
    appendRotating(path, text, LOG_LIMIT_BYTES);
  } catch (error) {
    write(2, `warning: ${errorMessage(error)}\n${text}`);
  }
}
