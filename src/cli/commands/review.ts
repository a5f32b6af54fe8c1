import { errorMessage, Refusal, UsageError } from "../../base/errors.ts";
import { printable } from "../../base/text.ts";
import { warningsOn } from "../../task/change.ts";
import { defineCommand, INTERRUPTED } from "../command.ts";
import { HERE_FLAG, isHere } from "../flags/here.ts";
import { bodyLines, headingLines } from "../review/card.ts";
import { choicesFor, type Next } from "../review/choices.ts";
import { type Entry, idsToReview, readEntry } from "../review/entry.ts";
import { canAsk, Keyboard } from "../review/keyboard.ts";
import { fitsOnScreen, page } from "../review/programs.ts";
import type { Session } from "../session.ts";
import { paint, print, printJson, write } from "../terminal.ts";
import { closingLines } from "../views/inbox-view.ts";
import { hanging } from "../views/text-layout.ts";

export const review = defineCommand({
  usage: "[ID…]",
  about:
    "review shows each entry of the inbox, questions first, and asks what to do with it. Press ? to see the keys. It uses Git's pager and editor. Without a terminal, review prints the entries and asks nothing.",
  schedules: true,
  onlyReads: true,
  words: [0, Infinity],
  flags: HERE_FLAG,
  examples: ["review", "review fix-rounding", "review --here"],
  async run({ flags, words, session }) {
    if (flags.here && words.length > 0) throw new UsageError("Name the tasks to review, or pass --here, but not both.");
    const named = [...new Set(words.map((typed) => session.store.require(typed).id))];
    await session.lookForMerges();
    const ids = named.length > 0 ? named : idsToReview(session, flags.here);
    if (session.json) return printJson(await entriesJson(session, ids));

    const keyboard = canAsk() ? new Keyboard() : undefined;
    for (const [index, id] of ids.entries())
      if ((await reviewOne(session, keyboard, id, `${index + 1} of ${ids.length}`)) === "quit") break;
    if (keyboard?.wasInterrupted) return INTERRUPTED;
    if (keyboard || ids.length === 0) print(...closingLines(session, flags.here));
  },
});

async function reviewOne(
  session: Session,
  keyboard: Keyboard | undefined,
  id: string,
  position: string,
): Promise<Next> {
  for (;;) {
    const entry = await readEntry(session, id);
    if (!entry) {
      const isRunning = session.store.require(id).status.run !== undefined;
      print(`${paint("dim", position)}  ${id} ${isRunning ? "is running" : "has nothing to review"}.`, "");
      return "next";
    }
    const heading = headingLines(entry, position);
    const text = [...heading, "", ...bodyLines(entry, !isHere()(entry.task)), ""].join("\n");
    if (!keyboard || fitsOnScreen(text)) print(text);
    else {
      page(text, entry.task.spec.cwd);
      print(...heading);
    }
    if (!keyboard) return "next";
    let next: Next = "ask";
    while (next === "ask") next = await ask(session, keyboard, entry);
    print("");
    if (next !== "show") return next;
  }
}

async function ask(session: Session, keyboard: Keyboard, entry: Entry): Promise<Next> {
  const choices = choicesFor(entry);
  const question = `${choices.map(({ name }) => name).join(", ")}? [${choices.map(({ name }) => name[0]).join(",")}]`;
  const key = await keyboard.key(hanging(0, { text: question, style: "cyan" }));
  if (key === undefined) return "quit";
  if (key === "v") return "show";
  const choice = choices.find(({ name }) => name[0] === key);
  if (!choice) {
    if (key !== "") print(...choices.map(({ name, help }) => `  ${name[0]}  ${help}`), "  v  view it again");
    return "ask";
  }
  try {
    return await choice.perform({ session, keyboard, entry, id: entry.task.id });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    write(2, `error: ${printable(errorMessage(error))}\n`);
    return "ask";
  }
}

async function entriesJson(session: Session, ids: readonly string[]): Promise<object[]> {
  const entries: Entry[] = [];
  for (const id of ids) entries.push(...[await readEntry(session, id)].filter((entry) => entry !== undefined));
  return entries.map(({ section, row, task, title = null, prompt, reply, change }) => {
    const pending = task.status.change?.pending;
    const about = { taskId: task.id, section, text: row.text, title, warnings: pending ? warningsOn(pending) : [] };
    return { ...about, prompt, reply, commit: change?.tip ?? null, diff: change ? `${change.patch}\n` : null };
  });
}
