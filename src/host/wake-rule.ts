// The Codex rule of `skill install --allow-wakes`, and the lines that teach the agent to match it.
//
// A rule matches a prefix and cannot forbid what follows. But a flag that is given twice is refused, so the prefix
// itself fixes the two flags that reach further than a wake: where to write and what to connect to.
import { realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { Refusal } from "../base/errors.ts";
import { shellWord } from "../base/text.ts";
import { findUpwards, homeDirectory } from "../system/paths.ts";
import { MARK } from "./managed-file.ts";
import { nodeBinary } from "./program.ts";

const VERBS = { add: ["time", "goal", "stop", "approval"], wait: ["goal", "stop"] };

/** The sandbox guards a folder named .agents, but not the repository of dotfiles that it may be a link into. */
export function requireUnlinked(folder: string): void {
  const existing = findUpwards(folder, ".")!;
  const real = realpathSync(existing);
  if (real === join(realpathSync(homeDirectory()), relative(homeDirectory(), existing))) return;
  throw new Refusal(
    `${existing} leads to ${real}, where an agent might rewrite the script that the rule lets out of the sandbox. Make it a real directory, or leave out --allow-wakes.`,
  );
}

export function wakeRule(script: string, stateRoot: string): { rule: string; instructions: string } {
  // Full paths, since a bare name also matches a program of that name in the checkout.
  const program = [nodeBinary(), script];
  const pinned = ["--state-root", stateRoot, "--endpoint", "unix://"];
  const groups = Object.entries(VERBS);
  const rules = groups.map(
    ([group, verbs]) =>
      `prefix_rule(pattern=${JSON.stringify([...program, group, verbs, ...pinned])}, decision="allow")`,
  );
  const typed = (words: string[]) => words.map(shellWord).join(" ");
  const instructions = [
    "## Wakes without approval",
    "",
    "The user allows the commands below to run outside the sandbox unasked. Begin exactly as shown, with one of the",
    "listed words for VERB, and put the other arguments at the end, in plain quotes and with no variables.",
    ...groups.flatMap(([group, verbs]) => [
      "",
      `VERB is one of ${verbs.join(", ")}:`,
      "",
      `    ${typed([...program, group, "VERB", ...pinned])}`,
    ]),
  ];
  return { rule: `${[`# ${MARK}`, ...rules].join("\n")}\n`, instructions: `\n${instructions.join("\n")}\n` };
}
