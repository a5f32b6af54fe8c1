import { discardChange } from "../../runner/changes/discard.ts";
import { defineCommand } from "../command.ts";
import { warn } from "../terminal.ts";
import { eachChange } from "./each-change.ts";

export const discard = defineCommand({
  usage: "ID…",
  about: "The worktree and the branch go, and the commits stay under a ref. The task's next run starts afresh.",
  words: [1, Infinity],
  flags: { reason: { value: "TEXT", help: "why, for the next runs of a task with --memory" } },
  examples: ["discard deps --reason 'Stay on React 18'"],
  run: ({ flags: { reason }, words, session }) =>
    eachChange(session, words, "discarded", async (id) => {
      const { ref = null, patch = null } = await discardChange(session, id, reason);
      if (reason && !session.store.require(id).spec.memory)
        warn(
          `${id} has no memory, so no run will see the reason. Give it one with: ${session.command(`edit ${id} --memory`)}`,
        );
      const line = ref ? `; its commits are kept as ${ref}` : patch ? `; it is kept in ${patch}` : "";
      return { json: { ref, patch }, line };
    }),
});
