import assert from "node:assert/strict";
import { describe, test } from "node:test";
import fc from "fast-check";
import { Refusal } from "../../src/base/errors.ts";
import { DAY, formatDuration, MINUTE } from "../../src/schedule/duration.ts";
import { toIso } from "../../src/schedule/instant.ts";
import { parseCadenceAlone, parseLoopSpec, partsOfLoopSpec, UnclearLoop } from "../../src/schedule/loop-spec.ts";
import { runsPerDay } from "../../src/schedule/runs-per-day.ts";
import { nextSlots } from "../../src/schedule/schedule.ts";
import { parseAt, parseWhen } from "../../src/schedule/when.ts";
import { LOOPS, PROMPTS, REFUSED, SCHEDULES } from "./phrases.ts";

const NOW = Date.parse("2026-06-03T10:00Z");
const utc = () => "UTC";
const read = (text: string) => parseLoopSpec(text, utc, NOW);

function rows(table: string): string[][] {
  return table
    .trim()
    .split("\n")
    .map((line) => line.split(" | "));
}

/** Every wrong row is shown, and not only the first. */
function checkAll(table: string, check: (...row: string[]) => void): void {
  const wrong = rows(table).flatMap((row) => {
    try {
      check(...row);
      return [];
    } catch (error) {
      return `${row[0]} => ${error instanceof assert.AssertionError ? JSON.stringify(error.actual) : String(error)}`;
    }
  });
  assert.equal(wrong.length, 0, wrong.join("\n"));
}

function refusalOf(text: string): UnclearLoop {
  try {
    return assert.fail(`read as ${JSON.stringify(read(text))}`);
  } catch (error) {
    if (error instanceof UnclearLoop) return error;
    throw new Error(String(error), { cause: error });
  }
}

