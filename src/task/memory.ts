// What a task with `--memory` keeps of its earlier runs, and one with `--repeat` of the user's replies.
import { toIso } from "../schedule/instant.ts";
import type { Memory } from "./status.ts";
import { type Task, withStatus } from "./task.ts";

const LIMIT_BYTES = 4096;
const ENTRY_BYTES = 1000;
const MOST_ENTRIES = 8;

const LABELS = {
  result: "An earlier run reported",
  answer: "The user replied",
  discarded: "The user discarded the change",
};

export function remember(task: Task, { text, ...entry }: Memory): Task {
  if (!(task.spec.memory || task.spec.repeat) || text.trim() === "") return task;
  const bytes = Buffer.from(text.trim());
  const end =
    bytes.length <= ENTRY_BYTES
      ? text.trim()
      : `…${bytes
          .subarray(-ENTRY_BYTES)
          .toString()
          .replace(/^\uFFFD+/, "")}`;
  const memory = [...(task.status.memory ?? []), { ...entry, text: end }].slice(-MOST_ENTRIES);
  // Codex's own results go before anything that the user said.
  while (Buffer.byteLength(formatMemory(memory)) > LIMIT_BYTES)
    memory.splice(
      Math.max(
        0,
        memory.slice(0, -1).findIndex(({ kind }) => kind === "result"),
      ),
      1,
    );
  return withStatus(task, { memory });
}

export function formatMemory(memory: readonly Memory[]): string {
  return memory.map(({ at, kind, text }) => `[${toIso(at).slice(0, 16)}Z] ${LABELS[kind]}: ${text}`).join("\n");
}
