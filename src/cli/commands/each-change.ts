// What `diff`, `accept` and `discard` share.
import { errorMessage, Refusal, UsageError } from "../../base/errors.ts";
import { printable } from "../../base/text.ts";
import { TASK_ID_VARIABLE } from "../../codex/environment.ts";
import { someOf } from "../../task/change.ts";
import type { Task } from "../../task/task.ts";
import { isHere } from "../flags/here.ts";
import type { Session } from "../session.ts";
import { paint, print, printJson, write } from "../terminal.ts";
import { editingRuns } from "../views/edits-view.ts";

/** The tasks of this project whose changes wait, the oldest change first. */
export function waitingHere(session: Session): Task[] {
  const since = ({ status }: Task) => status.change!.pending!.at;
  const waiting = session.shownState.tasks.filter(({ status }) => status.change?.pending);
  return waiting.filter(isHere()).toSorted((first, second) => since(first) - since(second));
}

export function noneWaitsHere(session: Session): string {
  return `No change waits in this project. To see the changes of all projects: ${session.command("inbox")}`;
}

/** The ids that were typed, or else the id of the only change that waits here. With none waiting, `otherwise` is used. */
export function chosenIds(
  session: Session,
  typed: readonly string[],
  verb: string,
  otherwise: string[] = [],
): readonly string[] {
  if (typed.length > 0) return typed;
  const waiting = waitingHere(session).map(({ id }) => id);
  const ids = waiting.length > 0 ? waiting : otherwise;
  if (ids.length === 0) throw new Refusal(noneWaitsHere(session));
  if (ids.length === 1) return ids;
  throw new UsageError(
    `${ids.length} changes wait in this project: ${someOf(ids)}. Name one, as in: ${session.command(`${verb} ${ids[0]}`)}`,
  );
}

/** Goes through the ids in turn, and on to the next when one is refused. Gives the exit status. */
export async function eachChange(
  session: Session,
  ids: readonly string[],
  verb: "accepted" | "discarded",
  review: (id: string) => Promise<{ json: object; line: string }>,
  passedOver: readonly { taskId: string; reason: string }[] = [],
): Promise<number> {
  if (process.env[TASK_ID_VARIABLE])
    throw new Refusal(
      `A change cannot be ${verb} from inside a codex-loop run (${TASK_ID_VARIABLE} is set). Run this command in your own terminal.`,
    );
  const results: object[] = [];
  let exitCode = 0;
  for (const typed of new Set(ids)) {
    let taskId = typed;
    try {
      const { id, status } = session.store.require(typed);
      taskId = id;
      if (!status.change && editingRuns(session, id).length > 0)
        throw new Refusal(
          `its edits are in your checkout already. To see them, and how to undo them: ${session.command(`diff ${id}`)}`,
        );
      const { json, line } = await review(taskId);
      results.push({ taskId, status: verb, ...json });
      if (!session.json) print(`${paint("green", verb)} ${taskId}${printable(line)}`);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      exitCode = 1;
      results.push({ taskId, status: "refused", reason: errorMessage(error) });
      write(2, `error: ${printable(`${taskId} was not ${verb}: ${errorMessage(error)}`)}\n`);
    }
  }
  for (const { taskId, reason } of passedOver) {
    results.push({ taskId, status: "skipped", reason });
    if (!session.json) print(`${paint("yellow", "passed over")} ${taskId}: ${printable(reason)}`);
  }
  if (session.json) printJson(results);
  else if (passedOver[0])
    print(`To land one that was passed over, name it: ${session.command(`accept ${passedOver[0].taskId}`)}`);
  return exitCode;
}
