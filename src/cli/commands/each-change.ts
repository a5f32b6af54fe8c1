// What `accept` and `discard` share.
import { errorMessage, Refusal } from "../../base/errors.ts";
import { printable } from "../../base/text.ts";
import { JOB_MARKER } from "../../codex/environment.ts";
import type { Session } from "../session.ts";
import { paint, print, printJson, write } from "../terminal.ts";

/** Goes through the ids in turn, and on to the next when one is refused. Gives the exit status. */
export async function eachChange(
  session: Session,
  ids: readonly string[],
  verb: "accepted" | "discarded",
  review: (id: string) => Promise<{ json: object; line: string }>,
): Promise<number> {
  if (process.env[JOB_MARKER])
    throw new Refusal(`A change cannot be ${verb} from inside a codex-loop job (${JOB_MARKER} is set).`);
  const results: object[] = [];
  let exitCode = 0;
  for (const typed of new Set(ids)) {
    let taskId = typed;
    try {
      taskId = session.store.require(typed).id;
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
  if (session.json) printJson(results);
  return exitCode;
}
