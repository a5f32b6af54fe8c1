// `--plan`: the runner picks the next item of a Markdown list, and the runner ticks it.
import { oneLine, truncate } from "../base/text.ts";
import { type ListItem, readListItems } from "./markdown-list.ts";
import { continuesThread } from "./prompt.ts";
import { endWork } from "./repeat.ts";
import { amend, halt, type Task, withStatus } from "./task.ts";

const ITEM_LIMIT = 32 * 1024;
const TITLE_LIMIT = 100;
const KEY_LIMIT = 200;
const AFTER_BULLET = /^(\W*?(?:[-*+•]|\d+[.)])\s+)(.*?)(\s*)$/;

export interface PlanItem extends ListItem {
  /** An item stays the same one when it is moved or ticked, or what is under it changes. */
  key: string;
}

export function readPlanItems(markdown: string): PlanItem[] {
  const items = readListItems(markdown.replace(/^\uFEFF/, ""));
  const titles = items.map(({ text }) => keyWords(firstLine(text).replace(/^~~(.*)~~$/, "$1")));
  const twins = new Map<string, number>();
  for (const title of titles) addOne(twins, title);
  const seen = new Map<string, number>();
  return items.map((item, index) => {
    const title = titles[index]!;
    // Plans repeat a line such as "Write tests" in each section. Its place among its twins changes when a section goes.
    const name = twins.get(title)! > 1 ? `${keyWords(item.heading ?? "")}: ${title}` : title;
    return { ...item, key: `${addOne(seen, name)} ${name}` };
  });
}

function keyWords(text: string): string {
  return oneLine(text.normalize(), KEY_LIMIT);
}

function addOne(counts: Map<string, number>, name: string): number {
  return counts.set(name, (counts.get(name) ?? 0) + 1).get(name)!;
}

export function titleOfItem({ text }: Pick<ListItem, "text">): string {
  return oneLine(firstLine(text), TITLE_LIMIT);
}

function firstLine(text: string): string {
  return text.split("\n", 1)[0]!;
}

/** Changes no other byte. An item with no box is struck out, since one box would make the other items none. */
export function tickItems(markdown: string, keys: ReadonlySet<string>): string {
  const lines = markdown.split(/(?<=\n|\r(?!\n))/);
  for (const { key, isOpen, hasBox, line } of readPlanItems(markdown)) {
    const text = lines[line - 1]!;
    if (isOpen && keys.has(key))
      lines[line - 1] = hasBox ? text.replace(/\[\s*\]/, "[x]") : text.replace(AFTER_BULLET, "$1~~$2~~$3");
  }
  return lines.join("");
}

/** Gives a due task its next item, or ends it when none is left. The result is the task itself if nothing is new. */
export function afterReadingPlan(task: Task, items: readonly PlanItem[]): Task {
  const { next, progress, streak, unread } = task.status;
  const done = new Set(progress?.doneItems?.map(({ key }) => key));
  const tried = new Set(streak?.openItems?.map(({ key }) => key));
  const open = items.filter(({ key, isOpen }) => isOpen && !done.has(key));
  const begun = continuesThread(task) ? open.find(({ key }) => key === next?.item?.key) : undefined;
  // A thread that goes on has never been given an item, unless it began with one, and so must not earn a tick.
  const goesOnWithoutItem = continuesThread(task) && !next?.item;
  const chosen = goesOnWithoutItem ? undefined : (begun ?? open.find(({ key }) => !tried.has(key)));
  const openKeys = new Set(open.map(({ key }) => key));
  const stillOpen = streak?.openItems?.filter(({ key }) => openKeys.has(key));
  const read = amend(task, {
    progress: { plan: { done: items.length - open.length, total: items.length } },
    streak: { openItems: stillOpen?.length ? stillOpen : undefined },
    next: {
      item: chosen && { key: chosen.key, text: truncate(chosen.text, ITEM_LIMIT), heading: chosen.heading },
      // The user has ticked or removed the item that a run had begun.
      ...(next?.item && !begun && { repair: undefined, cutOff: undefined, subject: undefined }),
    },
  });
  if (chosen || unread?.notes || goesOnWithoutItem)
    return JSON.stringify(read.status) === JSON.stringify(task.status) ? task : read;
  if (open.length > 0) return halt(read, "blocked", { code: "items-open", count: open.length });
  return endWork(read, { code: "plan-done" });
}

/** The items whose commits are among `landed` stay done whatever becomes of the rest of the change. */
export function withItemsLanded(task: Task, isLanded: (commit: string) => boolean): Task {
  const doneItems = task.status.progress?.doneItems?.map((item) =>
    item.commit && isLanded(item.commit) ? { key: item.key } : item,
  );
  return doneItems ? amend(task, { progress: { doneItems } }) : task;
}

/** The progress goes with the change, and so its items are open again. */
export function withoutProgress(task: Task): Task {
  const doneItems = task.status.progress?.doneItems?.filter(({ commit }) => commit === undefined);
  return withStatus(task, { progress: doneItems?.length ? { doneItems } : undefined });
}
