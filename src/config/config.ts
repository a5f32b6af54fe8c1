import { dirname, join } from "node:path";
import { Refusal } from "../base/errors.ts";
import { absolutePath, findUpwards, xdgDirectory } from "../system/paths.ts";
import { type ConfigFile, configVersion, readConfigFile, referencedVariable } from "./file.ts";
import { type KeyName, keyOf, type Setting } from "./keys.ts";

const PROJECT_FILE = ".codex/loop/config.json";
/** Anything shorter is an ordinary word, which other variables and messages may well contain. */
const SHORTEST_SECRET = 12;
const NEEDED_TO_RUN: KeyName[] = [
  "scheduler.concurrency",
  "scheduler.timeout",
  "limits.daily_tokens",
  "limits.reserve_percent",
];

/** The user's own file: the one that `--config` or CODEX_LOOP_CONFIG names, else the XDG one. */
export function userConfigPath(flag: string | undefined): { path: string; named: boolean } {
  const named = flag ?? (process.env.CODEX_LOOP_CONFIG || undefined);
  if (named !== undefined) return { path: absolutePath(named), named: true };
  return { path: usualConfigPath(), named: false };
}

function usualConfigPath(): string {
  return join(xdgDirectory("XDG_CONFIG_HOME", ".config"), "codex-loop/config.json");
}

export class Config {
  readonly user: ConfigFile;
  readonly project: ConfigFile | undefined;

  constructor(user: ConfigFile, project?: ConfigFile) {
    this.user = user;
    this.project = project;
  }

  /** With `projectDirectory`, a project's file there or above lies over the user's. A named file stands alone. */
  static load(flag: string | undefined, projectDirectory?: string): Config {
    const { path, named } = userConfigPath(flag);
    const user =
      named || configVersion(path) !== undefined ? readConfigFile(path, "user") : { path, values: new Map() };
    const projectPath =
      named || projectDirectory === undefined ? undefined : findUpwards(projectDirectory, PROJECT_FILE);
    return new Config(user, projectPath === undefined ? undefined : readConfigFile(projectPath, "project"));
  }

  /** Each variable that the user's file refers to, and its key. */
  get references(): { key: KeyName; variable: string }[] {
    const variablesIn = (value: unknown) => [value].flat().flatMap((word) => referencedVariable(word) ?? []);
    return [...this.user.values].flatMap(([key, value]) => variablesIn(value).map((variable) => ({ key, variable })));
  }

  /** For a command that only reports. The limit may name a variable that is set only where the runner is started. */
  getIfSet<Name extends KeyName>(name: Name): Setting<Name> | undefined {
    return this.references.some(({ key, variable }) => key === name && !process.env[variable])
      ? undefined
      : this.get(name);
  }

  /** Refuses a config under which no run could start or be settled. */
  requireRunnable(): this {
    for (const key of NEEDED_TO_RUN) this.get(key);
    return this;
  }

  /** The file that sets the key, if one does. */
  source(name: KeyName): ConfigFile | undefined {
    return [this.project, this.user].find((file) => file?.values.has(name));
  }

  get<Name extends KeyName>(name: Name): Setting<Name> {
    const key = keyOf(name);
    const file = this.source(name);
    const written = file ? file.values.get(name) : key.fallback;
    if (written === undefined) return undefined as Setting<Name>;
    const label = `${name} in ${file?.path}`;
    const variable = referencedVariable(written);
    if (variable === undefined) {
      const resolve = (word: unknown) => readVariable(referencedVariable(word), label) ?? word;
      return key.read(Array.isArray(written) ? written.map(resolve) : written, label) as Setting<Name>;
    }
    const value = key.fromText(readVariable(variable, label)!);
    try {
      return key.read(value, label) as Setting<Name>;
    } catch {
      throw new Refusal(`${label} refers to the environment variable ${variable}, which must hold ${key.expected}.`);
    }
  }

  /** The value, only if the project's file sets it. A task stores such values, since a runner never reads a project's file. */
  fromProject<Name extends KeyName>(name: Name): Setting<Name> | undefined {
    return this.project?.values.has(name) ? this.get(name) : undefined;
  }

  /** A relative path in a config file is relative to that file, never to the working directory. */
  pathFrom(value: string): string {
    return absolutePath(value, dirname(this.user.path));
  }

  stateRoot(flag: string | undefined): string {
    const chosen = flag ?? (process.env.CODEX_LOOP_STATE_ROOT || undefined);
    return chosen === undefined ? this.usualStateRoot() : absolutePath(chosen);
  }

  /** The root that no flag or variable has overridden. */
  usualStateRoot(): string {
    const configured = this.get("state_root");
    if (configured !== undefined) return this.pathFrom(configured);
    return join(xdgDirectory("XDG_STATE_HOME", ".local/state"), "codex-loop");
  }

  /** Whether a command that is given no flag and no variable is sure to use this root. */
  isFoundUnaided(root: string): boolean {
    const setting = this.user.values.get("state_root");
    const isPlain =
      setting === undefined || (this.user.path === usualConfigPath() && referencedVariable(setting) === undefined);
    return isPlain && root === this.usualStateRoot();
  }

  codexBinary(flag: string | undefined): string {
    if (flag === undefined) return this.programFrom(this.get("codex.binary"));
    return flag.includes("/") ? absolutePath(flag) : flag;
  }

  /** A bare name is left for PATH to find. */
  programFrom(configured: string): string {
    return configured.includes("/") ? this.pathFrom(configured) : configured;
  }

  /** Values that must reach no run, log or message: the bot token, and what may be secret in the notification command. */
  secrets(): string[] {
    const resolved = (value: unknown) => {
      const variable = referencedVariable(value);
      return (variable === undefined ? String(value) : (process.env[variable] ?? "")).trim();
    };
    const token = resolved(this.user.values.get("telegram.bot_token") ?? "");
    const command = this.user.values.get("notifications.command") ?? [];
    // A webhook's URL is its password.
    const words = (Array.isArray(command) ? command.slice(1) : [command])
      .filter((word) => referencedVariable(word) !== undefined || /^https?:\/\/[^/]+\/./.test(String(word)))
      .map(resolved);
    // A URL spells the token's colon in more than one way. A path is no secret, and PATH may well contain it.
    const parts = [token.split(":")[1] ?? "", ...words];
    return [token, ...parts.filter((part) => part.length >= SHORTEST_SECRET && !part.startsWith("/"))].filter(Boolean);
  }
}

function readVariable(variable: string | undefined, label: string): string | undefined {
  if (variable === undefined) return undefined;
  const text = process.env[variable]?.trim();
  if (text) return text;
  throw new Refusal(`${label} refers to the environment variable ${variable}, which is not set. Export it.`);
}
