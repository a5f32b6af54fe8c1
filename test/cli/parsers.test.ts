import assert from "node:assert/strict";
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { Refusal, UsageError } from "../../src/base/errors.ts";
import { isObject } from "../../src/base/shape.ts";
import { parseArguments } from "../../src/cli/arguments.ts";
import { EMPTY, formatState, parseState } from "../../src/store/tasks-file.ts";
import { LineReader, linesFromEnd } from "../../src/system/lines.ts";
import { isDue, planRun } from "../../src/task/claim.ts";
import { reachableTasks, roundTrip, seeded } from "../support/arbitraries.ts";
import fc from "fast-check";

const anyText = fc.string({ unit: "binary" });

describe("the argument parser", () => {
  const specs = {
    prompt: { value: "TEXT", help: "" },
    arg: { value: "ARG", repeats: true, help: "" },
    json: { help: "", alias: "-j" },
  } as const;
  const awkward = fc.constantFrom(
    "--",
    "-",
    "-j",
    "--json",
    "--prompt",
    "--arg=",
    "--json=no",
    "--__proto__",
    "a=b\nc",
  );
  const token = fc.oneof(awkward, anyText);
  const value = token.filter((text) => text.trim() !== "");
  const given = fc.record({ value, attached: fc.boolean() });
  const spell = (flag: string, typed: { value: string; attached: boolean }) =>
    typed.attached ? [`${flag}=${typed.value}`] : [flag, typed.value];

  test("gives back any value as typed, in either spelling, and any words after --", () => {
    const property = fc.property(given, fc.array(given, { minLength: 1 }), fc.array(token), (prompt, args, words) => {
      const tokens = [...args.flatMap((arg) => spell("--arg", arg)), "first", ...spell("--prompt", prompt)];
      assert.deepEqual(parseArguments([...tokens, "--", ...words], specs), {
        flags: { prompt: prompt.value, arg: args.map((arg) => arg.value) },
        words: ["first", ...words],
        wordsBeforeDashes: 1,
      });
    });
    fc.assert(property, seeded(300));
  });

  test("gives only known flags for any tokens, or a usage error", () => {
    const property = fc.property(fc.array(token, { maxLength: 5 }), (tokens) => {
      const parsed = refusedOr(UsageError, () => parseArguments(tokens, specs));
      if (parsed instanceof Error) return;
      assert.ok(Object.keys(parsed.flags).every((name) => Object.hasOwn(specs, name)));
      assert.ok(parsed.words.every((word) => tokens.includes(word)));
    });
    fc.assert(property, seeded(1000));
  });
});

