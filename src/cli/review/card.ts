// How an entry of a review looks.
import { printable, truncate } from "../../base/text.ts";
import { describeSize, warningsOn } from "../../task/change.ts";
import { describeOpenItems, describeProgress } from "../../task/progress.ts";
import { hasAsked } from "../../task/task.ts";
import { paint, type Style } from "../terminal.ts";
import { repeatsReply } from "../views/inbox-details.ts";
import { SECTION_STYLES } from "../views/inbox-view.ts";
import { isInJournal, journalText } from "../views/journal-view.ts";
import { paintPatch } from "../views/patch-view.ts";
import { hanging, withShortPaths } from "../views/text-layout.ts";
import type { Entry } from "./entry.ts";

const PROMPT_SHOWN = 1500;
const LABEL_WIDTH = 8;

/** `1 of 5  fix-rounding  Keep the sign of negative fractions`, and below it the change's size and warnings. */
export function headingLines(entry: Entry, position: string): string[] {
  const { section, row, task, title } = entry;
  const pending = task.status.change?.pending;
  const headline = {
    needsYou: hasAsked(task) ? "has a question" : "needs you",
    ready: title ?? "has a change",
    failed: row.count > 1 ? `failed ${row.count} times` : "failed",
    findings: row.count > 1 ? `has ${row.count} findings; this is the latest` : "has a finding",
  }[section];
  const indent = position.length + 2;
  const below = (text: string, style?: Style) => " ".repeat(indent) + hanging(indent, { text: printable(text), style });
  const [first, ...rest] = hanging(indent, { text: `${task.id}  ${headline}` }).split("\n");
  const size = pending && describeSize(pending).replace(", check", " · check");
  const progress = describeProgress(task);
  return [
    `${paint("dim", position)}  ${paint("bold", task.id)}${paint(SECTION_STYLES[section], first!.slice(task.id.length))}`,
    ...rest.map((line) => paint(SECTION_STYLES[section], line)),
    ...(progress ? [below(progress)] : []),
    ...(size
      ? [below(section === "ready" || !title ? size : `${title} · ${size}`, pending.check?.after ? "red" : undefined)]
      : []),
    ...(pending ? warningsOn(pending).map((warning) => below(`! ${warning}`, "yellow")) : []),
    ...(entry.change?.conflict
      ? [below(`! ${entry.change.conflict}. Try again, and Codex resolves that.`, "yellow")]
      : []),
  ];
}

/** All that follows the heading: what was asked, what Codex said, a red check's output and the diff. */
export function bodyLines(entry: Entry, showsProject: boolean): string[] {
  const { section, row, task, prompt, reply, redCheck, change, problem, edits } = entry;
  // The heading has the change and the count, so only a row with neither needs its remarks.
  const remarks = section === "ready" || (section === "needsYou" && !task.status.change?.pending) ? row.remarks : [];
  const openItems = describeOpenItems(task);
  const journal = task.status.progress?.journal ?? [];
  const label = { needsYou: hasAsked(task) ? "asks" : "why", ready: "", failed: "why", findings: "result" }[section];
  return [
    ...field("in", showsProject && withShortPaths(task.spec.cwd), "dim"),
    ...field("asked", truncate(prompt, PROMPT_SHOWN), "dim"),
    ...(journal.length > 0 ? [paint("bold", "runs".padEnd(LABEL_WIDTH)) + journalText(journal, LABEL_WIDTH)] : []),
    ...field("said", !isInJournal(task, reply) && reply),
    ...field(
      label,
      section !== "ready" && !repeatsReply(section, row, reply) && (row.work?.standing ?? row.text),
      SECTION_STYLES[section],
    ),
    ...field("plan", openItems.join("\n"), "yellow"),
    ...field("also", remarks.filter((remark) => !openItems.includes(remark)).join("; "), "yellow"),
    ...field("check", redCheck && `${redCheck.command} exited with status ${redCheck.exitCode}`, "red"),
    ...field("", redCheck?.output, "dim"),
    ...field("diff", problem && `cannot be shown: ${problem}`, "red"),
    ...(change ? ["", paintPatch(change.patch)] : []),
    ...(edits ? ["", edits] : []),
  ];
}

function field(label: string, text: string | false | undefined, style?: Style): string[] {
  if (!text) return [];
  return [paint("bold", label.padEnd(LABEL_WIDTH)) + hanging(LABEL_WIDTH, { text: printable(text), style })];
}
