import type { Config } from "../config/config.ts";
import type { Store } from "../store/store.ts";
import type { Hold } from "../task/hold.ts";

/** `fail`: it would stop a task from running. `warn`: it may, or it is unsafe. */
export interface Diagnosis {
  check: string;
  level: "ok" | "warn" | "fail";
  message: string;
  fix?: string;
  /** What `fix` leads up to, ready to be typed. */
  command?: string;
}

export const ok = (check: string, message: string): Diagnosis => ({ check, level: "ok", message });

const problem =
  (level: Diagnosis["level"]) =>
  (check: string, message: string, fix: string, command?: string): Diagnosis => ({
    check,
    level,
    message,
    fix,
    command,
  });

export const warning = problem("warn");
export const failure = problem("fail");

/** What is examined. `command` gives a command as the user must type it. */
export interface Subject {
  store: Store;
  config: Config;
  readonly projectConfig: Config;
  readonly hold: Hold | undefined;
  command(words: string): string;
}

/** The command that gives the daemon this shell's environment, without interrupting a run. */
export function restartCommand(subject: Pick<Subject, "command">): string {
  return `${subject.command("daemon stop --drain")} && ${subject.command("daemon --detach")}`;
}
