import { ifGiven, parseWhole } from "../../base/values.ts";
import { parseInstant, toIso } from "../../schedule/instant.ts";
import { nextSlots } from "../../schedule/schedule.ts";
import { parseWhen, requireFutureSlot } from "../../schedule/when.ts";
import { defineCommand } from "../command.ts";
import { requireOneZone, ZONE_FLAG } from "../flags/timing.ts";
import { write } from "../terminal.ts";
import { dayFieldsNote, slotLines } from "../views/task-view.ts";

export const next = defineCommand({
  usage: "TEXT",
  about: 'TEXT is any schedule that --when takes, such as "weekdays 9am" or a cron expression. next adds no task.',
  words: [1, Infinity],
  flags: {
    from: { value: "ISO", help: "count from this time (default: now)" },
    ...ZONE_FLAG,
    count: { value: "N", help: "how many times to show (default 5)" },
  },
  examples: [`next every weekday at 9:30am`, `next "0 0 29 2 *" --tz UTC --count 2`],
  run({ flags, words, session }) {
    const zone = session.zone(flags.tz);
    const from = ifGiven(flags.from, (text) => parseInstant(text, "--from", () => zone)) ?? Date.now();
    const schedule = parseWhen(words.join(" "), zone, from);
    requireOneZone(schedule, flags.tz);
    requireFutureSlot(schedule, from);
    const slots = nextSlots(schedule, from, ifGiven(flags.count, (text) => parseWhole(text, "--count", 1, 1000)) ?? 5);
    session.show(
      () => slots.map(toIso),
      () => [`Next, in ${schedule.zone}:`, ...slotLines(schedule, slots, from), ...dayFieldsNote(schedule)],
    );
    if (session.json) for (const note of dayFieldsNote(schedule)) write(2, `${note}\n`);
  },
});
