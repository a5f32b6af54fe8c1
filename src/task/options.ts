// Every option of a task. Its flag, help, stored check, JSON and line in `show` all come from its row here.
import { UsageError } from "../base/errors.ts";
import {
  type Check,
  type Checked,
  isBoolean,
  isInstant,
  isNumber,
  isPeriod,
  isString,
  listOf,
  nullable,
  oneOf,
  optional,
  shape,
} from "../base/shape.ts";
import { quoted } from "../base/text.ts";
import { parseCount, parseWhole, requireModelName } from "../base/values.ts";
import { formatDuration, parseDuration, parseTimeout, readDuration } from "../schedule/duration.ts";
import { parseInstant, toIso } from "../schedule/instant.ts";
import { readMoment } from "../schedule/when.ts";
import { isNone } from "./auto.ts";
import { parseGlobs } from "./protect.ts";

/** What reading a value needs from the machine on which it is typed. */
export interface Surroundings {
  now: number;
  zone: () => string;
  shellCommand: (text: string, flag: string) => string;
  threadId: (text: string, flag: string) => string;
  endpoint: (text?: string) => string;
  path: (text: string) => string;
}

/** What an option needs of its task. `apply-spec.ts` has the test and the refusal for each. */
export type Need =
  | "spawn"
  | "process"
  | "thread"
  | "repeats"
  | "goes-on"
  | "starts-once"
  | "own-copy"
  | "undoes-edits"
  | "one-metric"
  | "several-runs"
  | "no-wake"
  | "queue"
  | "schedule"
  | "server"
  | "worktree"
  | "checkout"
  | "on-change"
  | "parent";

export interface Option<T = unknown> {
  flag: string;
  /** The placeholder for its value. An option without one is a switch. */
  value?: string;
  help: string;
  isShellCommand?: boolean;
  /** The flag can be given more than once, and `read` gets its values as lines. */
  repeats?: true;
  /** Undefined stands for the default. */
  read: (text: string, flag: string, surroundings: Surroundings) => T | undefined;
  stored: Check<T>;
  needs?: Need[];
  /** The value as it would be typed, where that is not the value itself. */
  show?(value: T): string;
  /** Its fields in a task's JSON, where they are not its own name and value. */
  json?(value: T): object;
}

/** `afterMs` is set when the expiry was given as a duration. */
const isExpiry = shape({ at: isInstant, afterMs: optional(isNumber) });
type Expiry = Checked<typeof isExpiry>;

const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra", "persistent"] as const;

const toggle = { read: () => true, stored: isBoolean };
const count = { value: "N", read: (text: string, flag: string) => parseWhole(text, flag), stored: isNumber };
const command = {
  value: "CMD",
  isShellCommand: true,
  read: (text: string, flag: string, { shellCommand }: Surroundings) => shellCommand(text, flag),
  stored: isString,
};

/** `none` turns off the project's own command. */
const commandOrNone = {
  ...command,
  value: "CMD|auto|none",
  read: (text: string, flag: string, around: Surroundings) =>
    isNone(text) ? undefined : command.read(text, flag, around),
};

const metric = { ...command, needs: ["spawn", "starts-once", "own-copy", "one-metric"] satisfies Need[] };

function row<T>(flag: string, help: string, option: Omit<Option<T>, "flag" | "help">): Option<T> {
  return { flag, help, ...option };
}

