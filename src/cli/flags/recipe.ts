// `--recipe`: a task file's keys become flags, beneath those that were typed.
import { Refusal } from "../../base/errors.ts";
import { Git } from "../../changes/git/git.ts";
import { partsOfLoopSpec } from "../../schedule/loop-spec.ts";
import { absolutePath, projectTop } from "../../system/paths.ts";
import { notOverridden, readTaskFile, recipePath } from "../../task-file/task-file.ts";
import type { Arguments } from "../arguments.ts";
import type { Command } from "../command.ts";
import type { Session } from "../session.ts";
import { readLoopWords } from "./loop-words.ts";
import { flagsOf } from "./task-file.ts";
import { hasPromptFlag, surroundings } from "./task.ts";
import { TIMING_FLAGS } from "./timing.ts";
import { clearedFlags, parseWorkspace } from "./values.ts";

type Given = Arguments["flags"];

/** The recipe's keys that a typed flag replaces, beside the one of its own name. */
const ALSO_REPLACES = new Map([
  ["prompt-file", ["prompt"]],
  ["no-memory", ["memory"]],
  ["in-place", ["worktree", "setup", "base"]],
  ["to", ["memory"]],
]);

export async function withRecipe(
  name: string,
  command: Command,
  flags: Given,
  words: string[],
  session: Session,
): Promise<Given> {
  const typed = String(flags.recipe);
  const path = /\/|\.md$/i.test(typed) ? absolutePath(typed) : recipePath(typed, "--recipe");
  const project = projectTop(process.cwd());
  const { settings } = readTaskFile(path, project);

  const cleared = clearedFlags(flags.clear as string[] | undefined);
  const inWords =
    name === "start" ? saidInWords(words, flags, session) : name === "do" && words.length > 0 ? ["prompt"] : [];
  const given = [...Object.keys(flags), ...cleared, ...inWords];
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
function saidInWords(words: string[], flags: Given, session: Session): string[] {
  const { hasCadence, hasPrompt } = partsOfLoopSpec(words.join(" "));
  if (!hasCadence && !hasPrompt) return [];
  // Beside the recipe's schedule, an unclear cadence would pass for a prompt. Here it is refused, as without a recipe.
  const around = surroundings(session, () => session.zone(flags.tz?.toString()));
  const isPromptElsewhere = !hasPrompt || hasPromptFlag(flags);
  const typed = hasPrompt ? flags : { prompt: undefined, ...flags };
  const { timing } = readLoopWords(words, isPromptElsewhere ? "PROMPT" : undefined, typed, around);
  const isInterval = timing?.kind === "interval";
  return [...(hasPrompt ? ["prompt"] : []), ...(timing ? [isInterval ? "interval" : "when"] : [])];
}

/** A recipe whose base is `@{upstream}` is refused at once on a branch that has none. */
async function branchMeantBy(revision: string, workspace: string): Promise<string> {
  const git = new Git(workspace, process.env);
  const branch = await git.text(["rev-parse", "--abbrev-ref", "--verify", "--quiet", revision]).catch(() => "");
  if (branch !== "") return branch;
  throw new Refusal(
    `The recipe's base, ${revision}, names no branch in ${workspace}. Push this branch with git push -u, or give --base REMOTE/BRANCH.`,
  );
}
