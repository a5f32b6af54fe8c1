import { counted, withCommas } from "../../base/text.ts";
import { ifGiven, parseWhole } from "../../base/values.ts";
import { allowanceOf } from "../../runner/world.ts";
import { usageOn } from "../../store/usage.ts";
import { addSpending, dayOf, NO_SPENDING, type Spending } from "../../task/ledger.ts";
import { defineCommand } from "../command.ts";
import { terminalWidth } from "../terminal.ts";
import { type Cell, type Column, fields, grid, type Row } from "../views/grid.ts";
import { meterFields, meterJson } from "../views/meter-view.ts";
import { hanging } from "../views/text-layout.ts";

type Entry = [string, Spending];

const TASKS_SHOWN = 20;
const EIGHTHS = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];

export const usage = defineCommand({
  about:
    "SAVED counts the model calls that gates saved. Tokens are input minus cached input plus output. Days are this machine's calendar days.",
  flags: { days: { value: "N", help: "how many days to cover, up to today (default 7)" } },
  examples: ["usage", "usage --days 30 --json"],
  run({ flags, session }) {
    const { store, config } = session;
    const count = ifGiven(flags.days, (text) => parseWhole(text, "--days", 1, 3650)) ?? 7;
    const state = store.read();
    const noon = new Date(new Date(store.clock()).setHours(12));
    const dates = Array.from({ length: count }, (_, index) =>
      dayOf(new Date(noon).setDate(noon.getDate() - count + 1 + index)),
    );

    const byTask = new Map<string, Spending>();
    const days = dates.map((day) => {
      const { tasks: rows } = usageOn(store.root, state, day);
      let sum = NO_SPENDING;
      for (const id in rows) {
        byTask.set(id, addSpending(byTask.get(id) ?? NO_SPENDING, rows[id]!));
        sum = addSpending(sum, rows[id]!);
      }
      return { day, ...sum };
    });
    const tasks = [...byTask]
      .map(([id, spending]) => ({ id, ...spending }))
      .sort((first, second) => second.tokens - first.tokens);
    const total = days.reduce<Spending>(addSpending, NO_SPENDING);
    const dailyTokenLimit = config.getIfSet("limits.daily_tokens") ?? null;

    const lines = () => {
      if (total.runs + total.saved + total.tokens === 0) return [`No runs in the last ${counted(count, "day")}.`];
      const others = tasks.slice(TASKS_SHOWN);
      const dayRows = days.map((day): Entry => [
        `${new Date(`${day.day}T12:00`).toDateString().slice(0, 3)} ${day.day}`,
        day,
      ]);
      const taskRows = tasks.slice(0, TASKS_SHOWN).map((task): Entry => [task.id, task]);
      if (others.length > 0)
        taskRows.push([`${withCommas(others.length)} more`, others.reduce<Spending>(addSpending, NO_SPENDING)]);
      const saved = total.saved > 0 ? ` Gates saved ${counted(total.saved, "model call")}.` : "";
      const partial = total.partial
        ? ` The count is partial for ${counted(total.partial, "run")}, whose session file could not be read.`
        : "";
      return [
        ...charts(dayRows, taskRows),
        "",
        hanging(0, { text: `${counted(total.runs, "run")} used ${counted(total.tokens, "token")}.${saved}${partial}` }),
        hanging(0, {
          text: "SAVED counts the model calls that a gate (--if, --on-change) made needless.",
          style: "dim",
        }),
      ];
    };
    const bars = fields(meterFields(state.meter, allowanceOf(config).reservePercent, store.clock()));
    const limitLines = dailyTokenLimit
      ? [`Today: ${withCommas(days.at(-1)!.tokens)} of the daily limit of ${counted(dailyTokenLimit, "token")}.`]
      : [];
    session.show(
      () => ({ total, days, tasks, dailyTokenLimit, meter: meterJson(state.meter, store.clock()) }),
      () => [...lines(), ...limitLines, ...(bars.length > 0 ? ["", ...bars] : [])],
    );
  },
});

/** Two tables with their columns in line. Each has a scale of its own. */
function charts(days: Entry[], tasks: Entry[]): string[] {
  const barWidth = (terminalWidth() ?? Infinity) < 80 ? 10 : 24;
  const rowsOf = (entries: Entry[]) => {
    const most = entries.reduce((highest, [, { tokens }]) => Math.max(highest, tokens), 1);
    return entries.map(([name, { runs, saved, tokens }]): Row => {
      const eighths = Math.ceil((Math.max(0, tokens) / most) * barWidth * 8);
      const bar = "█".repeat(Math.floor(eighths / 8)) + EIGHTHS[eighths % 8];
      return { cells: [name, ...[runs, saved, tokens].map(withCommas), bar && { text: bar, style: "cyan" }] };
    });
  };
  const numbers = ["RUNS", "SAVED", "TOKENS"];
  const taskHeader = ["TASK", ...numbers].map((text): Cell => ({ text, style: "bold" }));
  return grid(
    [{ title: "DAY", holds: "id" }, ...numbers.map((title): Column => ({ title, holds: "number" })), ""],
    [...rowsOf(days), { cells: [] }, { cells: taskHeader }, ...rowsOf(tasks)],
  );
}
