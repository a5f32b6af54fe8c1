import assert from "node:assert/strict";
import { describe, test } from "node:test";
import fc from "fast-check";
import { Refusal } from "../../src/base/errors.ts";
import { parseCron } from "../../src/schedule/cron.ts";
import { DAY, formatDuration, HOUR, MINUTE, parseDuration, parseInterval } from "../../src/schedule/duration.ts";
import { formatInZone, parseInstant, toIso } from "../../src/schedule/instant.ts";
import { anchoredAt, missedSlots, nextSlots } from "../../src/schedule/schedule.ts";
import { movedToZone, parseAt, parseWhen, requireFutureSlot } from "../../src/schedule/when.ts";
import { parseZone } from "../../src/schedule/zone.ts";

const WEDNESDAY = Date.parse("2026-06-03T10:00Z");
const utc = () => "UTC";

function holds<Values extends unknown[]>(property: fc.IProperty<Values>): void {
  fc.assert(property, { seed: 7, numRuns: 300 });
}

function upcoming(text: string, count = 2): string[] {
  return nextSlots(parseWhen(text, "UTC", WEDNESDAY), WEDNESDAY, count).map((slot) => toIso(slot).slice(5, 16));
}

/** The text as someone else might type it. */
function retyped(text: string): fc.Arbitrary<string> {
  const gaps = fc.constantFrom(" ", "  ", "\t");
  return fc
    .tuple(fc.mixedCase(fc.constant(text)), gaps, fc.constantFrom("", " ", "\r\n"))
    .map(([cased, gap, edge]) => edge + cased.replaceAll(" ", gap) + edge);
}

describe("durations", () => {
  test("any duration reads back from its own spelling, in any case", () => {
    const spelt = fc
      .integer({ min: 1, max: 3650 * 86_400 })
      .chain((seconds) => fc.tuple(fc.constant(seconds * 1000), retyped(formatDuration(seconds * 1000))));
    holds(fc.property(spelt, ([ms, text]) => parseDuration(text, "x") === ms));
  });

  test("parts add up, and only an interval is rounded up to whole minutes", () => {
    holds(
      fc.property(fc.nat(99), fc.nat(99), fc.nat(999), fc.integer({ min: 1, max: 999 }), (d, h, m, s) => {
        const seconds = ((d * 24 + h) * 60 + m) * 60 + s;
        assert.equal(parseDuration(`${d} days ${h} hours ${m} min ${s} seconds`, "x"), seconds * 1000);
        assert.equal(parseInterval(`${d}d${h}h${m}m${s}s`, "x"), Math.ceil(seconds / 60) * MINUTE);
      }),
    );
  });

  test("what is no duration is refused with its flag and an example", () => {
    for (const text of ["", "5", "0m", "-5m", "1,5h", "5ms", "5x", "2 months", "1e3s", "m", "5m later"]) {
      assert.throws(() => parseDuration(text, "--timeout"), /--timeout: .* like 90s/, text);
    }
    assert.deepEqual([parseDuration("1.5h", "x"), parseDuration("2 weeks", "x")], [90 * MINUTE, 14 * DAY]);
    assert.throws(() => parseDuration("3650d1s", "x"), /limit of 3650d/);
  });
});

