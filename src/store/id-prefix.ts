import { Refusal } from "../base/errors.ts";
import { quoted, withCommas } from "../base/text.ts";
import { shortId } from "../task/id.ts";
import type { Task } from "../task/task.ts";
import type { Archive } from "./archive.ts";

const CANDIDATES_NAMED = 8;

/** The one task, live or archived, whose id starts with `typed` or has it as its short form. Several are refused. */
export function findByPrefix(
  typed: string,
  live: readonly Task[],
  archive: Archive,
  takesPrefix: boolean,
): Task | undefined {
  const prefix = typed.trim().toLowerCase();
  if (prefix === "") return undefined;
  const isMeant = /^gh-\d+$/.test(prefix) ? (key: string) => shortId(key) === prefix : () => false;
  const liveMeant = live.filter((task) => isMeant(task.id));
  const archivedMeant =
    liveMeant.length === 0 && prefix.startsWith("gh-") ? archive.keysStartingWith("gh-").filter(isMeant) : [];
  const isShortForm = liveMeant.length + archivedMeant.length > 0;
  const matches = isShortForm ? liveMeant : live.filter((task) => task.id.toLowerCase().startsWith(prefix));
  const archived = isShortForm ? archivedMeant : archive.keysStartingWith(prefix);
  const keys = new Set([...matches.map((task) => task.id.toLowerCase()), ...archived]);
  const named = [...keys].slice(0, CANDIDATES_NAMED).flatMap((key, index) => matches[index] ?? archive.find(key) ?? []);
  if (named.length === 1 && !isShortForm && !takesPrefix)
    throw new Refusal(
      `There is no task ${quoted(typed)}. Off a terminal, a command that changes a task needs its whole id. Did you mean ${named[0]!.id}?`,
    );
  if (named.length <= 1) return named[0];
  const more = keys.size > named.length ? ` and ${withCommas(keys.size - named.length)} more` : "";
  throw new Refusal(
    `${quoted(typed)} is ${isShortForm ? "short for" : "the start of"} several ids: ${named.map((task) => task.id).join(", ")}${more}. Type more of it.`,
  );
}