describe("phrases", () => {
  test("an interval makes a loop", () => {
    checkAll(LOOPS, (text, interval, prompt = "check CI") => {
      const { cadence, prompt: found } = read(text);
      const every = cadence?.kind === "interval" && formatDuration(cadence.everyMs);
      assert.deepEqual([every, found], [interval, prompt === "=" ? text : prompt]);
    });
  });

  test("a calendar or a one-shot has its times, and --when reads its text the same", () => {
    checkAll(SCHEDULES, (text, times, prompt = "check CI") => {
      const { cadence, prompt: found } = read(text);
      const expected = times.split(" ");
      assert.ok(cadence && cadence.kind !== "interval");
      for (const schedule of [cadence, parseWhen(cadence.text, "UTC", NOW)]) {
        const slots = nextSlots(schedule, NOW, Math.max(2, expected.length)).map((slot) => toIso(slot).slice(5, 16));
        assert.deepEqual([slots, found], [expected, prompt === "=" ? text : prompt]);
      }
    });
  });

  test("an unclear one is refused, and each rewording works", () => {
    checkAll(REFUSED, (text, cadence, flag) => {
      const { rewordings } = refusalOf(text);
      assert.equal(rewordings[0]?.cadence, cadence);
      if (flag)
        assert.equal(
          `--${Object.entries(rewordings[0].flags ?? {})
            .flat()
            .join(" ")}`,
          flag,
        );
      for (const each of rewordings) assert.ok(parseCadenceAlone(each.cadence, each.prompt, utc, NOW));
    });
  });

  test("the time that is offered for tonight lies in this night, also once it has begun", () => {
    for (const [now, cadence, at] of [
      ["06-03T22:59", "tonight at 23:00", "06-03T23:00"],
      ["06-03T23:30", "tonight at 0:00", "06-04T00:00"],
      ["06-04T01:10", "tonight at 2:00", "06-04T02:00"],
    ]) {
      const instant = Date.parse(`2026-${now}Z`);
      for (const word of ["tonight", "overnight"])
        assert.throws(() => parseAt(word, "UTC", instant), { cadences: [cadence] });
      assert.deepEqual(nextSlots(parseAt(cadence!, "UTC", instant), instant, 1), [Date.parse(`2026-${at}Z`)]);
    }
  });

  test("no part of an RRULE is passed over", () => {
    for (const [rule, message] of [
      ["FREQ=DAILY;BYHOUR=25", /"BYHOUR=25" is not supported/],
      ["FREQ=DAILY;BYHOUR=9;BYSECOND=30", /"BYSECOND=30" is not supported/],
      ["FREQ=YEARLY;BYWEEKNO=20", /"BYWEEKNO=20" is not supported/],
      ["FREQ=DAILY;BYHOUR=9;BYMONTH=7", /is not supported/],
      ["FREQ=MONTHLY;BYDAY=MO,TU;BYSETPOS=1;BYHOUR=9", /is not supported/],
      ["FREQ=DAILY;BYHOUR=9;BYHOUR=10", /BYHOUR twice/],
      ["RRULE:BYHOUR=9", /has no FREQ/],
      ["DTSTART:20300101T090000Z\nRRULE:FREQ=DAILY", /DTSTART is not read/],
    ] as const)
      assert.throws(() => parseWhen(rule, "UTC", NOW), message);
  });

  test("a prompt that only looks like a cadence stays whole", () => {
    checkAll(PROMPTS, (text) => assert.deepEqual(read(text), { cadence: undefined, prompt: text }));
  });

  test("any prompt comes back whole, wherever the interval stands", () => {
    const prompts = fc.string({ unit: "grapheme" }).map((text) => `do ${text} now`);
    const property = fc.property(prompts, fc.integer({ min: 1, max: 9999 }), (prompt, n) => {
      for (const spec of [`${n}m ${prompt}`, `/loop every ${n} minutes ${prompt}`, `${prompt} every ${n}m`])
        assert.deepEqual(read(spec), { cadence: { kind: "interval", everyMs: n * MINUTE }, prompt });
    });
    fc.assert(property, { seed: 7, numRuns: 200 });
    assert.equal(read("5m\r\n- first\r\n  second").prompt, "- first\r\n  second");
  });

  test("any jumble of these words is read or refused, and never breaks the reader", () => {
    const words = [LOOPS, SCHEDULES, REFUSED].flatMap((table) => rows(table).flatMap(([text]) => text!.split(" ")));
    const cadenceWords = words.filter((word) => !/^(check|CI)$/.test(word));
    const property = fc.property(fc.array(fc.constantFrom(...cadenceWords), { maxLength: 6 }), (jumble) => {
      try {
        const { cadence } = read(`${jumble.join(" ")} check CI`);
        if (cadence?.kind === "interval") return cadence.everyMs >= MINUTE;
        return cadence === undefined || nextSlots(cadence, NOW, 2).every(Number.isInteger);
      } catch (error) {
        if (error instanceof Refusal) return true;
        throw error;
      }
    });
    fc.assert(property, { seed: 7, numRuns: Number(process.env.JUMBLES ?? 2000) });
  });

  test("a prompt of the largest size is read to its end", () => {
    for (const filler of ["word ", "1,", "“", " "]) {
      const prompt = `do ${filler.repeat((255 * 1024) / Buffer.byteLength(filler))} now`;
      assert.deepEqual(read(`${prompt} every 5m`), { cadence: { kind: "interval", everyMs: 5 * MINUTE }, prompt });
    }
  });

  test("a text says which of a cadence and a prompt it gives", () => {
    assert.deepEqual(
      ["", "$loop 5m", "every morning", "check CI", "check CI hourly"].map((text) =>
        Object.values(partsOfLoopSpec(text)),
      ),
      [
        [false, false],
        [true, false],
        [true, false],
        [false, true],
        [true, true],
      ],
    );
  });

  test("runs a day are a mean over the year", () => {
    const of = (text: string) => runsPerDay(parseWhen(text, "UTC", NOW), NOW);
    assert.deepEqual(["every 5m", "weekdays 9:00", "daily 9:30,17:00", "every other friday 9:00", "in 5m"].map(of), [
      288,
      5 / 7,
      2,
      1 / 14,
      undefined,
    ]);
    assert.equal(runsPerDay({ kind: "interval", everyMs: 2 * DAY }, NOW), 0.5);
  });
});
