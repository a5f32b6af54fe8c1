import { join } from "node:path";
import { Refusal } from "../base/errors.ts";
import { homeDirectory } from "../system/paths.ts";
import { elapsed, sleep } from "../system/time.ts";
import { MARK } from "./managed-file.ts";
import { control, type ServiceCommand, type ServiceFile, type ServiceManager } from "./service.ts";

/** launchd kills a job that has not stopped after 20 seconds. */
const UNLOAD_PATIENCE_MS = 30_000;

const agentPath = (label: string) => join(homeDirectory(), "Library/LaunchAgents", `${label}.plist`);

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
      // Without -k, kickstart leaves a running job alone.
      if (await isLoaded()) await control("launchctl", "kickstart", target);
      else await control("launchctl", "bootstrap", domain, agentPath(label));
    },
    async stop() {
      if (!(await isLoaded())) return;
      await control("launchctl", "bootout", target);
      // bootout can return before the job is gone.
      for (const giveUpAt = elapsed() + UNLOAD_PATIENCE_MS; await isLoaded(); await sleep(100)) {
        if (elapsed() > giveUpAt) throw new Refusal(`launchd has not unloaded ${target}`);
      }
    },
  };
}

type Value = string | boolean | string[] | { [key: string]: Value };

function xml(value: Value): string[] {
  const nested = (tag: string, lines: string[]) => [`<${tag}>`, ...lines.map((line) => `  ${line}`), `</${tag}>`];
  if (typeof value === "boolean") return [`<${value}/>`];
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
