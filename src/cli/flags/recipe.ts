// `--recipe`: a task file's keys become flags, beneath those that were typed.
import { Refusal } from "../../base/errors.ts";
import { Git } from "../../host/git.ts";
import { parseLoopSpec } from "../../schedule/loop-spec.ts";
import { absolutePath } from "../../system/paths.ts";
import { repositoryTop } from "../../task-file/folder.ts";
import { notOverridden, readTaskFile, recipePath, SCHEDULE_KEYS } from "../../task-file/task-file.ts";
import type { Arguments } from "../arguments.ts";
import type { Command } from "../command.ts";
import { flagsOf } from "./task-file.ts";
import { TIMING_FLAGS } from "./timing.ts";
import { parseWorkspace } from "./values.ts";

type Given = Arguments["flags"];

/** The recipe's keys that a typed flag replaces, beside the one of its own name. */
const ALSO_REPLACES = new Map([
  ["prompt-file", ["prompt"]],
  ["no-memory", ["memory"]],
  ["in-place", ["worktree", "setup", "base"]],
  ["to", ["memory"]],
]);

export async function withRecipe(name: string, command: Command, flags: Given, words: string[]): Promise<Given> {
  const typed = String(flags.recipe);
  const path = /\/|\.md$/i.test(typed) ? absolutePath(typed) : recipePath(typed, "--recipe");
  const project = repositoryTop(process.cwd()) ?? process.cwd();
  const { settings } = readTaskFile(path, project);

  const cleared = [flags.clear ?? []].flat().map((flag) => String(flag).trim().toLowerCase().replace(/^--/, ""));
  const given = [...Object.keys(flags), ...cleared, ...(name === "start" ? saidInWords(words) : [])];
  // An item has no schedule, but may wait for another task.
  const noSchedule = "interval" in command.flags ? [] : Object.keys(TIMING_FLAGS);
  const replaced = new Set(given.flatMap((flag) => [flag, ...(ALSO_REPLACES.get(flag) ?? [])]));
  const kept = notOverridden(settings, replaced).filter(({ key }) => !noSchedule.includes(key));
  const taken: Given = flagsOf(kept, project);

  const turnedOff = kept.flatMap(({ key, value }) => (value === false && key !== "read-only" ? key : []));
  if (turnedOff.includes("memory") && name === "start") taken["no-memory"] = true;
  const clear: Given = name === "edit" ? { clear: [...cleared, ...turnedOff] } : {};
  if (typeof taken.base === "string" && taken.base.startsWith("@{"))
    taken.base = await branchMeantBy(taken.base, parseWorkspace(String(flags.cwd ?? taken.cwd ?? ".")));
  return { ...taken, ...flags, ...clear };
}

/** The flags that `start`'s words stand for: a cadence, a prompt, or both. */
function saidInWords(words: string[]): string[] {
  if (words.length === 0) return [];
  const text = words.join(" ");
  const placeholder = "prompt";
  const { prompt } = parseLoopSpec(`${text} ${placeholder}`);
  if (prompt === placeholder) return SCHEDULE_KEYS;
  return parseLoopSpec(text).prompt === text.trim() ? ["prompt"] : ["prompt", ...SCHEDULE_KEYS];
}

/** Left as it is, `@{upstream}` would follow the user to whichever branch they check out next. */
async function branchMeantBy(revision: string, workspace: string): Promise<string> {
  const git = new Git(workspace, process.env, new AbortController().signal);
  const branch = await git.query("rev-parse", "--abbrev-ref", "--verify", "--quiet", revision).catch(() => "");
  if (branch !== "") return branch.trim();
  throw new Refusal(
    `The recipe's base, ${revision}, names no branch in ${workspace}. Push this branch with git push -u, or give --base REMOTE/BRANCH.`,
  );
}
