import { UsageError } from "../../base/errors.ts";
import { counted, printable } from "../../base/text.ts";
import { inboxRows } from "../../task/inbox-rows.ts";
import { EMPTY_INBOX, type Note, partOf } from "../../task/inbox.ts";
import { defineCommand } from "../command.ts";
import { HERE_FLAG, isWorkspaceHere } from "../flags/here.ts";
import { warn } from "../terminal.ts";
import { readInbox } from "../views/inbox-contents.ts";
import { inboxJson, inboxLines } from "../views/inbox-view.ts";
import { advice } from "../views/text-layout.ts";

export const inbox = defineCommand({
  about:
    "The inbox has one row for each task. A row under NEEDS YOU or READY stays until you deal with it, for example in review. A row under FAILED or FINDINGS stays until inbox clear.",
  flags: {
    ...HERE_FLAG,
    html: { value: "FILE", help: "write the inbox as one web page, with timelines, replies and diffs" },
  },
  examples: ["inbox", "inbox --here --json", "inbox --html morning.html"],
  async run({ flags, session }) {
    await session.lookForMerges();
    const contents = readInbox(session, flags.here);
    const page =
      flags.html === undefined
        ? undefined
        : await (await import("../views/inbox-page/write.ts")).writePage(flags.html, session, contents);
    session.show(
      () => inboxJson(session, contents),
      () => (page === undefined ? inboxLines(session, contents) : [`wrote ${printable(page)}`]),
    );
    if (!session.json) return;
    for (const { text, command = "" } of [...contents.stoppages, ...contents.omissions])
      warn(`${text} ${command}`.trimEnd());
  },
});

export const clear = defineCommand({
  usage: "[ID…]",
  about:
    "With no id, inbox clear also resets the inbox's counts of tokens and of quiet runs (those with nothing to report). runs and logs still show every run.",
  words: [0, Infinity],
  flags: HERE_FLAG,
  examples: ["inbox clear", "inbox clear ci deps"],
  run({ flags, words, session }) {
    if (flags.here && words.length > 0) throw new UsageError("Name the tasks to clear, or pass --here, but not both.");
    const isHere = flags.here ? isWorkspaceHere() : undefined;
    const { named, cleared } = session.store.update((draft) => {
      const tasks = new Map(words.map((id) => draft.require(id)).map((task) => [task.id, task]));
      const goes: Parameters<typeof partOf>[1] = ({ cwd, taskId = "" }) =>
        isHere ? cwd !== null && isHere(cwd) : tasks.size === 0 || tasks.has(taskId);
      const before = draft.state.inbox ?? EMPTY_INBOX;
      const gone = partOf(before, goes);
      if (gone.failed.length + gone.findings.length + gone.tallies.length > 0)
        draft.setInbox(partOf(before, (entry) => !goes(entry)));
      return { named: [...tasks.values()], cleared: gone };
    });

    const total = (notes: readonly Note[]) => notes.reduce((sum, note) => sum + note.count, 0);
    const taskIds = [...new Set([...cleared.failed, ...cleared.findings].map((note) => note.taskId))];
    const { needsYou, ready } = inboxRows(named, EMPTY_INBOX);
    session.show(
      () => ({ cleared: taskIds }),
      () => [
        taskIds.length === 0
          ? "No failure or finding to clear."
          : `Cleared ${counted(total(cleared.failed), "failure")} and ${counted(total(cleared.findings), "finding")}.`,
        ...[...needsYou, ...ready].map(({ taskId, commands: [next = ""] }) =>
          advice(0, `${taskId} stays until it is dealt with:`, printable(session.command(next))),
        ),
      ],
    );
  },
});
