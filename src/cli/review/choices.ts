// What a person can do with an entry of a review. A choice's key is the first letter of its name.
import { lstatSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../../base/errors.ts";
import type { AcceptOptions } from "../../changes/accept-plan.ts";
import { exclusively } from "../../changes/review.ts";
import { asksForFix, onlyWatches } from "../../task/fix-it.ts";
import { isEnded } from "../../task/task.ts";
import { hasWorktree } from "../../task/workspace.ts";
import type { Command } from "../command.ts";
import { acceptChanges } from "../commands/accept.ts";
import { cancel } from "../commands/cancel.ts";
import { discardChanges } from "../commands/discard.ts";
import { clear } from "../commands/inbox.ts";
import { logs } from "../commands/logs.ts";
import { retryNow } from "../commands/pause-resume.ts";
import { sendReply } from "../commands/reply.ts";
import type { Session } from "../session.ts";
import { paint, print } from "../terminal.ts";
import { readChange } from "./change.ts";
import type { Entry } from "./entry.ts";
import { handOverFix, offerFix } from "./fix-offer.ts";
import type { Keyboard } from "./keyboard.ts";
import { editFiles, writeInEditor } from "./programs.ts";

/** What the review does next: go to the next entry, ask about this one again, show it afresh, or end. */
export type Next = "next" | "ask" | "show" | "quit";

interface Turn {
  session: Session;
  keyboard: Keyboard;
  entry: Entry;
  id: string;
}

interface Choice {
  name: string;
  help: string;
  fits(entry: Entry): boolean;
  perform(turn: Turn): Promise<Next> | Next;
}

const hasCopy = ({ change, task }: Entry) => change !== undefined && hasWorktree(task);
const isNote = ({ section }: Entry) => section === "failed" || section === "findings";

const CHOICES: Choice[] = [
  {
    name: "accept",
    help: "commit the change, as it was shown",
    fits: ({ change }) => change !== undefined,
    perform: (turn) => accept(turn, {}),
  },
  {
    name: "discard",
    help: "drop the change; a copy of it is kept",
    fits: ({ task }) => task.status.change?.pending !== undefined,
    perform: discard,
  },
  {
    name: "fix it",
    help: "hand the finding to a new task, which works on a copy",
    fits: ({ section, task, reply }) => section === "findings" && onlyWatches(task) && reply !== "",
    async perform(turn) {
      await handOverFix(turn.session, turn.entry.task, "Fix it.");
      return markRead(turn);
    },
  },
  {
    name: "reply",
    help: "answer Codex, or ask for more; it goes on in the same thread",
    fits: ({ task: { spec, status } }) =>
      spec.to === undefined &&
      status.phase !== "cancelled" &&
      (status.last !== undefined || status.phase === "blocked"),
    perform: reply,
  },
  {
    name: "pull request",
    help: "push the change as a branch, and open a draft pull request",
    fits: hasCopy,
    perform: (turn) => accept(turn, { pr: true }),
  },
  { name: "edit", help: "open the change's files in your editor, then see it again", fits: hasCopy, perform: edit },
  {
    name: "try again",
    help: "run the task again now",
    fits: ({ section, task, change }) =>
      section === "needsYou" ||
      section === "failed" ||
      task.status.phase === "failed" ||
      change?.conflict !== undefined,
    perform({ session, id }) {
      retryNow(session, id, () => print(`${paint("green", "retrying")} ${id}: it will run again`));
      return "next";
    },
  },
  {
    name: "logs",
    help: "show what Codex did in the last run",
    fits: ({ section, task, change }) => section === "failed" && task.status.last !== undefined && !change,
    perform: (turn) => run(logs, turn).then(() => "ask"),
  },
  {
    name: "cancel",
    help: "end the task",
    fits: ({ section, task }) => section === "needsYou" && (!isEnded(task) || task.status.phase === "uncertain"),
    perform: (turn) => run(cancel, turn).then(() => "next"),
  },
  {
    name: "mark read",
    help: "take it out of the inbox",
    fits: (entry) => isNote(entry) && !entry.change,
    perform: markRead,
  },
  { name: "skip", help: "leave it in the inbox", fits: () => true, perform: () => "next" },
  { name: "quit", help: "leave it and the rest in the inbox", fits: () => true, perform: () => "quit" },
];

export function choicesFor(entry: Entry): Choice[] {
  return CHOICES.filter((choice) => choice.fits(entry));
}

async function run(command: Command, { session, id }: Turn): Promise<void> {
  await command.run({ flags: {}, words: [id], wordsBeforeDashes: 1, session });
}

async function markRead(turn: Turn): Promise<Next> {
  if (isNote(turn.entry)) await run(clear, turn);
  return "next";
}

/** A change that a run or an edit has added to since it was shown is refused, and shown again. */
async function accept(turn: Turn, options: AcceptOptions): Promise<Next> {
  const { session, entry, id } = turn;
  if ((await acceptChanges(session, [id], { ...options, shownTip: entry.change!.tip })) === 0) return "next";
  return (await hasMoved(turn)) ? "show" : "ask";
}

async function discard(turn: Turn): Promise<Next> {
  const { session, id } = turn;
  if (!(await hasMoved(turn))) return (await discardChanges(session, [id])) === 0 ? "next" : "ask";
  print(paint("yellow", `${id} was not discarded: its change is no longer the one that was shown.`));
  return "show";
}

async function hasMoved({ session, entry: { change }, id }: Turn): Promise<boolean> {
  return change !== undefined && (await readChange(session, id))?.tip !== change.tip;
}

async function reply(turn: Turn): Promise<Next> {
  const { session, keyboard, entry, id } = turn;
  const typed = await keyboard.line("Your reply (e for the editor, Enter to go back):");
  if (typed === undefined) return "quit";
  const text = typed === "e" ? writeInEditor(entry.task.spec.cwd) : typed;
  if (text === "") return "ask";
  if (onlyWatches(entry.task) && asksForFix(text)) {
    const answer = await offerFix(session, keyboard, entry.task, text);
    if (answer === "left") return "quit";
    if (answer === "declined") return "ask";
    if (answer === "handed-over") return markRead(turn);
  }
  sendReply(session, id, text, () => print(`${paint("green", "answered")} ${id}: it will run again, with your reply`));
  return entry.section === "findings" ? markRead(turn) : "next";
}

/** No run starts while the editor is open. A link is left out, since Codex may have pointed it at any file of the user's. */
async function edit({ session, entry, id }: Turn): Promise<Next> {
  const names = await entry.change!.listFiles();
  await exclusively(session, id, async ({ spec, status }) => {
    const worktree = status.change?.worktree?.path ?? "";
    const isOwnFile = (name: string) =>
      lstatSync(join(worktree, name), { throwIfNoEntry: false })?.isFile() &&
      realpathSync(join(worktree, name)) === join(realpathSync(worktree), name);
    const paths = names.filter(isOwnFile).map((name) => join(worktree, name));
    if (paths.length === 0)
      throw new Refusal(
        `Its worktree has none of the change's files. To work on it as a branch: ${session.command(`accept ${id} --branch NAME`)}`,
      );
    editFiles(paths, spec.cwd);
  });
  return "show";
}