export const OPTIONS = {
  to: row("to", "send the prompt to this open Codex thread instead of starting Codex", {
    value: "THREAD|self",
    read: (text, flag, { threadId }) => threadId(text, flag),
    stored: isString,
    needs: ["schedule"],
  }),
  allowActive: row(
    "allow-active",
    "deliver the message during the thread's running turn, instead of waiting for that turn to end",
    {
      ...toggle,
      needs: ["thread"],
    },
  ),
  endpoint: row("endpoint", "Codex's app-server: unix://, unix://PATH or ws://HOST:PORT (default unix://)", {
    value: "URL",
    read: (text, _, { endpoint }) => endpoint(text),
    stored: isString,
    needs: ["server"],
  }),
  model: row("model", "the model (default: Codex's own)", {
    value: "NAME",
    read: (text) => requireModelName(text.trim()),
    stored: isString,
    needs: ["spawn"],
  }),
  effort: row("effort", `reasoning effort: ${EFFORTS.join(", ")} (default: Codex's own)`, {
    value: "LEVEL",
    read: parseEffort,
    stored: oneOf(...EFFORTS),
    needs: ["spawn"],
  }),
  bare: row(
    "bare",
    "send the prompt without codex-loop's own note, and ignore LOOP: blocked and LOOP: quiet in replies",
    {
      ...toggle,
      needs: ["spawn"],
    },
  ),
  inPlace: row("in-place", "let Codex edit your checkout, which it otherwise only reads", {
    ...toggle,
    needs: ["spawn", "checkout"],
  }),
  dotenv: row("dotenv", "a file of environment variables for Codex and the task's commands, read at each run", {
    value: "FILE",
    read: (text, _, { path }) => path(text),
    stored: isString,
    needs: ["process"],
  }),
  readOnly: row("read-only", "let Codex write nothing, and use neither the network nor connectors", {
    ...toggle,
    needs: ["spawn"],
  }),
  timeoutMs: row("timeout", "end a run and all of its processes after this long (default 1h)", {
    value: "D|none",
    read: parseTimeout,
    stored: nullable(isPeriod),
    needs: ["process"],
    show: (ms) => (ms === null ? "none" : formatDuration(ms)),
  }),
  session: row(
    "session",
    "fresh starts a new Codex thread for each run, and resume continues one thread (default fresh)",
    {
      value: "fresh|resume",
      read: parseSession,
      stored: oneOf("resume"),
      needs: ["spawn"],
    },
  ),
  worktree: row(
    "worktree",
    "let Codex edit its own copy, for you to review (default for do, queue items and --until)",
    {
      ...toggle,
      needs: ["spawn"],
    },
  ),
  setup: row("setup", "a command that prepares a new worktree, outside the sandbox; auto is the project's own", {
    ...commandOrNone,
    needs: ["spawn", "worktree"],
  }),
  base: row("base", "the branch that the worktree starts from and keeps up with (default: the one checked out now)", {
    value: "REF",
    read: parseRevision,
    stored: isString,
    needs: ["spawn", "worktree"],
  }),
  thenRun: row("then", "a command to run outside the sandbox after each successful run that has something to report", {
    ...command,
    needs: ["spawn"],
    // oxlint-disable-next-line unicorn/no-thenable -- a JSON field is named for its flag
    json: (then) => ({ then }),
  }),
  memory: row("memory", "add earlier results and your replies to the prompt (default for start)", {
    ...toggle,
    needs: ["spawn"],
  }),
  reportTo: row("report-to", "also send each result to this open Codex thread, unless the run has nothing to report", {
    value: "THREAD|self",
    read: (text, flag, { threadId }) => threadId(text, flag),
    stored: isString,
    needs: ["spawn"],
  }),
  afterTask: row("after-task", "run after each successful run of that task that has something to report", {
    value: "ID",
    read: (text) => text.trim(),
    stored: isString,
    needs: ["parent"],
  }),
  chatId: row("chat-id", "the Telegram chat that gets this task's notifications", {
    value: "ID",
    read: (text) => text.trim(),
    stored: isString,
  }),
  skipIfLateMs: row("skip-if-late", "skip a scheduled run that would start more than this late", {
    value: "D",
    read: parseDuration,
    stored: isPeriod,
    needs: ["schedule"],
    show: formatDuration,
  }),
  if: row("if", "a gate, run outside the sandbox: call the model only when CMD exits 0", command),
  onChange: row("on-change", "a gate, run outside the sandbox: call the model only when CMD's stdout has changed", {
    ...command,
    needs: ["repeats"],
  }),
  onlyNew: row("only-new", "with --on-change, call the model only for new lines, and not for lines that are gone", {
    ...toggle,
    needs: ["on-change"],
  }),
  verify: row(
    "verify",
    "a check, run in the sandbox after Codex: the run fails unless CMD passes; auto is the project's own",
    {
      ...commandOrNone,
      needs: ["spawn"],
    },
  ),
  until: row("until", "a check, run in the sandbox after Codex: the task goes on until CMD passes", {
    ...command,
    needs: ["spawn", "goes-on"],
  }),
  repeat: row("repeat", "work run after run until Codex says that it is done, and keep each run that helps", {
    ...toggle,
    needs: ["spawn", "starts-once"],
  }),
  plan: row("plan", "work through a Markdown checklist in order, one item in each run", {
    value: "FILE",
    read: (text, _, { path }) => path(text),
    stored: isString,
    needs: ["spawn", "starts-once", "own-copy"],
  }),
  lower: row("lower", "keep a run only if the last number that CMD prints goes down", metric),
  higher: row("higher", "keep a run only if the last number that CMD prints goes up", metric),
  protect: row(
    "protect",
    "undo Codex's edits to these paths before any check; none also unprotects the script of --lower or --higher",
    {
      value: "GLOB|none",
      repeats: true,
      read: parseGlobs,
      stored: listOf(isString),
      needs: ["spawn", "undoes-edits"],
      show: (globs) => globs.join("\n"),
    },
  ),
  adaptive: row(
    "adaptive",
    "let Codex end or pace the task with a last line of LOOP: done, LOOP: quiet or LOOP: next 20m",
    {
      ...toggle,
      needs: ["spawn", "repeats"],
    },
  ),
  maxRuns: row("max-runs", "end the task after this many runs", { ...count, needs: ["goes-on"] }),
  maxTokens: row("max-tokens", "end the task once it has used this many tokens", {
    ...count,
    read: (text, flag) => parseCount(text, flag),
    needs: ["no-wake", "several-runs"],
  }),
  maxFailures: row("max-failures", "end the task after this many failures in a row", { ...count, needs: ["goes-on"] }),
  expires: row("expires", "when to end the task: 8h, 7am or ISO 8601", {
    value: "D|TIME|never",
    read: parseExpiry,
    stored: isExpiry,
    show: ({ at }) => toIso(at),
    json: ({ at }) => ({ expiresAt: toIso(at) }),
  }),
  priority: row("priority", "an item with a higher priority runs first (default 0)", {
    ...count,
    read: (text, flag) => parseWhole(text, flag, Number.MIN_SAFE_INTEGER),
    needs: ["queue"],
  }),
  maxAttempts: row("max-attempts", "how many attempts the item gets before it fails for good (default 3)", {
    ...count,
    needs: ["queue"],
  }),
};

