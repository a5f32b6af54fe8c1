import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { errorMessage, Refusal } from "../../base/errors.ts";
import { printable } from "../../base/text.ts";
import { ifGiven } from "../../base/values.ts";
import { cleanEnvironment, codexHome } from "../../codex/environment.ts";
import { errorLogPath, launchAgent, launchd } from "../../host/launchd.ts";
import { isManaged, readManaged, writeManaged } from "../../host/managed-file.ts";
import { networkVariables } from "../../host/network-variables.ts";
import { nodeBinary } from "../../host/program.ts";
import { requireWritable, type ServiceCommand, type ServiceFile, type ServiceManager } from "../../host/service.ts";
import { ENVIRONMENT_FILE, systemd, systemdUnits } from "../../host/systemd.ts";
import { pathVariables, runnerCommand } from "../../runner/detach.ts";
import { parseDuration } from "../../schedule/duration.ts";
import { LAYOUT } from "../../store/root.ts";
import { liveRunner } from "../../store/runner-lock.ts";
import { requireOutsideSandbox, writingTo } from "../../system/sandbox.ts";
import { defineCommand, type Flags } from "../command.ts";
import type { Session } from "../session.ts";
import { warn } from "../terminal.ts";

const PRINT_FLAG = { print: { help: "print what would be written, and change nothing" } } as const satisfies Flags;
const API_KEYS = ["CODEX_API_KEY", "OPENAI_API_KEY"];
const STOPS_RUNS =
  "Stopping the service interrupts its runs in flight. To let them finish, first run: codex-loop daemon stop --drain";

/** A root that is named by flag or variable gets a service of its own, beside the usual one. */
export function serviceName({ config, store }: Session): string {
  if (store.root === config.usualStateRoot()) return "codex-loop";
  return `codex-loop-${createHash("sha256").update(store.root).digest("hex").slice(0, 8)}`;
}

/** Only paths and proxies without a login are captured, so that no secret is written down. */
function serviceCommand(session: Session, verb: "daemon" | "run-due", ...flags: string[]): ServiceCommand {
  const directories = (process.env.PATH ?? "").split(delimiter).filter((directory) => isAbsolute(directory));
  // Codex from npm is a Node script.
  const PATH = [...new Set([...directories, dirname(nodeBinary())])].join(delimiter);
  const plan = {
    argv: [nodeBinary(), ...runnerCommand(session.scope, verb), ...flags],
    environment: { PATH, ...pathVariables(), ...networkVariables(cleanEnvironment()).plain },
  };
  requireWritable(plan);
  return plan;
}

function printFiles(session: Session, files: ServiceFile[]): void {
  session.show(
    () => ({ files }),
    () => files.map(({ path, text }) => printable(files.length > 1 ? `# ${path}\n${text}` : text.trimEnd())),
  );
}

async function install(session: Session, manager: ServiceManager, files: ServiceFile[], notes: string[]) {
  requireOutsideSandbox("install a service");
  const earlier = manager.paths.filter((path) => readManaged(path) !== undefined);
  const isSame = earlier.length === files.length && files.every(({ path, text }) => readManaged(path) === text);
  const runner = liveRunner(session.store.root);
  if (earlier.length > 0 && !isSame) {
    if (runner && session.store.read().tasks.some((task) => task.status.run)) {
      throw new Refusal(
        `Replacing the service would interrupt a run in flight, so nothing was changed. First run: ${session.command("daemon stop --drain")}`,
      );
    }
    await stop(manager, earlier);
  }
  const holder = isSame ? undefined : liveRunner(session.store.root);
  const paths = files.map(({ path }) => path);
  writingTo(dirname(paths[0]!), () => {
    for (const { path, text } of files) writeManaged(path, text);
    for (const path of earlier) if (!paths.includes(path)) rmSync(path);
  });
  await manager.start(files).catch((error: unknown) => {
    throw new Refusal(
      `Wrote ${paths.join(" and ")}, but the service was not started: ${errorMessage(error)}. Run this again from a login session that has the service manager, or start a daemon without a service: ${session.command("daemon --detach")}`,
    );
  });

  session.show(
    () => ({ status: "installed", paths, stateRoot: session.store.root }),
    () =>
      [
        ...paths.map((path) => `wrote ${path}`),
        `The service is enabled and serves ${session.store.root}. Check it with: ${session.command("status")}`,
        ...notes,
      ].map(printable),
  );
  if (holder?.role === "daemon") {
    warn(
      `a daemon (pid ${holder.pid}) is already running the tasks. The service takes over after: ${session.command("daemon stop --drain")}`,
    );
  }
  session.warnIfNoCodex();
}

