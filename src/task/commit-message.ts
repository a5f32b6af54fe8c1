// The messages of the commits that a task makes.
import { oneLine, printable, truncate } from "../base/text.ts";

const SUBJECT_LIMIT = 72;
const BODY_LIMIT = 8000;
const WARNING_TRAILER = /^Codex-Loop-Warning: (.*)\n?/gm;

/** The reply's first sentence as the subject, and the rest as the body. */
export function commitMessage(taskId: string, reply = "", flaw?: string): string {
  const text = printable(truncate(reply.trim(), BODY_LIMIT))
    .replace(/^[\s*`_]*loop ?:.*$/gim, "")
    // Codex links each file that it names to its absolute path.
    .replace(/\[([^\]\n]+)\]\(<?\/[^)\n]*\)/g, "$1")
    .trim();
  const lines = text.split("\n");
  const plain = lines.map((line) => oneLine(line.replace(/^\s*(#+|[-*])\s+|\*\*/g, ""), BODY_LIMIT));
  const position = plain.findIndex((line) => /\p{L}/u.test(line) && !/^(done|summary|changes|result)\W*$/i.test(line));
  const line = plain[position]?.replace(/^done\W+(?=\w)/i, "") ?? "";
  const sentence = line.split(/(?<!\be\.g|\bi\.e|\bvs)[.!] (?=\p{Lu})|[.:]$/u)[0]!;
  const subject = truncate(sentence || `Work of ${taskId}`, SUBJECT_LIMIT);
  const body = subject === sentence ? [line.slice(sentence.length + 1), ...lines.slice(position + 1)].join("\n") : text;
  return [flaw ? `[${flaw}] ${subject}` : subject, body.trim(), `Codex-Loop-Task: ${taskId}`]
    .filter(Boolean)
    .join("\n\n");
}

/** A commit's message, which ends in trailers, with one for each of these warnings and for no other. */
export function withWarnings(message: string, warnings: readonly string[]): string {
  const trailers = [...new Set(warnings)].map((warning) => `Codex-Loop-Warning: ${warning}`);
  return [message.replace(WARNING_TRAILER, "").trimEnd(), ...trailers].join("\n");
}

export function warningsInMessage(message: string): string[] {
  return [...message.matchAll(WARNING_TRAILER)].map(([, warning]) => warning!);
}

/** A commit's message without the mark that `commitMessage` gives to flawed work. */
export function withoutFlaw(message: string): string {
  return message.replace(/^\[(check failed|unfinished|unresolved conflicts)\] /, "");
}