/** An absent option means the default. */
export type Options = { [Name in keyof typeof OPTIONS]?: (typeof OPTIONS)[Name] extends Option<infer T> ? T : never };

export const OPTION_ROWS = Object.entries(OPTIONS) as [keyof Options, Option][];

export const OPTION_SHAPES = Object.fromEntries(OPTION_ROWS.map(([name, { stored }]) => [name, optional(stored)])) as {
  [Name in keyof typeof OPTIONS]: Check<Options[Name]>;
};

/** The options that are set, each with its row. */
export function optionsSet(options: Options): { name: keyof Options; option: Option; value: unknown }[] {
  return (Object.keys(options) as (keyof Options)[])
    .filter((name) => options[name] !== undefined && Object.hasOwn(OPTIONS, name))
    .map((name) => ({ name, option: OPTIONS[name], value: options[name] }));
}

function parseSession(text: string): "resume" | undefined {
  const mode = text.trim().toLowerCase();
  if (mode === "fresh" || mode === "resume") return mode === "resume" ? mode : undefined;
  throw new UsageError(`--session: ${quoted(text)} is neither fresh nor resume.`);
}

function parseEffort(text: string): (typeof EFFORTS)[number] {
  const level = EFFORTS.find((known) => known === text.trim().toLowerCase());
  if (level) return level;
  throw new UsageError(`--effort: ${quoted(text)} is not one of Codex's levels. Use one of ${EFFORTS.join(", ")}.`);
}

function parseRevision(text: string): string {
  if (/^[^\s-]\S*$/.test(text.trim())) return text.trim();
  throw new UsageError(`--base: ${quoted(text)} is not a Git revision. Write it like main or origin/main.`);
}

function parseExpiry(text: string, flag: string, { now, zone }: Surroundings): Expiry | undefined {
  if (text.trim().toLowerCase() === "never") return undefined;
  if (readDuration(text) === undefined && /^\s*\d{4}-/.test(text)) return { at: parseInstant(text, flag, zone) };
  const at = readDuration(text) === undefined ? readMoment(text, zone, now) : undefined;
  if (at !== undefined) return { at, afterMs: at === now ? 0 : undefined };
  const afterMs = parseDuration(text, flag);
  return { at: now + afterMs, afterMs };
}
