import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { candidatesFor } from "../../src/cli/completion/candidates.ts";
import { addRun, addTask, changed } from "../inbox/night.ts";
import { needs } from "../support/needs.ts";
import { Scratch } from "../support/scratch.ts";

/** The cursor is at the end of each line. */
const LINES: [line: string, offered: string][] = [
  ["re", "resume retry review reply"],
  ["workflow h", "health heartbeat"],
  ["inbox ", "clear"],
  ["logs ", "deps ci"],
  ["ls --a", "--all"],
  ["accept ", "deps"],
  ["cancel DEPS-none ci ", "deps"],
  ["reply ci ", ""],
  ["start --worktree --wor", ""],
  ["start --session ", "fresh resume"],
  ["start --after-task=c", "--after-task=ci"],
  ["do --each ", "files"],
  ["do --p", "--prompt --prompt-file --plan --protect"],
  ["do --plan ", "files"],
  ["do --repeat --lo", "--lower"],
  ["do --hi", "--higher"],
  ["accept --th", "--through"],
  ["add re", "reset"],
  ["add reset --to ", "self"],
  ["add reset --max", "--max-fires"],
  ["completion ", "bash zsh fish"],
  ["config set codex.bi", "codex.binary"],
  ["nonsense --bad x", ""],
];

describe("completion", () => {
  const scratch = new Scratch({ after });
  before(() => {
    scratch.store.update((draft) => {
      for (const id of ["deps", "ci"]) addTask(scratch, draft, id, { prompt: "$(touch ran)\nsecond line" });
      addRun(scratch, draft, "deps", changed("f".repeat(40), draft.now));
    });
  });

  for (const [line, offered] of LINES)
    it(`after "${line}" offers ${offered || "nothing"}`, async () => {
      const words = ["--state-root", scratch.root, "--config", scratch.write("config.json", "{}"), ...line.split(" ")];
      const found = await candidatesFor(words.slice(0, -1), words.at(-1)!);
      assert.equal(found === "files" ? found : found.map(([word]) => word).join(" "), offered);
    });

  it("gives bash task ids, a flag's values and files", needs("bash"), async () => {
    scratch.write("work/to do.md", "");
    const script = `eval "$(codex-loop completion bash)"
      tab() { COMP_LINE=$1 COMP_POINT=\${#1}; _codex_loop codex-loop "$2"; printf '%s,' "\${COMPREPLY[@]}"; echo; }
      tab 'codex-loop logs ' ''; tab 'codex-loop start --recipe=wa' wa; tab 'codex-loop do --each to' to; ls`;
    assert.equal(
      (await scratch.spawn("bash", ["-c", script]).done).stdout,
      "deps,ci,\nwatch-ci,watch-log,\nto do.md,\nto do.md\n",
    );
  });
});
