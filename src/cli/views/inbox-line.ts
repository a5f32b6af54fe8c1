import { counted, printable, withCommas } from "../../base/text.ts";
import { INBOX_SECTIONS, type InboxRows, inboxRows, type InboxSection } from "../../task/inbox-rows.ts";
import { EMPTY_INBOX, type Inbox, partOf } from "../../task/inbox.ts";
import type { Task } from "../../task/task.ts";
import { isWorkspaceHere } from "../flags/here.ts";
import type { Session } from "../session.ts";
import { advice } from "./text-layout.ts";

const PHRASES: Record<InboxSection, (count: number) => string> = {
  needsYou: (count) => `${withCommas(count)} ${count === 1 ? "needs" : "need"} you`,
  ready: (count) => `${withCommas(count)} ready`,
  failed: (count) => `${withCommas(count)} failed`,
  findings: (count) => counted(count, "finding"),
};

/** What the inbox is made from, for every project or for this one. */
export function inboxScope(session: Session, here?: boolean): { tasks: readonly Task[]; inbox: Inbox } {
  const { tasks, inbox = EMPTY_INBOX } = session.shownState;
  if (!here) return { tasks, inbox };
  const belongs = isWorkspaceHere();
  return {
    tasks: tasks.filter(({ spec }) => belongs(spec.cwd)),
    inbox: partOf(inbox, ({ cwd }) => cwd !== null && belongs(cwd)),
  };
}

/** `1 needs you, 2 ready`. It is empty when nothing waits. */
export function describeWaiting(rows: InboxRows): string {
  return INBOX_SECTIONS.filter((section) => rows[section].length > 0)
    .map((section) => PHRASES[section](rows[section].length))
    .join(", ");
}

/** What `status` and `list` end with. */
export function inboxFooter(session: Session, here?: boolean): string[] {
  const { tasks, inbox } = inboxScope(session, here);
  const waiting = describeWaiting(inboxRows(tasks, inbox));
  return waiting ? ["", advice(0, `${waiting}:`, printable(session.command(here ? "inbox --here" : "inbox")))] : [];
}
