// What a run that was kept or dropped leaves on its task.
import { afterColon, oneLine } from "../base/text.ts";
import { commitMessage } from "./commit-message.ts";
import { afterMeasuring, metricOf } from "./metric/metric.ts";
import { describeMove } from "./metric/wording.ts";
import { titleOfItem } from "./plan.ts";
import { withEntry } from "./progress.ts";
import { describeReason } from "./reasons/reason.ts";
import type { Outcome, Run } from "./run.ts";
import { hasFailedItsCheck, isKept, wasCutShort } from "./streak.ts";
import { amend, type Task } from "./task.ts";

const WHY_LIMIT = 300;
const TELLING_LINE = /^.*(?:\b(?:fail|error|not ok)|[✖✗]).*$/im;

/** A line on the work that `task` has begun: its item, or else what Codex said of its first try. */
export function subjectOf({ id, status: { next } }: Task, { reply }: Outcome): string {
  return next?.item ? titleOfItem(next.item) : (next?.subject ?? commitMessage(id, reply).split("\n", 1)[0]!);
}

export function withMeasurements(task: Task, run: Run, outcome: Outcome): Task {
  const { measured } = outcome;
  // An `edit` during the run may have replaced the metric that it measured.
  const ranItsMetric =
    run.kind === "exec" &&
    run.steps.some(({ name, command }) => name === "metric" && command === metricOf(task.spec)?.command);
  if (!measured || !ranItsMetric) return task;
  return amend(task, { progress: { metric: afterMeasuring(task.status.progress?.metric, measured, isKept(outcome)) } });
}

/** Counts a run after which no other try follows. `before` is the task as that run had it. */
export function withDecision(task: Task, before: Task, outcome: Outcome): Task {
  const { kept = 0, dropped = 0, journal, plan, doneItems = [] } = task.status.progress ?? {};
  const item = before.status.next?.item;
  const subject = subjectOf(before, outcome);
  const compared = outcome.measured?.comparison;
  const gain = compared && describeMove(compared.before, compared.after);
  if (isKept(outcome))
    return amend(task, {
      progress: {
        kept: kept + 1,
        // A scheduled task has its memory for that.
        journal: task.spec.repeat ? withEntry(journal, { subject, gain }) : journal,
        ...(item && {
          doneItems: [...doneItems, { key: item.key, commit: outcome.change?.commit ?? undefined }],
          plan: plan && { ...plan, done: plan.done + 1 },
        }),
      },
    });
  const isDropped = outcome.dropped !== undefined || before.status.next?.repair !== undefined;
  if (!isDropped && !task.spec.repeat) return task;
  const why = whyNotKept(before, outcome);
  const hasLostWork = isDropped || outcome.undone !== undefined;
  const openItems = task.status.streak?.openItems ?? [];
  return amend(task, {
    progress: { dropped: dropped + Number(hasLostWork), journal: withEntry(journal, { subject, why }) },
    streak: {
      ...(item && !wasCutShort(outcome) && { openItems: [...openItems, { key: item.key, title: subject, why }] }),
      // What the checks said was about files that are gone.
      ...(isDropped && { checkStatus: undefined }),
    },
    unread: isDropped ? { feedback: undefined } : {},
  });
}

function whyNotKept(task: Task, outcome: Outcome): string {
  const { status } = task;
  const { cause, reason, feedback, dropped, reply, undone } = outcome;
  const isRed = hasFailedItsCheck(outcome);
  const isTakenBack = status.next?.repair !== undefined && dropped === undefined && cause !== "blocked";
  if (isRed || isTakenBack) {
    // The first line is ours, and the rest is the check's output.
    const printed = (isRed ? feedback : status.unread?.feedback)?.replace(/^.*/, "") ?? "";
    const line = TELLING_LINE.exec(printed)?.[0];
    return oneLine(`it turned the check red${line ? `: ${line}` : ""}`, WHY_LIMIT);
  }
  if (reason?.code === "question") return oneLine(`Codex asks: ${reason.text}`, WHY_LIMIT);
  const hasOnlyReplied = dropped === undefined && (cause === "succeeded" || cause === "still-red");
  if (!hasOnlyReplied) return oneLine(describeReason(reason) ?? cause, WHY_LIMIT);
  if (undone !== undefined) return oneLine(`it edited only the protected ${undone}`, WHY_LIMIT);
  const said = oneLine(reply ?? "", WHY_LIMIT);
  const isSubject = said.replace(/\.$/, "") === subjectOf(task, outcome);
  return oneLine(`it changed nothing${afterColon(isSubject ? undefined : said)}`, WHY_LIMIT);
}
