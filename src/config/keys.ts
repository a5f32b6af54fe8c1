import { UsageError } from "../base/errors.ts";
import { redact } from "../base/redact.ts";
import { isString, listOf, tryParseJson } from "../base/shape.ts";
import { parseCount } from "../base/values.ts";
import { parseTimeout } from "../schedule/duration.ts";
import { parseZone } from "../schedule/zone.ts";

export interface Key<T> {
  /** What a right value is, with an example. Errors show this and never the value, which may be a secret. */
  expected: string;
  /** Turns a JSON value into the setting. `label` names the key and its file in errors. */
  read(value: unknown, label: string): T;
  /** Turns text from `config set` or an environment variable into the JSON value. */
  fromText(text: string): unknown;
  /** The JSON value when the key is unset. */
  fallback?: unknown;
  /** A project's file may set it. */
  project?: true;
}

/** `parse` gives undefined for text that it does not take. */
function parsed<T>(expected: string, parse: (text: string, label: string) => T | undefined): Key<T> {
  return {
    expected,
    fromText: (typed) => typed,
    read(value, label) {
      const setting = isString(value) && value.trim() !== "" ? parse(value.trim(), label) : undefined;
      if (setting === undefined) throw new UsageError(`${label} must be ${expected}.`);
      return setting;
    },
  };
}

function text(example: string): Key<string> {
  return parsed(`a string such as "${example}"`, (same) => same);
}

function json<T>(expected: string, accepts: (value: unknown) => value is T): Key<T> {
  return {
    expected,
    fromText: (typed) => tryParseJson(typed) ?? tryParseJson(typed.toLowerCase()) ?? typed,
    read(value, label) {
      if (!accepts(value)) throw new UsageError(`${label} must be ${expected}.`);
      return value;
    },
  };
}

const toggle = json("true or false, without quotes", (value) => typeof value === "boolean");
const count = json(
  "a whole number from 1, such as 4, without quotes",
  (value): value is number => Number.isSafeInteger(value) && Number(value) > 0,
);
const percent = json(
  "a whole number from 0 to 100, such as 10, without quotes",
  (value): value is number => Number.isInteger(value) && Number(value) >= 0 && Number(value) <= 100,
);
const argv = json(
  `a list of a program and its arguments, such as ["/path/to/notify", "--urgent"]`,
  (value): value is string[] => listOf(isString)(value) && Boolean(value[0]),
);

/** A parser's error quotes what it cannot read, which may be a credential that was pasted into the wrong key. */
function maskingErrors<T>(parse: (typed: string, label: string) => T) {
  return (typed: string, label: string) => {
    try {
      return parse(typed, label);
    } catch {
      return parse(redact(typed), label);
    }
  };
}

const zone = parsed(`a time zone such as "Europe/Paris"`, maskingErrors(parseZone));
const timeout = parsed(`a duration such as "30m", or "none"`, maskingErrors(parseTimeout));

const botToken = parsed(`the token from BotFather, such as "123456:ABC-DEF", or "env:NAME"`, (typed) =>
  /^[\w:.-]+$/.test(typed) ? typed : undefined,
);
const chatName = parsed(`a chat's number or name, such as -1001234567890 or "@channel"`, (typed) =>
  /^[@-]?[\w-]+$/.test(typed) ? typed : undefined,
);
const chatId: Key<string> = {
  ...chatName,
  read: (value, label) => chatName.read(Number.isSafeInteger(value) ? String(value) : value, label),
};
const apiUrl = parsed(`a URL such as "https://api.telegram.org", with no token, password or query`, (typed) =>
  /^https?:\/\/[^@?#]+$/i.test(typed) && URL.canParse(typed) && !/\/bot\d+(:|%3A)/i.test(typed)
    ? typed.replace(/\/+$/, "")
    : undefined,
);

const KEYS = {
  state_root: text("~/.local/state/codex-loop"),
  "codex.binary": { ...text("/usr/local/bin/codex"), fallback: "codex" },
  "codex.default_model": { ...text("gpt-5.5"), project: true },
  "scheduler.timezone": { ...zone, project: true },
  "scheduler.timeout": { ...timeout, fallback: "1h", project: true },
  "scheduler.concurrency": { ...count, fallback: 4 },
  "scheduler.keep_awake": { ...toggle, fallback: true },
  "telegram.bot_token": botToken,
  "telegram.chat_id": chatId,
  "telegram.topic_id": count,
  "telegram.api_url": { ...apiUrl, fallback: "https://api.telegram.org" },
  "notifications.send_on_start": { ...toggle, fallback: false, project: true },
  "notifications.send_on_success": { ...toggle, fallback: true, project: true },
  "notifications.send_on_failure": { ...toggle, fallback: true, project: true },
  "notifications.command": argv,
  "notifications.desktop": toggle,
  "limits.daily_tokens": {
    ...count,
    fromText: (typed) =>
      /\d ?[km]$/i.test(typed.trim()) ? parseCount(typed, "limits.daily_tokens") : count.fromText(typed),
  } as Key<number>,
  "limits.reserve_percent": { ...percent, fallback: 10 },
  "retention.days": count,
} satisfies Record<string, Key<unknown>>;

export type KeyName = keyof typeof KEYS;

export type Setting<Name extends KeyName> =
  | ReturnType<(typeof KEYS)[Name]["read"]>
  | ((typeof KEYS)[Name] extends { fallback: string | number | boolean } ? never : undefined);

export const KEY_NAMES = Object.keys(KEYS) as KeyName[];

export function keyOf(name: KeyName): Key<unknown> {
  return KEYS[name];
}
