// One entry of a review: a row of the inbox, with all that a person needs to judge it.
import { errorMessage, Refusal } from "../../base/errors.ts";
import { titleOf } from "../../changes/title.ts";
import { INBOX_SECTIONS, type InboxRow, inboxRows, type InboxSection } from "../../task/inbox-rows.ts";
import { hasAsked, type Task } from "../../task/task.ts";
import type { Session } from "../session.ts";
import { unreadEdits } from "../views/edits-view.ts";
import { accountOf, featuredRun, type RedCheck, redCheckOf, runsBehind, secretHider } from "../views/inbox-details.ts";
import { inboxScope } from "../views/inbox-line.ts";
import { readChange, type ShownChange } from "./change.ts";

export interface Entry {
  section: InboxSection;
  row: InboxRow;
  task: Task;
  title: string | undefined;
  prompt: string;
  reply: string;
  redCheck: RedCheck | undefined;
  change: ShownChange | undefined;
  /** Why the task's change could not be read. */
  problem: string | undefined;
  /** What runs did to the checkout itself, and how to take it back. */
  edits: string;
}

function sectionedRows(session: Session, here?: boolean): { section: InboxSection; row: InboxRow }[] {
  const { tasks, inbox } = inboxScope(session, here);
  const rows = inboxRows(tasks, inbox);
  return INBOX_SECTIONS.flatMap((section) => rows[section].map((row) => ({ section, row })));
}

/** The inbox's tasks in its own order, but for questions, which come first: an answer lets Codex work meanwhile. */
export function idsToReview(session: Session, here: boolean | undefined): string[] {
  const rank = ({ section, row }: { section: InboxSection; row: InboxRow }) =>
    section === "needsYou" && hasAsked(session.store.require(row.taskId)) ? 0 : 1;
  return sectionedRows(session, here)
    .sort((first, second) => rank(first) - rank(second))
    .map(({ row }) => row.taskId);
}

/** An entry is read when its turn comes, since an earlier answer or a run may have changed it or settled it. */
export async function readEntry(session: Session, id: string): Promise<Entry | undefined> {
  const { store } = session;
  let change: ShownChange | undefined;
  let problem: string | undefined;
  try {
    if (store.require(id).status.change?.pending) change = await readChange(session, id);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    problem = errorMessage(error);
  }
  const found = sectionedRows(session).find(({ row }) => row.taskId === id);
  if (!found) return undefined;
  const task = store.require(id);
  const hide = secretHider(session, [task]);
  const runs = runsBehind(store, found.row);
  const run = featuredRun(runs, found.section, found.row);
  return {
    ...found,
    task,
    title: titleOf(store.root, task),
    prompt: hide(task.spec.prompt).trim(),
    reply: run ? accountOf(store, task, run, hide) : "",
    redCheck: redCheckOf(store.root, task, runs, hide),
    change,
    problem,
    edits: await unreadEdits(session, id),
  };
}
