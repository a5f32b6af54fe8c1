import { existsSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { errorMessage, Refusal } from "../../base/errors.ts";
import { redact } from "../../base/redact.ts";
import { isString } from "../../base/shape.ts";
import { oneLine, printable } from "../../base/text.ts";
import { requireModelName } from "../../base/values.ts";
import { Config, userConfigPath } from "../../config/config.ts";
import { checkValue, parseKeyName, readEntries, referencedVariable } from "../../config/file.ts";
import { KEY_NAMES, type KeyName, keyOf } from "../../config/keys.ts";
import { restartCommand } from "../../doctor/diagnosis.ts";
import { variablesLackedBy } from "../../runner/overview.ts";
import { runnerHolder } from "../../store/runner-lock.ts";
import { makeDirectory, replaceDurably } from "../../system/files.ts";
import { absolutePath } from "../../system/paths.ts";
import { writingTo } from "../../system/sandbox.ts";
import { defineCommand } from "../command.ts";
import type { Session } from "../session.ts";
import { warn } from "../terminal.ts";
import { grid } from "../views/grid.ts";

const MASK = "********";

function writeConfig(path: string, values: Iterable<[KeyName, unknown]>): void {
  const file: Record<string, unknown> = {};
  for (const [name, value] of values) {
    const [section = "", key] = name.split(".");
    file[section] = key === undefined ? value : { ...(file[section] as object | undefined), [key]: value };
  }
  // People keep their config as a link into a repository of dotfiles.
  const real = existsSync(path) ? realpathSync(path) : path;
  writingTo(path, () => {
    makeDirectory(dirname(path));
    replaceDurably(real, `${real}.${process.pid}`, `${JSON.stringify(file, null, 2)}\n`);
  });
}

export const init = defineCommand({
  about: "The file lists every key, and null stands for a key's default. codex-loop also works with no config file.",
  schedules: true,
  flags: { force: { help: "replace a file that exists" } },
  examples: ["config init"],
  run({ flags, session }) {
    const { path } = userConfigPath(session.flags.config);
    if (existsSync(path) && !flags.force)
      throw new Refusal(`${path} already exists. Change it with "config set", or replace it with --force.`);
    writeConfig(
      path,
      KEY_NAMES.map((name) => [name, keyOf(name).fallback ?? null]),
    );
    session.show(
      () => ({ path }),
      () => [`wrote ${printable(path)}`],
    );
  },
});

export const set = defineCommand({
  usage: "KEY VALUE",
  about:
    "config set writes your own config file, never a project's. The value null restores the default. config show lists the keys.",
  schedules: true,
  words: [2, 2],
  flags: {},
  examples: [
    "config set scheduler.timezone Europe/Paris",
    "config set telegram.bot_token env:TG_BOT_TOKEN",
    `config set notifications.command '["curl", "-fsS", "--json", "@-", "env:SLACK_WEBHOOK"]'`,
  ],
  run({ words: [typed = "", text = ""], session }) {
    const { path } = userConfigPath(session.flags.config);
    const name = parseKeyName(typed, "");
    const value = readTyped(name, text.trim());
    // The other values stay unchecked, so that this can repair a file one key at a time.
    const entries = existsSync(path) ? readEntries(path) : new Map<KeyName, unknown>();
    writeConfig(path, entries.set(name, value));
    const shown = masked(name, value);
    session.show(
      () => ({ path, key: name, value: shown }),
      () => [printable(`set ${name} = ${JSON.stringify(shown)} in ${path}`)],
    );
    // A file with another wrong value leads to no state root, and `doctor` says why.
    problemIn(() => warnIfDaemonLacks(session, new Config({ path, values: new Map([[name, value]]) })));
  },
});

function warnIfDaemonLacks(session: Session, justSet: Config): void {
  if (justSet.references.length === 0) return;
  const restart = restartCommand(session);
  for (const lack of variablesLackedBy(runnerHolder(session.store.root), justSet))
    warn(`${lack}. Give it to the service, or restart the daemon from a shell that exports it: ${restart}`);
}

function readTyped(name: KeyName, text: string): unknown {
  if (text === "null") return null;
  const isReference = referencedVariable(text) !== undefined;
  const value = isReference ? text : keyOf(name).fromText(text);
  checkValue(name, value, "user", name);
  if (isReference) return value;
  if (name === "codex.default_model") return requireModelName(redact(text));
  // A path on the command line is relative to the working directory, and one in the file to the file.
  const anchored = (path: string) => (path.startsWith("~/") ? path : absolutePath(path));
  const program = (word: string) => (word.includes("/") ? anchored(word) : word);
  if (name === "state_root") return anchored(text);
  if (name === "codex.binary") return program(text);
  return Array.isArray(value) ? value.with(0, program(value[0])) : value;
}

export const show = defineCommand({
  about: "Secrets are masked.",
  flags: {},
  examples: ["config show"],
  run({ session }) {
    const config = session.projectConfig;
    const settings = KEY_NAMES.map((name) => [name, describe(config, name)] as const);
    // An unset variable in `state_root` is shown beside that key, and must not hide the table.
    const stateRoot = problemIn(() => session.store) === undefined ? session.store.root : null;
    const origins = new Map([
      [config.user.path, "your file"],
      [config.project?.path, "project"],
    ]);
    const text = (value: unknown) => oneLine(typeof value === "string" ? value : JSON.stringify(value));
    session.show(
      () => ({
        userFile: config.user.path,
        projectFile: config.project?.path ?? null,
        stateRoot,
        settings: Object.fromEntries(settings),
      }),
      () => [
        ...grid(
          ["KEY", "VALUE", "FROM"],
          settings.map(([name, { value, source, problem }]) => ({
            cells: [name, value === null ? "-" : text(value), origins.get(source) ?? source],
            note: problem && oneLine(problem),
          })),
        ),
        "",
        printable(`Your file:  ${config.user.path}${existsSync(config.user.path) ? "" : " (not there)"}`),
        ...(config.project ? [printable(`Project:    ${config.project.path}`)] : []),
        printable(`State root: ${stateRoot ?? "unknown"}`),
      ],
    );
  },
});

/** A reference is shown as written, never resolved. Any argument of the notification command may be a credential. */
function masked(name: KeyName, value: unknown): unknown {
  const hidden = (word: unknown) => (word === null || referencedVariable(word) !== undefined ? word : MASK);
  if (Array.isArray(value)) return [value[0], ...value.slice(1).map(hidden)];
  if (name === "telegram.bot_token") return hidden(value);
  return isString(value) ? redact(value) : value;
}

function describe(config: Config, name: KeyName): { value: unknown; source: string; problem?: string } {
  const file = config.source(name);
  return {
    value: masked(name, file?.values.get(name) ?? keyOf(name).fallback ?? null),
    source: file?.path ?? "default",
    problem: problemIn(() => config.get(name)),
  };
}

function problemIn(read: () => unknown): string | undefined {
  try {
    read();
    return undefined;
  } catch (error) {
    return errorMessage(error);
  }
}