describe("instants", () => {
  const instants = fc.integer({ min: 0, max: Date.parse("2100-01-01") });

  test("an instant reads back from any offset", () => {
    const quarters = fc.integer({ min: -48, max: 56 });
    holds(
      fc.property(instants, quarters, fc.constantFrom(":", ""), (instant, quarter, colon) => {
        const size = toIso(Math.abs(quarter) * 15 * MINUTE).slice(11, 16);
        const offset = (quarter < 0 ? "-" : "+") + size.replace(":", colon);
        return parseInstant(toIso(instant + quarter * 15 * MINUTE).replace("Z", offset), "x", utc) === instant;
      }),
    );
  });

  test("a date as it is printed, less its weekday, reads back", () => {
    const zones = fc.constantFrom("America/St_Johns", "Asia/Kathmandu", "Europe/Paris");
    holds(
      fc.property(instants, zones, (instant, zone) => {
        const second = instant - (instant % 1000);
        return parseInstant(formatInZone(second, zone).slice(4), "x", utc) === second;
      }),
    );
  });

  test("exactly the days that the calendar has are taken", () => {
    const pad = (number: number) => String(number).padStart(2, "0");
    const dates = fc.tuple(
      fc.constantFrom(2027, 2028, 2100, 2400),
      fc.nat(13),
      fc.constantFrom(0, 1, 28, 29, 30, 31, 32),
    );
    holds(
      fc.property(dates, ([year, month, day]) => {
        const length = [0, 31, year === 2028 || year === 2400 ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 0][
          month
        ]!;
        const read = () => parseInstant(`${year}-${pad(month)}-${pad(day)}T12:00`, "x", utc);
        if (day >= 1 && day <= length) assert.equal(read(), Date.UTC(year, month - 1, day, 12));
        else assert.throws(read, /not on the calendar/);
      }),
    );
  });

  test("a time with no offset is in the zone, also when the clocks skip or repeat it", () => {
    const inNewYork = (text: string) => toIso(parseInstant(text, "x", () => "America/New_York"));
    assert.equal(inNewYork("2026-07-01 09:00"), "2026-07-01T13:00:00.000Z");
    assert.equal(inNewYork("2026-03-08T02:30"), "2026-03-08T07:00:00.000Z");
    assert.equal(inNewYork("2026-11-01T01:30"), "2026-11-01T05:30:00.000Z");
  });

  test("other ways to write a time are refused", () => {
    for (const text of [
      "tomorrow 9",
      "01/02/2030",
      "2030-01-02T24:00",
      "2030-01-02T09:60",
      "2030-01-02T09:00+02:",
      "1893456000",
    ]) {
      assert.throws(() => parseInstant(text, "--at", utc), /--at: .* like 2030-05-17T09:30/, text);
    }
  });

  test("a zone takes any letter case, but no abbreviation that could mean another place", () => {
    assert.deepEqual(
      [" europe/paris ", "utc", "Asia/Kolkata"].map((text) => parseZone(text, "--tz")),
      ["Europe/Paris", "UTC", "Asia/Kolkata"],
    );
    for (const text of ["BST", "est", "+02:00", "Paris", "Mars/Olympus"]) {
      assert.throws(() => parseZone(text, "--tz"), /--tz: .*Europe\/Paris/, text);
    }
  });
});

describe("cron", () => {
  test("lists, ranges and steps allow exactly the values that they spell", () => {
    const term = fc.tuple(fc.nat(59), fc.nat(59), fc.integer({ min: 1, max: 60 }));
    holds(
      fc.property(fc.array(term, { minLength: 1, maxLength: 4 }), (terms) => {
        const ranges = terms.map(([first, second, by]) => ({
          from: Math.min(first, second),
          to: Math.max(first, second),
          by,
        }));
        const allowed = [...Array.from({ length: 60 }).keys()].filter((minute) =>
          ranges.some(({ from, to, by }) => minute >= from && minute <= to && (minute - from) % by === 0),
        );
        const text = ranges.map(({ from, to, by }) => `${from}-${to}/${by}`).join(",");
        assert.deepEqual(
          parseCron(`${text} 0 * * *`).times,
          allowed.map((minute) => minute * MINUTE),
        );
      }),
    );
  });

  test("names, 7 for Sunday and macros mean the same as numbers", () => {
    const pairs = {
      "0 9 * JAN-Mar,dec Mon-FRI": "0 9 * 1-3,12 1-5",
      "0 9 * july wednesday": "0 9 * 7 3",
      "0 9 * * fri-sun": "0 9 * * 0,5,6",
      "0 9 * * 5-7": "0 9 * * 0,5,6",
      "0 9 * * sun-tue": "0 9 * * 0-2",
      "10/20 9 * * */2": "10,30,50 9 * * 0,2,4,6",
      "@Hourly": "0 * * * *",
      "@daily": "0 0 * * *",
      "@weekly": "0 0 * * 0",
      "@monthly": "0 0 1 * *",
      "@yearly": "0 0 1 1 *",
    };
    for (const [named, numeric] of Object.entries(pairs)) assert.deepEqual(parseCron(named), parseCron(numeric), named);
  });
});

