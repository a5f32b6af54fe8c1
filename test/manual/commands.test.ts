// The pages that are mostly commands to copy, read by the command line's own parser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { parseArguments } from "../../src/cli/arguments.ts";
import { takeName } from "../../src/cli/command-name.ts";
import { GLOBAL_FLAGS } from "../../src/cli/command.ts";
import { readLoopWords } from "../../src/cli/flags/loop-words.ts";
import { COMMANDS } from "../../src/cli/table.ts";
import { read } from "../host/support.ts";
import { PROJECT } from "../support/scratch.ts";

const AROUND = { now: Date.parse("2030-05-17T12:00Z"), zone: () => "UTC" };

/** The words of each command in backticks. These pages quote only with single quotes. */
function commandsOn(page: string): string[][] {
  return [...read(PROJECT, page).matchAll(/`codex-loop (?!COMMAND)([^`]+)`/g)].map(([, line = ""]) =>
    [...line.matchAll(/'([^']*)'|\S+/g)].map(([word, quoted]) => quoted ?? word),
  );
}

async function requireParses(argv: string[]): Promise<void> {
  const { name, tokens } = takeName(argv);
  const command = await COMMANDS.find((entry) => entry.name === name)?.load();
  assert.ok(command, "there is no such command");
  const { flags, words } = parseArguments(tokens, { ...command.flags, ...GLOBAL_FLAGS });
  const [least, most] = command.words ?? [0, 0];
  assert.ok(least <= words.length && words.length <= most, `it does not take ${words.length} words`);
  if (name === "start" && !flags.recipe)
    assert.ok(readLoopWords(words, flags.prompt?.toString(), flags, AROUND).timing, "it has no schedule");
}

for (const page of ["references/quick-reference.md", "SKILL.md"]) {
  test(`each command in the tables of ${page} parses`, async () => {
    const commands = commandsOn(page);
    assert.ok(commands.length > 20);
    for (const argv of commands) await assert.doesNotReject(requireParses(argv), argv.join(" "));
  });
}

test("the quick reference has every command", () => {
  const named = new Set(commandsOn("references/quick-reference.md").map((argv) => takeName(argv).name));
  assert.deepEqual(
    COMMANDS.map(({ name }) => name).filter((name) => !named.has(name)),
    [],
  );
});
