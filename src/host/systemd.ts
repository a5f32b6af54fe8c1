import { basename, join } from "node:path";
import { SECOND } from "../schedule/duration.ts";
import { xdgDirectory } from "../system/paths.ts";
import { MARK } from "./managed-file.ts";
import { control, type ServiceCommand, type ServiceFile, type ServiceManager } from "./service.ts";

/** This path is under the home directory. The user writes the file, and it is how secrets reach the service. */
export const ENVIRONMENT_FILE = ".config/codex-loop/service.env";

const unitPath = (name: string, type: string) =>
  join(xdgDirectory("XDG_CONFIG_HOME", ".config"), "systemd/user", `${name}.${type}`);
const systemctl = (...args: string[]) => control("systemctl", "--user", ...args);

export function systemd(name: string): ServiceManager {
  return {
    paths: [unitPath(name, "service"), unitPath(name, "timer")],
    async start(files) {
      await systemctl("daemon-reload");
      await systemctl("enable", "--now", basename(files.at(-1)!.path));
    },
    stop: (paths) => systemctl("disable", "--now", ...paths.map((path) => basename(path)).toReversed()),
    forget: () => systemctl("daemon-reload"),
  };
}

function word(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replaceAll("%", "%%")}"`;
}

function commandLine(argv: readonly string[]): string {
  // systemd takes no quote or backslash in a program's path, however it is escaped.
  const words = /["'\\$]/.test(argv[0]!) ? ["/usr/bin/env", ...argv] : argv;
  return words.map((text) => word(text).replaceAll("$", () => "$$")).join(" ");
}

function unit(path: string, ...sections: string[][]): ServiceFile {
  return { path, text: `${[[`# ${MARK}`], ...sections].map((lines) => lines.join("\n")).join("\n\n")}\n` };
}

/** The unit to enable comes last. With `intervalMs` it is a timer, which starts the service for one pass. */
export function systemdUnits(name: string, { argv, environment }: ServiceCommand, intervalMs?: number): ServiceFile[] {
  const service = (settings: string[], ...more: string[][]) =>
    unit(
      unitPath(name, "service"),
      ["[Unit]", "Description=codex-loop runner", "StartLimitIntervalSec=0"],
      [
        "[Service]",
        `ExecStart=${commandLine(argv)}`,
        ...Object.entries(environment).map(([key, value]) => `Environment=${word(`${key}=${value}`)}`),
        `EnvironmentFile=-%h/${ENVIRONMENT_FILE}`,
        ...settings,
        "# Runs in flight outlive a crash of the runner, and the next one adopts them.",
        "KillMode=process",
        "OOMPolicy=continue",
      ],
      ...more,
    );
  if (intervalMs === undefined) {
    return [service(["Type=exec", "Restart=on-failure", "RestartSec=5"], ["[Install]", "WantedBy=default.target"])];
  }
  const timer = unit(
    unitPath(name, "timer"),
    ["[Unit]", "Description=codex-loop pass over the due tasks"],
    ["[Timer]", "OnActiveSec=1", `OnUnitInactiveSec=${intervalMs / SECOND}`, "AccuracySec=1"],
    ["[Install]", "WantedBy=timers.target"],
  );
  return [service(["Type=oneshot"]), timer];
}
