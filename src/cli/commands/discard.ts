import { printable } from "../../base/text.ts";
import { discardChange } from "../../changes/discard.ts";
import { isEnded } from "../../task/task.ts";
import { defineCommand } from "../command.ts";
import { evenOnFullDisk } from "../full-disk.ts";
import type { Session } from "../session.ts";
import { warn, write } from "../terminal.ts";
import { chosenIds, eachChange } from "./each-change.ts";

export const discard = defineCommand({
  usage: "[ID…]",
  about:
    "discard removes the task's worktree and branch. It keeps the commits under a Git ref, which it prints. The task's next run starts from a fresh copy. You need no id when exactly one change waits in this project.",
  words: [0, Infinity],
  flags: { reason: { value: "TEXT", help: "say why; later runs of a task with --memory are told" } },
  examples: ["discard deps --reason 'Stay on React 18'"],
  async run({ flags: { reason }, words, session }) {
    if (words.length === 0) await session.lookForMerges();
    return evenOnFullDisk(session, () => discardChanges(session, chosenIds(session, words, "discard"), reason));
  },
});

/** Discards each change and prints what came of it. Gives the exit status. */
export function discardChanges(session: Session, ids: readonly string[], reason?: string): Promise<number> {
  return eachChange(session, ids, "discarded", async (id) => {
    const { ref = null, patch = null, notes = [] } = await discardChange(session, id, reason);
    for (const note of notes) write(2, `${id}: ${printable(note)}\n`);
    const task = session.store.require(id);
    const { memory, file } = task.spec;
    const fix = file
      ? `Add "memory: true" to ${file.path}`
      : `Give it one with: ${session.command(`edit ${id} --memory`)}`;
    if (reason && !memory && !isEnded(task))
      warn(`${id} has no memory, so no run in a new thread will see the reason. ${fix}`);
    const line = ref ? `; its commits are kept as ${ref}` : patch ? `; it is kept in ${patch}` : "";
    return { json: { ref, patch }, line };
  });
}
