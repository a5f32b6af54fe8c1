import { UsageError } from "../../base/errors.ts";
import { oneLine, quoted } from "../../base/text.ts";
import { defineCommand } from "../command.ts";
import { candidatesFor } from "../completion/candidates.ts";
import { FILES, SCRIPTS } from "../completion/scripts.ts";
import { write } from "../terminal.ts";

export const completion = defineCommand({
  usage: "bash|zsh|fish",
  about:
    "The script completes commands, flags and task ids. Save the script where your shell looks for completions (for zsh, a folder in $fpath), or source it from the shell's start-up file.",
  words: [1, 1],
  flags: {},
  examples: [
    "completion bash > ~/.local/share/bash-completion/completions/codex-loop",
    "completion zsh > ~/.zfunc/_codex-loop",
    "completion fish > ~/.config/fish/completions/codex-loop.fish",
  ],
  run({ words: [shell = ""], session }) {
    const script = SCRIPTS.get(shell.toLowerCase());
    if (script === undefined)
      throw new UsageError(`There is no completion for ${quoted(shell)}. Choose bash, zsh or fish.`);
    session.show(
      () => ({ script }),
      () => [script],
    );
  },
});

/** Each line of its output is a word, a tab and a description. */
export const completeWords = defineCommand({
  usage: "-- WORD…",
  words: [1, Infinity],
  flags: {},
  examples: ["complete-words -- accept fi"],
  async run({ words }) {
    const candidates = await candidatesFor(words.slice(0, -1), words.at(-1)!);
    const lines =
      candidates === "files" ? [FILES] : candidates.map(([word, about]) => `${word}\t${oneLine(about, 60)}`);
    write(1, lines.map((line) => `${line}\n`).join(""));
  },
});
