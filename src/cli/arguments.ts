import { UsageError } from "../base/errors.ts";
import { didYouMean } from "../base/suggest.ts";
import { quoted } from "../base/text.ts";
import type { Flag, Flags } from "./command.ts";

export interface Arguments {
  flags: Record<string, string | string[] | true>;
  words: string[];
  wordsBeforeDashes: number;
}

/** The names that people try for a flag, where the spelling gives no hint. */
const GUESSED_AS: Record<string, string[]> = {
  interval: ["every", "cadence", "frequency", "period"],
  when: ["every", "cadence", "schedule", "time"],
  at: ["time", "in", "when"],
  verify: ["check", "test"],
  if: ["gate"],
  "on-change": ["gate"],
  prompt: ["message", "text"],
  cwd: ["dir", "directory", "project", "repo"],
  id: ["name"],
  base: ["branch", "from"],
  follow: ["wait", "watch"],
  "max-tokens": ["budget", "tokens"],
};

const REPEATING = ["interval", "every", "cron"];

/** "- fix it", "--dry-run x" and a negative number, such as a Telegram group's id, are text, not flags. */
export function looksLikeFlag(token: string): boolean {
  return /^(?!-\d+$)--?[^\s=]+(=|$)/.test(token);
}

export function findFlag(specs: Flags, typed: string): [string, Flag] | undefined {
  const wanted = typed.startsWith("--") ? typed.toLowerCase() : typed;
  return Object.entries(specs).find(([name, { alias }]) => wanted === `--${name}` || wanted === alias);
}

function suggestFlag(typed: string, specs: Flags): string {
  const shown = Object.keys(specs).filter((name) => !specs[name]!.hidden);
  const guess = typed.toLowerCase().replace(/^-+/, "");
  const meant = shown.filter((name) => GUESSED_AS[name]?.includes(guess)).map((name) => `--${name}`);
  if (meant.length > 0) return ` Did you mean ${meant.join(" or ")}?`;
  if ("at" in specs && REPEATING.includes(guess) && !("interval" in specs))
    return " For a task that repeats: codex-loop start 10m PROMPT";
  return didYouMean(
    typed,
    Object.keys(specs).map((name) => `--${name}`),
  );
}

/** A flag that takes a value takes the next token whatever it looks like, so a prompt may start with a dash. */
export function parseArguments(tokens: readonly string[], specs: Flags): Arguments {
  const flags: Arguments["flags"] = {};
  const words: string[] = [];
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index]!;
    if (token === "--")
      return { flags, words: [...words, ...tokens.slice(index + 1)], wordsBeforeDashes: words.length };
    if (!looksLikeFlag(token)) {
      words.push(token);
      continue;
    }
    const [, typed = "", attached] = /^([^=]*)(?:=(.*))?$/s.exec(token) ?? [];
    const [name, spec] = findFlag(specs, typed) ?? [];
    if (name === undefined || spec === undefined) {
      const nearest = suggestFlag(typed, specs);
      const asText = words.length > 0 ? " If it is part of the text, put quotes around all of that." : "";
      throw new UsageError(`Unknown flag ${quoted(typed)}.${nearest || asText}`);
    }
    if (spec.value === undefined) {
      if (attached !== undefined)
        throw new UsageError(`--${name} is a switch and takes no value. Give it alone, or leave it out.`);
      flags[name] = true;
      continue;
    }
    const value = attached ?? tokens[++index];
    if (value === undefined || value.trim() === "")
      throw new UsageError(`--${name} needs a value: --${name} ${spec.value}`);
    const earlier = flags[name];
    if (spec.repeats) flags[name] = [...(Array.isArray(earlier) ? earlier : []), value];
    else if (earlier === undefined || earlier === value) flags[name] = value;
    else throw new UsageError(`--${name} is given twice. Keep one.`);
  }
  return { flags, words, wordsBeforeDashes: words.length };
}
