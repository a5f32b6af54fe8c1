// From the task flags to a spec.
import { readingFlag, Refusal, UsageError } from "../../base/errors.ts";
import { didYouMean } from "../../base/suggest.ts";
import { quoted } from "../../base/text.ts";
import { ifGiven, requireModelName } from "../../base/values.ts";
import { parseEndpoint, parseThreadId } from "../../codex/app-server/endpoint.ts";
import type { Config } from "../../config/config.ts";
import { readRemembered } from "../../store/projects.ts";
import { newTaskId } from "../../system/ids.ts";
import { absolutePath, isInRepository, realDirectory } from "../../system/paths.ts";
import { readTextInput } from "../../system/text-input.ts";
import { type Need, OPTION_ROWS, type Options, type Surroundings } from "../../task/options.ts";
import { PROMPT_LIMIT_BYTES, requireValidPrompt } from "../../task/prompt.ts";
import { isItem, type Spec, type Task } from "../../task/task.ts";
import type { Trigger } from "../../task/trigger.ts";
import { workspaceOf } from "../../task/workspace.ts";
import type { Flags, FlagValues } from "../command.ts";
import type { Session } from "../session.ts";
import { warn } from "../terminal.ts";
import { atMostOne, parseId, parseShellCommand, parseWorkspace } from "./values.ts";

export const PROMPT_FLAGS = {
  prompt: { value: "TEXT", help: "what Codex should do" },
  "prompt-file": { value: "FILE", help: "read the prompt from a file, or from stdin for -" },
} as const satisfies Flags;

export const ID_FLAG = { id: { value: "ID", help: "the task's id (default: generated)" } } as const satisfies Flags;

export const HAND_OVER_FLAGS = {
  follow: { alias: "-f", help: "show the work live and wait for it; after Ctrl-C the work goes on" },
  "dry-run": { help: "show the settings and the exact prompt, and add nothing" },
} as const satisfies Flags;

export const CWD_FLAG = {
  cwd: { value: "DIR", alias: "--workspace", help: "the directory that the task works in (default: the current one)" },
} as const satisfies Flags;

/** A flag for each option. An option that needs one of `neverMet` is hidden from help, and is refused later by name. */
export function optionFlags(...neverMet: Need[]): object {
  const flags = OPTION_ROWS.map(([, { flag, value, help, repeats, needs }]) => [
    flag,
    { value, help, repeats, hidden: needs?.some((need) => neverMet.includes(need)) },
  ]);
  return Object.fromEntries(flags);
}

export const RECIPE_FLAG = {
  recipe: {
    value: "NAME|FILE",
    help: "take the prompt and flags from a task file, or from watch-ci, watch-log, pr-green, fix-until-green, deps or digest",
  },
} as const satisfies Flags;

export const TASK_FLAGS = { ...PROMPT_FLAGS, ...RECIPE_FLAG, ...CWD_FLAG, ...optionFlags("queue") };

export type GivenFlags = Record<string, string | string[] | true | undefined>;

export function surroundings(session: Session, zone = (): string => session.zone()): Surroundings {
  return {
    now: session.store.clock(),
    zone,
    shellCommand: parseShellCommand,
    threadId: parseThreadId,
    endpoint: parseEndpoint,
    path: absolutePath,
  };
}

/** The options whose flags were given, and no others. */
export function readOptions(flags: GivenFlags, around: Surroundings): Options {
  const given = OPTION_ROWS.filter(([, { flag }]) => flags[flag] !== undefined);
  return Object.fromEntries(
    given.map(([name, { flag, read }]) => [
      name,
      readingFlag(flag, () => read([flags[flag]].flat().join("\n"), `--${flag}`, around)),
    ]),
  );
}

/** The options that `edit --clear` names, each set to nothing. */
export function clearedOptions(flags: readonly string[]): Options {
  const cleared = flags.flatMap((typed) => {
    if (typed === "read-only")
      throw new Refusal("No flag loosens a task's sandbox. Cancel the task and add it again without --read-only.");
    const rows = OPTION_ROWS.filter(
      ([, { flag, needs }]) =>
        flag === typed || (typed === "to" && needs?.some((need) => need === "thread" || need === "server")),
    );
    if (rows.length > 0) return rows.map(([name]) => [name, undefined]);
    const nearest = didYouMean(
      typed,
      OPTION_ROWS.map(([, { flag }]) => flag),
    );
    throw new UsageError(`--clear: ${quoted(typed)} is not a task flag that can be cleared.${nearest}`);
  });
  return Object.fromEntries(cleared);
}

export function withEndpoint<T extends Options>(spec: T): T {
  return (spec.to ?? spec.reportTo) !== undefined && spec.endpoint === undefined
    ? { ...spec, endpoint: parseEndpoint() }
    : spec;
}

export function readSpec(
  session: Session,
  flags: GivenFlags & { cwd?: string },
  trigger: Trigger,
  prompt: string,
  around: Surroundings,
): Spec {
  const options = readOptions(flags, around);
  const defaults = projectDefaults(session.projectConfig, options.to === undefined);
  const spec = withEndpoint({ prompt, cwd: parseWorkspace(flags.cwd), trigger, ...defaults, ...options });
  return isItem({ spec }) ? { ...spec, ...rememberedFor(spec, flags, session.store.root) } : spec;
}

/** What `init` has remembered for an item's directory, for the commands that no flag names. */
function rememberedFor(spec: Spec, flags: GivenFlags, root: string): Partial<Spec> {
  const { place, writes } = workspaceOf({ spec });
  const { setup, verify } = (writes ? readRemembered(root, realDirectory(spec.cwd)) : undefined) ?? {};
  return {
    ...(setup && place === "worktree" && flags.setup === undefined && { setup, isProjectSetup: true }),
    ...(verify && flags.verify === undefined && { verify, isProjectCheck: true }),
  };
}

export function readId(flags: FlagValues<typeof ID_FLAG>): string {
  return ifGiven(flags.id, parseId) ?? newTaskId();
}

/** A project's defaults are copied to the task, since the runner serves many projects. */
function projectDefaults(config: Config, spawnsCodex: boolean): Partial<Spec> {
  const notifyOn = {
    start: config.fromProject("notifications.send_on_start"),
    success: config.fromProject("notifications.send_on_success"),
    failure: config.fromProject("notifications.send_on_failure"),
  };
  return {
    notifyOn: Object.values(notifyOn).some((value) => value !== undefined) ? notifyOn : undefined,
    model: spawnsCodex ? ifGiven(config.fromProject("codex.default_model"), requireModelName) : undefined,
    timeoutMs: spawnsCodex ? config.fromProject("scheduler.timeout") : undefined,
  };
}

export function readPrompt(flags: FlagValues<typeof PROMPT_FLAGS>): string | undefined {
  atMostOne(flags, ["prompt", "prompt-file"]);
  const file = flags["prompt-file"];
  const fix = "Put the long part in a file that the prompt names.";
  // Three more bytes for a byte order mark.
  const limit = { bytes: PROMPT_LIMIT_BYTES + 3, name: "256 KiB for a prompt", fix };
  return ifGiven(file === undefined ? flags.prompt : readTextInput(file, "--prompt-file", limit), requireValidPrompt);
}

export function warnIfOutsideRepository({ spec: { cwd, to } }: Task): void {
  if (to === undefined && !isInRepository(cwd))
    warn(`${cwd} is not in a Git repository, so Codex will run with --skip-git-repo-check.`);
}

export function hasPromptFlag(flags: GivenFlags): boolean {
  return "prompt" in flags || "prompt-file" in flags;
}