/** The files can be replaced or removed even when the service manager does not answer, so a failure only warns. */
function stop(manager: ServiceManager, paths: string[]): Promise<void> {
  return manager.stop(paths).catch((error: unknown) => warn(`the old service may still run: ${errorMessage(error)}`));
}

async function uninstall(session: Session, manager: ServiceManager): Promise<void> {
  requireOutsideSandbox("remove a service");
  const removed = manager.paths.filter(isManaged);
  if (removed.length > 0) {
    await stop(manager, removed);
    for (const path of removed) writingTo(path, () => rmSync(path));
    await manager.forget?.().catch((error: unknown) => warn(errorMessage(error)));
  }
  session.show(
    () => ({ status: removed.length > 0 ? "uninstalled" : "not-installed", removed }),
    () =>
      removed.length > 0
        ? removed.map((path) => `removed ${printable(path)}`)
        : [`codex-loop has installed no service at ${printable(manager.paths[0]!)}.`],
  );
}

function warnOfVariables({ config }: Session, fixes: { keys: string; proxies: string }): void {
  const referenced = config.references.map(({ variable }) => variable);
  const names = new Set([...referenced, ...API_KEYS.filter((name) => process.env[name])]);
  if (names.size > 0) warn(`the service does not get ${[...names].join(", ")} from this shell. ${fixes.keys}`);
  const { secret } = networkVariables(cleanEnvironment());
  if (secret.length > 0)
    warn(`the service does not get ${secret.join(", ")}, because a proxy's login is a secret. ${fixes.proxies}`);
}

export const systemdInstall = defineCommand({
  about:
    "systemd install writes a user unit with this shell's PATH and proxy settings, and then enables and starts it. No secret goes into the unit.",
  flags: {
    interval: { value: "D", help: "install a timer that calls run-due this often, instead of a daemon" },
    ...PRINT_FLAG,
  },
  examples: ["systemd install", "systemd install --interval 5m", "systemd install --print"],
  async run({ flags, session }) {
    const name = serviceName(session);
    const intervalMs = ifGiven(flags.interval, (text) => parseDuration(text, "--interval"));
    const plan =
      intervalMs === undefined
        ? serviceCommand(session, "daemon", "--after-run-due")
        : serviceCommand(session, "run-due");
    const files = systemdUnits(name, plan, intervalMs);
    const notes = [
      `Its log: journalctl --user --unit ${name}`,
      "To keep it going while you are logged out: loginctl enable-linger",
    ];
    if (flags.print) printFiles(session, files);
    else await install(session, systemd(name), files, notes);
    const fix = `Put NAME=value lines in ~/${ENVIRONMENT_FILE} (mode 600) and restart the service.`;
    warnOfVariables(session, { keys: fix, proxies: fix });
  },
});

export const launchdInstall = defineCommand({
  about:
    "launchd install writes a launch agent with this shell's PATH and proxy settings, and then loads it. No secret goes into the file.",
  flags: PRINT_FLAG,
  examples: ["launchd install", "launchd install --print"],
  async run({ flags, session }) {
    const name = serviceName(session);
    const logPath = join(session.store.root, LAYOUT.daemonLog);
    const files = [launchAgent(name, serviceCommand(session, "daemon", "--after-run-due", "--log-file", logPath))];
    const notes = [
      `Its log: ${logPath}. If it does not start, see ${errorLogPath(name)}`,
      `macOS may deny it ~/Documents, ~/Desktop and ~/Downloads. Keep projects elsewhere, or give Full Disk Access to ${nodeBinary()} in System Settings.`,
    ];
    if (flags.print) printFiles(session, files);
    else await install(session, launchd(name), files, notes);
    const dotenv = `NAME=value lines in ${join(codexHome(), ".env")} (mode 600)`;
    warnOfVariables(session, {
      // Codex ignores names in that file that start with CODEX_.
      keys: `Use codex login for OpenAI's key, and ${dotenv} for another provider's. Put the values of env: references in the config file itself.`,
      proxies: `Codex takes it from ${dotenv}, and gates from a task's --dotenv file.`,
    });
  },
});

export const systemdUninstall = defineCommand({
  about: STOPS_RUNS,
  flags: {},
  examples: ["systemd uninstall"],
  run: ({ session }) => uninstall(session, systemd(serviceName(session))),
});

export const launchdUninstall = defineCommand({
  about: STOPS_RUNS,
  flags: {},
  examples: ["launchd uninstall"],
  run: ({ session }) => uninstall(session, launchd(serviceName(session))),
});