describe("the tasks file", () => {
  const states = fc.array(reachableTasks, { minLength: 1, maxLength: 3 }).map((tasks) => ({
    ...EMPTY,
    tasks: tasks.map((task, index) => ({ ...task, id: `t${index}` })),
    archived: { done: 1 },
  }));
  const parse = (text: string | Buffer) => parseState("/root/tasks.json", Buffer.from(text));
  const namesTheFile = (error: unknown) => error instanceof Refusal && error.message.includes("/root/tasks.json");

  test("reads back what was written, also after an editor has added a BOM, indents and CRLF", () => {
    const property = fc.property(states, (state) => {
      const text = formatState(state).toString();
      const edited = `\uFEFF${JSON.stringify(JSON.parse(text), null, 2).replaceAll("\n", "\r\n")}`;
      for (const saved of [text, edited])
        assert.deepEqual(roundTrip(parse(saved)), roundTrip({ version: 4, ...state }));
    });
    fc.assert(property, seeded(100));
  });

  test("follows each change to a long list, with one task to a line", () => {
    const property = fc.property(
      reachableTasks,
      fc.array(fc.tuple(fc.nat(120), fc.nat(1), fc.nat(1))),
      (task, edits) => {
        let tasks = Array.from({ length: 110 }, (_, index) => ({ ...task, id: `t${index}` }));
        for (const [step, [at, removed, added]] of edits.entries()) {
          tasks = tasks.toSpliced(at, removed, ...(added ? [{ ...task, id: `new${step}` }] : []));
          const lines = formatState({ ...EMPTY, tasks })
            .toString()
            .split('\n{"id":"')
            .slice(1);
          assert.deepEqual(
            lines.map((line) => line.split('"')[0]),
            tasks.map(({ id }) => id),
          );
        }
        assert.deepEqual(parse(formatState({ ...EMPTY, tasks })).tasks, roundTrip(tasks));
      },
    );
    fc.assert(property, seeded(10));
  });

  test("is refused by name when a task's line has been copied with its id", () => {
    const property = fc.property(states, ({ tasks }) => {
      assert.throws(
        () => parse(formatState({ ...EMPTY, tasks: [...tasks, tasks[0]!] }).toString()),
        /two tasks have the id t0/,
      );
    });
    fc.assert(property, seeded(10));
  });

  test("is refused by name wherever it is cut", () => {
    const property = fc.property(states, fc.nat(), (state, cut) => {
      const bytes = Buffer.from(formatState(state).toString().trimEnd());
      assert.throws(() => parse(bytes.subarray(0, cut % bytes.length)), namesTheFile);
    });
    fc.assert(property, seeded(100));
  });

  test("with any one value replaced is refused by name, or keeps all its tasks in a form that can be planned", () => {
    const junk = fc.constantFrom(undefined, null, true, -1, 1e300, "", "../up", [], {}, [null]);
    const property = fc.property(states, fc.nat(), junk, (state, position, replacement) => {
      const file = JSON.parse(formatState(state).toString());
      const places = placesIn(file);
      const [parent, key] = places[position % places.length]!;
      parent[key] = replacement;
      const parsed = refusedOr(Refusal, () => parse(JSON.stringify(file)));
      if (parsed instanceof Error) return assert.ok(namesTheFile(parsed));
      assert.equal(parsed.tasks.length, file.tasks.length);
      for (const task of parsed.tasks) assert.doesNotMatch(`${task.id}${task.status.run?.id}`, /\//);
      // A schedule's text is read when the task is due, and then holds up that task alone.
      if (key === "cron" || key === "zone") return;
      const now = state.tasks[0]!.status.createdAt + 3_600_000;
      for (const task of parsed.tasks.filter((stored) => isDue(stored, now)))
        assert.ok(planRun(task, "run", now).start.dueAt <= 8.64e15);
    });
    fc.assert(property, seeded(500));
  });
});

describe("the line readers", () => {
  const directory = mkdtempSync(join(tmpdir(), "codex-loop-lines-"));
  const path = join(directory, "lines");
  after(() => rmSync(directory, { recursive: true }));
  const MIB = 1024 * 1024;

  /** Lines are generated as recipes, which keeps a counterexample short enough to read. */
  const linesOf = (sizes: number[]) =>
    fc.array(fc.record({ unit: fc.constantFrom("a", "é", "🙂", "\r"), bytes: fc.constantFrom(...sizes) }), {
      maxLength: 6,
    });
  const textOf = (lines: { unit: string; bytes: number }[], isEnded: boolean) =>
    lines.map(({ unit, bytes }) => unit.repeat(bytes / Buffer.byteLength(unit))).join("\n") + (isEnded ? "\n" : "");
  const nonEmptyLines = (text: string) => text.split("\n").filter(Boolean);

  test("linesFromEnd gives every line, last first, wherever its blocks are cut", () => {
    const property = fc.property(
      linesOf([0, 1, 5, 16_382, 16_383, 16_384, 16_385, 50_000]),
      fc.boolean(),
      (lines, isEnded) => {
        const text = textOf(lines, isEnded);
        writeFileSync(path, text);
        assert.deepEqual([...linesFromEnd(path)], nonEmptyLines(text).reverse());
      },
    );
    fc.assert(property, seeded(200));
  });

  for (const [name, sizes, runs] of [
    ["short lines", [0, 1, 5, 300], 200],
    ["lines around its limit of 1 MiB", [0, 5, MIB - 1, MIB, MIB + 4, 2.5 * MIB], 40],
  ] as const) {
    test(`LineReader gives each line once and whole, however the file grows: ${name}`, () => {
      const cuts = fc.array(fc.integer({ min: 0, max: 100 }), { maxLength: 5 });
      const property = fc.property(linesOf([...sizes]), fc.boolean(), cuts, (lines, isEnded, percents) => {
        const text = textOf(lines, isEnded);
        const bytes = Buffer.from(text);
        const reader = new LineReader(path);
        const read = (final: boolean) =>
          Array.from(reader.blocks(final), (block) => nonEmptyLines(block.toString())).flat();
        writeFileSync(path, "");
        let written = 0;
        const seen = [...percents.toSorted((first, second) => first - second), 100].flatMap((percent) => {
          appendFileSync(path, bytes.subarray(written, (written = Math.floor((bytes.length * percent) / 100))));
          return read(false);
        });
        seen.push(...read(true));
        const expected = nonEmptyLines(text).filter((line) => Buffer.byteLength(line) <= MIB);
        assert.ok(seen.length === expected.length && seen.every((line, index) => line === expected[index]));
      });
      fc.assert(property, seeded(runs));
    });
  }
});

/** The result, or the error if it is of the one kind that is allowed. */
function refusedOr<T>(kind: typeof Refusal, action: () => T): T | Error {
  try {
    return action();
  } catch (error) {
    if (error instanceof kind) return error;
    throw error;
  }
}

function placesIn(value: unknown): [Record<string, unknown>, string][] {
  if (!isObject(value) && !Array.isArray(value)) return [];
  const parent = value as Record<string, unknown>;
  return Object.keys(parent).flatMap((key) => [[parent, key], ...placesIn(parent[key])]);
}
