import { dirname, join } from "node:path";
import { Refusal } from "../base/errors.ts";
import { SECOND } from "../schedule/duration.ts";
import { makeDirectory } from "../system/files.ts";
import { homeDirectory } from "../system/paths.ts";
import { elapsed, sleep } from "../system/time.ts";
import { MARK } from "./managed-file.ts";
import { control, type ServiceCommand, type ServiceFile, type ServiceManager } from "./service.ts";

/** How long the daemon has to end its runs and record them, before launchd kills it. */
const EXIT_SECONDS = 30;
const UNLOAD_PATIENCE_MS = (EXIT_SECONDS + 10) * SECOND;

const agentPath = (label: string) => join(homeDirectory(), "Library/LaunchAgents", `${label}.plist`);
/**
 * The log is not in the state root. launchd starts no service whose log it cannot open, as on an external disk or in
 * ~/Documents.
 */
export const errorLogPath = (label: string) => join(homeDirectory(), "Library/Logs", `${label}.log`);

export function launchd(label: string): ServiceManager {
  const domain = `gui/${process.getuid?.()}`;
  const target = `${domain}/${label}`;
  const isLoaded = () =>
    control("launchctl", "print", target).then(
      () => true,
      () => false,
    );
  return {
    paths: [agentPath(label)],
    async start() {
      makeDirectory(dirname(errorLogPath(label)));
      // Without -k, kickstart leaves a running service alone.
      if (await isLoaded()) await control("launchctl", "kickstart", target);
      else await control("launchctl", "bootstrap", domain, agentPath(label));
    },
    async stop() {
      if (!(await isLoaded())) return;
      await control("launchctl", "bootout", target);
      // bootout can return before the service is gone.
      for (const giveUpAt = elapsed() + UNLOAD_PATIENCE_MS; await isLoaded(); await sleep(100)) {
        if (elapsed() > giveUpAt) throw new Refusal(`launchd has not unloaded ${target}`);
      }
    },
  };
}

type Value = string | number | boolean | string[] | { [key: string]: Value };

function xml(value: Value): string[] {
  const nested = (tag: string, lines: string[]) => [`<${tag}>`, ...lines.map((line) => `  ${line}`), `</${tag}>`];
  if (typeof value === "boolean") return [`<${value}/>`];
  if (typeof value === "number") return [`<integer>${value}</integer>`];
  if (typeof value === "string") {
    return [`<string>${value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;")}</string>`];
  }
  if (Array.isArray(value)) return nested("array", value.flatMap(xml));
  return nested(
    "dict",
    Object.entries(value).flatMap(([key, inner]) => [`<key>${key}</key>`, ...xml(inner)]),
  );
}

export function launchAgent(label: string, { argv, environment }: ServiceCommand): ServiceFile {
  const agent = {
    Label: label,
    ProgramArguments: argv,
    EnvironmentVariables: environment,
    RunAtLoad: true,
    // Restarted after a crash, but not after `daemon stop`.
    KeepAlive: { SuccessfulExit: false },
    // Runs in flight outlive a crash of the daemon, and the next one adopts them.
    AbandonProcessGroup: true,
    // Under any other type, launchd throttles the CPU and disk of the daemon and of every run.
    ProcessType: "Interactive",
    ExitTimeOut: EXIT_SECONDS,
    StandardErrorPath: errorLogPath(label),
  };
  const lines = [
    `<?xml version="1.0" encoding="UTF-8"?>`,
    `<!-- ${MARK} -->`,
    `<plist version="1.0">`,
    ...xml(agent),
    "</plist>",
  ];
  return { path: agentPath(label), text: `${lines.join("\n")}\n` };
}
