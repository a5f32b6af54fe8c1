// The latest runs of a task that keeps or drops each, for a person.
import { printable } from "../../base/text.ts";
import type { JournalEntry } from "../../task/progress.ts";
import type { Task } from "../../task/task.ts";
import { paint } from "../terminal.ts";
import { hanging } from "./text-layout.ts";

const VERDICT_WIDTH = 10;

export function describeEntry({ subject, why, gain }: JournalEntry): { verdict: string; text: string } {
  return { verdict: why ? "not kept" : "kept", text: [subject, why ?? gain].filter(Boolean).join(": ") };
}

/** A reply of one line is its run's subject, which the journal shows already. */
export function isInJournal({ status }: Task, reply: string): boolean {
  return status.progress?.journal?.some(({ subject }) => subject === reply) ?? false;
}

/** The text starts at column `indent`, and stays right of it. */
export function journalText(journal: readonly JournalEntry[], indent: number): string {
  const line = (entry: JournalEntry) => {
    const { verdict, text } = describeEntry(entry);
    const label = paint(entry.why ? "yellow" : "green", verdict.padEnd(VERDICT_WIDTH));
    return label + hanging(indent + VERDICT_WIDTH, { text: printable(text) });
  };
  return journal.map(line).join(`\n${" ".repeat(indent)}`);
}
