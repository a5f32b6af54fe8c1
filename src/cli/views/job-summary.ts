import { appendFileSync } from "node:fs";
import { errorMessage } from "../../base/errors.ts";
import { redact } from "../../base/redact.ts";
import { counted, oneLine, withCommas } from "../../base/text.ts";
import { describeChange } from "../../task/change.ts";
import { billable, type RunRecord } from "../../task/run.ts";
import { warn } from "../terminal.ts";
import { durationOf } from "./run-view.ts";

/** GitHub drops a summary past 1 MiB. */
const MOST_ROWS = 300;

/** Text that Markdown shows as it is: no markup, image or link comes of it. */
function literal(text: string): string {
  return oneLine(redact(text), 200).replace(
    /[\\`*_[\]<>|&~@#$!]|:(?=\/\/)|(?<=www)\./gi,
    (character) => `&#${character.charCodeAt(0)};`,
  );
}

/** Replies are left out, since a summary can be as public as its repository. */
export function appendJobSummary(
  path: string,
  pass: { records: readonly RunRecord[]; gatesClosed: number; notes: readonly string[] },
): void {
  const { records, gatesClosed, notes } = pass;
  const rows = records.slice(0, MOST_ROWS).map((record) => {
    const cells = [
      `\`${record.taskId}\``,
      record.status,
      durationOf(record),
      withCommas(billable(record.tokens)),
      record.outcome ?? (record.retryAt ? "to be tried again" : ""),
      record.change === undefined ? "" : describeChange(record.change, record.check),
      literal(record.reason ?? ""),
    ];
    return `| ${cells.join(" | ")} |`;
  });
  const blocked = records.filter((record) => record.status === "blocked").slice(0, MOST_ROWS);
  const paragraphs = [
    "### codex-loop",
    blocked.length > 0 && `**Blocked:** ${[...new Set(blocked.map(({ taskId }) => `\`${taskId}\``))].join(", ")}`,
    rows.length === 0
      ? "No task ran."
      : [
          "| Task | Status | Took | Tokens | Outcome | Change | Reason |",
          "|---|---|--:|--:|---|---|---|",
          ...rows,
        ].join("\n"),
    records.length > MOST_ROWS && `And ${counted(records.length - MOST_ROWS, "more run")}.`,
    gatesClosed > 0 && `Gates saved ${counted(gatesClosed, "model call")}.`,
    notes
      .slice(0, MOST_ROWS)
      .map((note) => `- ${literal(note)}`)
      .join("\n"),
  ];
  try {
    appendFileSync(path, `${paragraphs.filter(Boolean).join("\n\n")}\n\n`);
  } catch (error) {
    warn(`the job summary could not be written: ${errorMessage(error)}`);
  }
}