describe("--when", () => {
  const FORMS = {
    "in 30m": ["06-03T10:30"],
    "in 2h": ["06-03T12:00"],
    "once in 45m": ["06-03T10:45"],
    "once in 1h": ["06-03T11:00"],
    "2026-07-01 08:15": ["07-01T08:15"],
    "every 5m": ["06-03T10:05", "06-03T10:10"],
    "every 2 hours": ["06-03T12:00", "06-03T14:00"],
    "every 90s": ["06-03T10:02", "06-03T10:04"],
    "every hour": ["06-03T11:00", "06-03T12:00"],
    "daily 9:05": ["06-04T09:05", "06-05T09:05"],
    "daily 10:00": ["06-04T10:00", "06-05T10:00"],
    "every day at 23:59": ["06-03T23:59", "06-04T23:59"],
    "weekdays 09:30": ["06-04T09:30", "06-05T09:30", "06-08T09:30"],
    "weekends 0:00": ["06-06T00:00", "06-07T00:00", "06-13T00:00"],
    "mon,thu 18:00": ["06-04T18:00", "06-08T18:00"],
    "sun, sat 7:00": ["06-06T07:00", "06-07T07:00"],
    "mon - wed 11:00": ["06-03T11:00", "06-08T11:00"],
    "every monday 9:00": ["06-08T09:00", "06-15T09:00"],
    'cron "*/20 9-10 * * 1-5"': ["06-03T10:20", "06-03T10:40", "06-04T09:00"],
    "cron 0 0 1 * *": ["07-01T00:00", "08-01T00:00"],
    "15 4 * * sat": ["06-06T04:15", "06-13T04:15"],
    "9am": ["06-04T09:00"],
    "tomorrow noon": ["06-04T12:00"],
    hourly: ["06-03T11:00", "06-03T12:00"],
    "mondays 9:00": ["06-08T09:00", "06-15T09:00"],
    "monday to friday 9:00": ["06-04T09:00", "06-05T09:00", "06-08T09:00"],
    "daily 9:00,17:00": ["06-03T17:00", "06-04T09:00"],
    "mon thu 18:00": ["06-04T18:00", "06-08T18:00"],
    "CRON_TZ=UTC 0 9 * * *": ["06-04T09:00", "06-05T09:00"],
    "CRON_TZ=Europe/Paris @daily": ["06-03T22:00", "06-04T22:00"],
    "0 9, 17 * * *": ["06-03T17:00", "06-04T09:00"],
    "@weekly": ["06-07T00:00", "06-14T00:00"],
  };

  test("every form gives its times, in any letter case and spacing", () => {
    for (const [text, expected] of Object.entries(FORMS)) {
      const count = Math.max(2, expected.length);
      assert.deepEqual(upcoming(text, count), expected, text);
      const property = fc.property(retyped(text), (typed) => assert.deepEqual(upcoming(typed, count), expected));
      fc.assert(property, { seed: 7, numRuns: 15 });
    }
  });

  test("a list of days and a time is due on just those days at that time", () => {
    const names = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
    holds(
      fc.property(fc.shuffledSubarray(names, { minLength: 1 }), fc.nat(23), fc.nat(59), (days, hour, minute) => {
        const schedule = parseWhen(`${days.join(",")} ${hour}:${String(minute).padStart(2, "0")}`, "UTC", WEDNESDAY);
        const slots = nextSlots(schedule, WEDNESDAY, days.length);
        assert.deepEqual(new Set(slots.map((slot) => names[new Date(slot).getUTCDay()])), new Set(days));
        assert.ok(slots.every((slot) => slot % DAY === hour * HOUR + minute * MINUTE && slot <= WEDNESDAY + 7 * DAY));
      }),
    );
  });

  test("a wrong schedule is refused by its wrong part, with an example", () => {
    const wrong = {
      "0 9 ? * 1": /day of month "\?" uses "\?"/,
      "0 9 L * *": /uses "L"/,
      "0 9 * * 5L": /uses "L"/,
      "0 9 15W * *": /uses "W"/,
      "0 9 * * 5#2": /uses "#"/,
      "0 22-2 * * *": /hour "22-2" is a wrap-around/,
      "60 9 * * *": /minute "60" is not in 0-59/,
      "0 9 0 * *": /day of month "0" is not in 1-31/,
      "0 9 * foo *": /month "foo" is not in 1-12 or a name/,
      "*/0 * * * *": /needs a step/,
      "*/90 * * * *": /needs a step/,
      "0 9 * *": /has 4/,
      "0 0 9 * * *": /has 6/,
      "0 0 30 2 *": /never comes/,
      "@reboot": /not a cron macro/,
      "daily 24:00": /"24:00" is not a time of day/,
      "daily 13pm": /"13pm" is not a time of day/,
      "daily at 5": /neither am nor pm.*"daily at 17:00" or "daily at 05:00"/,
      "mon,fry 9:00": /"mon,fry 9:00" is not a schedule/,
      "daily 9:00 sharpish": /"sharpish" was not understood/,
      "every 0m": /"0m" is not a duration/,
      "in 5": /"in 5" is not a schedule/,
      mondays: /has no time of day/,
      "monthly on the 32nd at 9": /day of month "32"/,
      "every 5m 3 days": /more than one duration/,
      "0 9 * * 1; 30 9 * * 2": /name different days/,
      "2026-06-03T09:59": /is in the past/,
    };
    for (const [text, problem] of Object.entries(wrong)) {
      const read = () => requireFutureSlot(parseWhen(text, "UTC", WEDNESDAY), WEDNESDAY);
      assert.throws(read, problem, text);
      assert.throws(read, /Example|like|such as|Use one of|Add a task/, text);
    }
  });

  test("a wildcard hour that only ever falls in a gap is refused", () => {
    const onlySkippedMidnights = parseWhen("30 */24 8-14 3 sun", "America/Havana", WEDNESDAY);
    assert.throws(() => requireFutureSlot(onlySkippedMidnights, WEDNESDAY), /never comes in America\/Havana/);
  });

  test("any text is either refused or gives rising times", () => {
    const atoms = '* * * * , - / 0 1 5 29 31 99 mon sun feb l ? # @ : every in cron daily 9:30 5m h " 2030-01-01'.split(
      " ",
    );
    const word = fc.array(fc.constantFrom(...atoms), { minLength: 1, maxLength: 3 }).map((parts) => parts.join(""));
    const likely = fc.oneof({ weight: 4, arbitrary: fc.constantFrom("*", "1", "5", "*/5", "1-5") }, word);
    const texts = fc.oneof(
      fc.string(),
      fc.array(word, { maxLength: 3 }),
      fc.array(likely, { minLength: 5, maxLength: 5 }),
    );
    holds(
      fc.property(texts, (words) => {
        let schedule;
        try {
          schedule = parseWhen([words].flat().join(" "), "Europe/Paris", WEDNESDAY);
        } catch (error) {
          return error instanceof Refusal;
        }
        const slots = nextSlots(schedule, WEDNESDAY, 3);
        return slots.length > 0 && slots.every((slot, index) => slot > (slots[index - 1] ?? WEDNESDAY));
      }),
    );
  });

  test("an anchored grid of whole days keeps its time on the wall clock, and a shorter one real time", () => {
    const thursday = Date.parse("2026-10-15T07:00Z");
    const anchored = (text: string) => anchoredAt(parseWhen(text, "Europe/Paris", WEDNESDAY) as never, thursday);
    const after = (text: string) =>
      nextSlots(anchored(text), thursday, 2).map((slot) => formatInZone(slot, "Europe/Paris"));
    assert.deepEqual(after("every 14d"), ["Thu 2026-10-29 09:00 +01:00", "Thu 2026-11-12 09:00 +01:00"]);
    assert.deepEqual(after("every 252h"), ["Sun 2026-10-25 20:00 +01:00", "Thu 2026-11-05 08:00 +01:00"]);
    const missedAt = (time: string) => missedSlots(anchored("every 1d"), thursday, Date.parse(`2026-10-26T${time}Z`));
    assert.deepEqual(missedAt("07:59"), { count: 10, latest: Date.parse("2026-10-25T08:00Z") });
    assert.deepEqual(missedAt("08:00"), { count: 11, latest: Date.parse("2026-10-26T08:00Z") });
  });

  test("--at takes the phrases for one time, and a change of zone moves only a time of day", () => {
    const at = (text: string) => parseAt(text, "UTC", WEDNESDAY);
    const inParis = (text: string) => toIso(nextSlots(movedToZone(at(text), "Europe/Paris"), 0, 1)[0]!).slice(5, 16);
    assert.deepEqual(["friday 5pm", "tomorrow 9:00", "in 2h"].map(inParis), [
      "06-05T15:00",
      "06-04T07:00",
      "06-03T12:00",
    ]);
    assert.throws(() => at("mondays 9:00"), /repeats\. Give it to --when/);
  });

  test("a year of missed one-minute slots is counted in full", () => {
    const now = WEDNESDAY + 365 * DAY + 1000;
    for (const text of ["every 1m", "* * * * *"]) {
      const missed = missedSlots(parseWhen(text, "America/New_York", WEDNESDAY), WEDNESDAY, now);
      assert.deepEqual(missed, { count: 525_600, latest: now - 1000 }, text);
    }
  });
});
