import { counted, oneLine } from "../../base/text.ts";
import type { LoopEvent } from "../../task/event.ts";
import { billable, type RunRecord } from "../../task/run.ts";
import { isTerminal, paint } from "../terminal.ts";
import { statusCell } from "./grid.ts";
import { durationOf } from "./run-view.ts";

/** `run <id> succeeded` or `run <id> failed exit=<n>`, and then the reason. Scripts read these. */
function runLine(record: RunRecord, retried: boolean, forPeople: boolean): string {
  const { taskId, status, exitCode, reason, tokens } = record;
  const exit = status === "failed" ? ` exit=${exitCode ?? 1}` : "";
  const why = status === "succeeded" || reason === null ? "" : ` ${oneLine(reason, 500)}`;
  const fate = record.kept ? " (kept)" : record.kept === false ? " (not kept)" : "";
  const rest = `${exit}${why}${retried && status === "failed" ? " (it will be tried again)" : fate}`;
  if (!forPeople) return `run ${taskId} ${status}${rest}`;
  const cost = tokens ? paint("dim", ` (${durationOf(record)}, ${counted(billable(tokens), "token")})`) : "";
  return `run ${taskId} ${paint(statusCell(status).style, status)}${rest}${cost}`;
}

/** A runner's line for an event, if it has one. With `toFile`, or when either stream is redirected, it is plain. */
export function eventLine(event: LoopEvent, toFile = false): string | undefined {
  const id = event.taskId;
  if (event.type === "run.started") return `run ${id} started`;
  if (event.type === "run.finished")
    return runLine(event.record, event.retried, !toFile && isTerminal(1) && isTerminal(2));
  if (event.type === "gate.closed") return `task ${id} gate closed, model not called`;
  if (event.type === "hold.started") return `hold: ${event.hold.reason}`;
  return event.type === "task.ended" || event.type === "task.blocked" || event.type === "item.blocked"
    ? `task ${id} ${event.status}: ${oneLine(event.reason, 500)}`
    : undefined;
}
