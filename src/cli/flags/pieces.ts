// The pieces of work that `do` is given: one in words, or one for each open item of a list.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { Refusal, UsageError } from "../../base/errors.ts";
import { quoted, shellWord } from "../../base/text.ts";
import { readTextInput } from "../../system/text-input.ts";
import { type ListItem, readListItems } from "../../task/markdown-list.ts";
import { requireValidPrompt } from "../../task/prompt.ts";
import { promptGivenTwice } from "./values.ts";

const LIST_LIMIT = { bytes: 4 * 1024 * 1024, name: "4 MiB for a list", fix: "Split it." };

export interface Piece {
  prompt: string;
  /** The words from which its id is made. */
  title: string;
  listItem?: string;
}

/** `byFlag` is the prompt that a flag gave. Undefined when there is none. */
export function readWords(words: readonly string[], byFlag: string | undefined): string | undefined {
  if (words.length === 0) return byFlag;
  if (byFlag !== undefined) throw promptGivenTwice();
  const [first = ""] = words;
  if (words.length === 1 && /^\S+\.(md|markdown|txt)$/i.test(first) && existsSync(first))
    throw new UsageError(
      `${quoted(first)} is a file, so nothing was added. For a task for each of its items: --each ${shellWord(first)}. To work through it in order: --plan ${shellWord(first)}. For one task: --prompt-file ${shellWord(first)}`,
    );
  if (words.length === 1) return requireValidPrompt(first);
  const isPhrase = (word = "") => /\S\s+\S/.test(word);
  if (isPhrase(first) || words.some((word, index) => isPhrase(word) && isPhrase(words[index + 1])))
    throw new UsageError(
      `That may be ${words.length} prompts or one, so nothing was added. For several tasks, run do for each, or list them in a file for --each. For one task, put one pair of quotes around it all:\n  ${shellWord(words.join(" "))}`,
    );
  // The shell has taken the quotes off a phrase in mid-sentence, and Codex needs them.
  return requireValidPrompt(words.map((word) => (isPhrase(word) ? `"${word}"` : word)).join(" "));
}

/** `lead` goes before each item. An item keeps its key when it is moved or rewrapped, or when its neighbours change. */
export function readList(file: string, lead: string | undefined): Piece[] {
  const items = readListItems(readTextInput(file, "--each", LIST_LIMIT));
  if (items.length === 0)
    throw new Refusal(
      `--each ${file} has no list. Write each piece of work on a line that starts with "- [ ] " or "- ".`,
    );
  const counts = new Map<string, number>();
  return items.flatMap((item) => {
    const words = `${lead ?? ""}\0${item.text}`.normalize().replace(/\s+/g, " ");
    // The same words under two headings are two pieces of work.
    const count = counts.set(words, (counts.get(words) ?? 0) + 1).get(words);
    const listItem = createHash("sha256").update(`${count} ${words}`).digest("base64url").slice(0, 16);
    return item.isOpen ? { prompt: requireValidPrompt(promptFor(item, lead)), title: item.text, listItem } : [];
  });
}

function promptFor({ text, heading }: ListItem, lead: string | undefined): string {
  const place = heading && `(This is one item of a list, under the heading "${heading}".)`;
  return [lead, text, place].filter(Boolean).join("\n\n");
}
