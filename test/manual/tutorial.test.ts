// Types the tutorial's own commands, and compares what they print with what the page shows.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { read } from "../host/support.ts";
import { Reviewer } from "../review/reviewer.ts";
import { trust, useRealCodex } from "../support/real-codex.ts";
import { PROJECT, Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const PAGE = read(PROJECT, "references/tutorial.md");

/** The first row whose words are in the prompt is the model's turn. Later prompts quote earlier work, so theirs come first. */
const TURNS = [
  ["disk full", "@model reply The disk is full, so totals.csv was not written."],
  ["gave NaN", "@model reply round got a string with a decimal comma."],
  ["Add a README", "@model run echo 'Test with: node test.mjs' >README.md\n@model reply Add a README"],
  ["Add a function floor", "@model run echo 'export const floor = Math.floor;' >>round.mjs\n@model reply Add floor"],
  ["fix the rounding", "@model run sed -i 's/Math.abs(x)/x/' round.mjs\n@model reply Keep the sign when rounding"],
];

/** What differs from one day to the next: instants, durations, process ids, and the ids of threads and commits. */
const VARYING =
  /\d{4}-\d\d-\d\d([T ][\d:.]+(Z| \+00:00))?|\b\w{3} \d\d:\d\d\b|\b(\d+m)?[\d.]+s\b|pid \d+|\b[0-9a-f]{7,8}\b(-[0-9a-f-]{27})?/g;

function steady(text: string): string {
  return text.replace(VARYING, "_").replace(/\s+/g, " ").trim();
}

/** In the page's output, `…` stands for any text. */
function patternOf(shown: string): RegExp {
  const parts = steady(shown)
    .split("…")
    .map((part) => part.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(`^${parts.join(".*")}$`);
}

/** An sh block is pasted whole and prints nothing. A console block has commands, each with its output. */
function steps(): { command: string; shown: string }[] {
  return [...PAGE.matchAll(/^```(sh|console)\n(.*?)^```/gms)].flatMap(([, kind, block = ""]) =>
    kind === "sh"
      ? { command: block, shown: "" }
      : [...block.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)].map(([, command = "", shown = ""]) => ({
          command,
          shown,
        })),
  );
}

test("the tutorial's commands print what its page shows, on the real Codex", async (t) => {
  const scratch = new Scratch(t);
  const model = await useRealCodex(scratch);
  model.scriptFor = (prompt) => TURNS.find(([words]) => prompt.includes(words!))![1]!;
  trust(scratch, join(scratch.home, "loop-tutorial"));
  scratch.write("home/.gitconfig", "[user]\nname = Reader\nemail = reader@example.com\n");

  const type = async (command: string) => {
    const script = `exec 2>&1; if [ -d ~/loop-tutorial ]; then cd ~/loop-tutorial; fi\n${command}`;
    const { code, stdout } = await scratch.spawn("sh", ["-ec", script], { cwd: scratch.home }).done;
    assert.equal(code, 0, `${command}\n${stdout}`);
    return stdout.replaceAll(scratch.home, "~");
  };
  const review = async (key: string) => {
    const reviewer = new Reviewer(scratch, ["review"]);
    return (await reviewer.sees()) + (await reviewer.endsWith(key)).shown;
  };
  const isAsked = () => scratch.store.read().tasks.some(({ status }) => status.run ?? status.next?.requestedAt);

  for (const { command, shown } of steps()) {
    const key = /\? \[[a-z,]+\] (\w)$/m.exec(shown)?.[1];
    const printed = key ? await review(key) : await type(command);
    assert.match(steady(printed), patternOf(shown), `$ ${command}\n${printed}\nThe page shows:\n${shown}`);
    // A reader would not type the next command before the daemon has asked the gate.
    if (command.includes("run-now")) await until("the daemon has looked", () => !isAsked());
  }
  assert.equal(model.tokensServed, 560, "every turn that the page promises has been made");
});
