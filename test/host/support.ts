import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Result, Scratch } from "../support/scratch.ts";

export function read(...path: string[]): string {
  return readFileSync(join(...path), "utf8");
}

export function userSkill(scratch: Scratch): string {
  return join(scratch.env.HOME!, ".agents/skills/loop");
}

export function rulePath(scratch: Scratch): string {
  return join(scratch.codexHome, "rules/codex-loop.rules");
}

export function runInstalled(scratch: Scratch, ...args: string[]): Promise<Result> {
  return scratch.spawn(process.execPath, [join(userSkill(scratch), "scripts/loop.mjs"), ...args]).done;
}

/** The command that the installed SKILL.md tells the agent to type for a verb such as "add time". */
export function wakeCommand(scratch: Scratch, verb: string): string {
  const [group, word = ""] = verb.split(" ");
  const lines = read(userSkill(scratch), "SKILL.md").split("\n");
  return lines
    .find((line) => line.includes(` ${group} VERB `))!
    .replace("VERB", word)
    .trim();
}
