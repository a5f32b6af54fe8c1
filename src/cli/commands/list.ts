import { counted, printable, withCommas } from "../../base/text.ts";
import { runnerHolder } from "../../store/runner-lock.ts";
import { describePending, withProgress } from "../../task/inbox-rows.ts";
import { claimOrder, itemStatus } from "../../task/lease.ts";
import { isClosed, isEnded, isItem, type Task } from "../../task/task.ts";
import { defineCommand } from "../command.ts";
import { HERE_FLAG, isHere } from "../flags/here.ts";
import { isTerminal, print, printJson } from "../terminal.ts";
import { grid } from "../views/grid.ts";
import { inboxFooter } from "../views/inbox-line.ts";
import { projectNames } from "../views/project.ts";
import { describeHold, runnerAdvice } from "../views/status-view.ts";
import { isCurrent, TASK_COLUMNS, taskJson, taskRow } from "../views/task-view.ts";
import { advice, hanging } from "../views/text-layout.ts";

const ITEMS_SHOWN = 5;
const ENDED_SHOWN = 5;
const ITEM_ORDER = ["running", "blocked", "failed", "paused", "queued", "done", "cancelled"];

export const list = defineCommand({
  about:
    "list shows the tasks that have not ended, and then the last few that ended within a day. It shows only the first few queue items; workflow status lists them all.",
  flags: { all: { help: "list every task, however long ago it ended" }, ...HERE_FLAG },
  examples: ["list", "list --all --here --json"],
  async run({ flags, session }) {
    await session.lookForMerges();
    const { store } = session;
    const now = store.clock();
    const held = session.hold;
    const state = session.shownState;
    const known = flags.all ? store.everyTask(state) : state.tasks.filter((task) => isCurrent(task, now));
    const chosen = flags.here ? known.filter(isHere()) : known;
    const tasks = chosen.filter((task) => !isItem(task));
    if (session.json) return printJson(tasks.map((task) => taskJson(task, held)));

    const hint = (sentence: string, words: string) => advice(0, sentence, printable(session.command(words)));
    const items = chosen.filter((task) => isItem(task) && !isClosed(task));
    const rank = (item: Task) => ITEM_ORDER.indexOf(itemStatus(item));
    const first = items.sort((one, other) => rank(one) - rank(other) || claimOrder(one, other)).slice(0, ITEMS_SHOWN);
    const ended = tasks.filter(isEnded).sort((one, other) => other.status.updatedAt - one.status.updatedAt);
    const latest = ended.filter((task, index) => flags.all || index < ENDED_SHOWN || !isClosed(task));
    const shown = tasks.filter((task) => !isEnded(task)).concat(first, latest);
    if (shown.length > 0) print(table(shown, now).join("\n"));
    else if (store.read().tasks.length > 0)
      print(hint(`No ${flags.here ? "tasks here" : "live tasks"}. See the others with:`, "list --all"));
    else print(hint("No tasks. Add one with:", "start 5m check CI"));
    if (items.length > first.length)
      print(hint(`And ${counted(items.length - first.length, "more queue item")}:`, "workflow status"));
    if (ended.length > latest.length)
      print(hint(`And ${withCommas(ended.length - latest.length)} more that ended:`, "list --all"));
    if (held) print("", hanging(0, { text: `On hold: ${describeHold(held, now)}`, style: "yellow" }));
    if (isTerminal(1) && tasks.some((task) => task.status.phase === "active")) {
      const runner = runnerHolder(store.root);
      if (runner?.health !== "running") print("", runnerAdvice(session, runner, 0));
    }
    const closing = inboxFooter(session, flags.here);
    if (closing.length > 0) print(...closing);
  },
});

function table(tasks: readonly Task[], now: number): string[] {
  const projects = projectNames(tasks.map((task) => task.spec.cwd));
  const rows = tasks.map((task) => {
    const row = taskRow(task, now);
    const { phase, change } = task.status;
    const pending = change?.pending;
    if (phase === "done" && pending) row.note = withProgress(task, `unreviewed: ${describePending(pending)}`);
    if (projects) row.cells.splice(1, 0, projects.get(task.spec.cwd)!);
    return row;
  });
  const columns = [...TASK_COLUMNS];
  if (projects) columns.splice(1, 0, { title: "PROJECT", dropped: 3 });
  return grid(columns, rows);
}
