// What people type who have yet to read the help, and the command that they are after.
import { didYouMean } from "../base/suggest.ts";
import { oneLine, quoted, shellWord } from "../base/text.ts";
import { recipeNames } from "../task-file/recipe-names.ts";
import { looksLikeFlag } from "./arguments.ts";
import { COMMANDS } from "./table.ts";

/** Other names for commands that only read, where a wrong guess costs nothing. */
export const ALIASES = new Map([
  ["ls", "list"],
  ["tasks", "list"],
  ["ps", "status"],
  ["cost", "usage"],
  ["tokens", "usage"],
  ["history", "runs"],
  ["log", "logs"],
  ["completions", "completion"],
]);

/** Each way is a purpose and its command. ID and PROMPT stand for the words that followed the guess. */
const GUESSES: Record<string, Record<string, string>> = {
  "run exec ask": {
    "To have Codex do it once": "do PROMPT",
    "To run a task that exists": "run-now ID",
    "To run what is due": "run-due",
  },
  "schedule loop every cron": {
    "To repeat a task": "start 10m PROMPT",
    "To do it once, later": "do PROMPT --at 23:00",
  },
  "merge land approve commit": { "To commit a change": "accept ID" },
  "pr push": { "To open a pull request": "accept ID --pr" },
  "reject drop": { "To drop a change": "discard ID" },
  "stop kill": {
    "To end a task, or with --all every one": "cancel ID",
    "To stop it for now": "pause ID",
    "To stop the daemon": "daemon stop",
  },
  "rm remove delete": { "To end a task": "cancel ID", "To drop its change": "discard ID" },
  "watch follow tail attach": { "To see a run live": "logs ID --follow", "To see all tasks": "status --watch" },
  "open view": { "To read and edit its change": "review ID", "For its worktree and Codex thread": "show ID" },
  "undo revert": {
    "To drop a change (git revert undoes an accepted one)": "discard ID",
    "To undo edits made in place": "diff ID",
    "To bring back a cancelled task": "resume ID",
  },
  "plan checklist": { "To work through a checklist, one item in each run": "do --plan FILE" },
  "reset continue": {
    "To continue a Codex thread when its usage limit ends": "add reset",
    "To continue a paused task": "resume ID",
  },
  answer: { "To answer a task": "reply ID TEXT" },
  "rerun restart": { "To run a task again": "retry ID" },
  uninstall: {
    "First end the tasks": "cancel --all",
    "Stop the daemon": "daemon stop",
    "Remove the service, if any": `${process.platform === "darwin" ? "launchd" : "systemd"} uninstall`,
    "Remove the skill, if any, and then the package with npm uninstall -g": "skill uninstall",
  },
  "recipes recipe": { "To start from one of RECIPES": "start --recipe NAME" },
  queue: {
    "To add a task for each item of a list": "do --each FILE",
    "To add a queue item": "workflow enqueue PROMPT",
  },
};

/** The message for a command that does not exist. `tokens` are all of `argv` but its name. */
export function unknownCommand(name: string, tokens: readonly string[], argv: readonly string[]): string {
  const opening = `Unknown command ${quoted(name)}.`;
  const words = beforeFlags(tokens);
  const ways = Object.entries(GUESSES).find(([names]) => names.split(" ").includes(name))?.[1];
  if (ways) {
    const isId = words.length === 1 && !/\s/.test(words[0]!);
    const id = isId ? asTyped(words) : "ID";
    const fill = (command: string) =>
      command.replace(/\b(ID|PROMPT)\b/, (placeholder) => {
        if (placeholder === "PROMPT") return words.length > 0 && !isId ? asTyped(words) : placeholder;
        return tokens.includes("--all") && /^(cancel|pause|accept) /.test(command) ? "--all" : id;
      });
    const withRecipes = (purpose: string) => purpose.replace("RECIPES", () => recipeNames().join(", "));
    const lines = Object.entries(ways).map(
      ([purpose, command]) => `  ${withRecipes(purpose)}: codex-loop ${fill(command)}`,
    );
    return [opening, ...lines].join("\n");
  }
  if (name === "workflow list") return `${opening} Did you mean workflow status?`;
  const names = COMMANDS.flatMap((entry) => [entry.name, entry.name.split(" ")[0]!]);
  const inGroup = COMMANDS.find((entry) => entry.name.endsWith(` ${name}`));
  const nearest = inGroup ? ` Did you mean ${inGroup.name}?` : didYouMean(name, names);
  return `${opening}${nearest} See: codex-loop --help${asPrompt(beforeFlags(argv))}`;
}

/** A line such as `codex-loop fix the login` lacks only its command. */
function asPrompt(words: readonly string[]): string {
  const isSentence = words.length > 2 || (words.length === 1 && /\s/.test(words[0]!)) || /^fix$/i.test(words[0] ?? "");
  return isSentence ? `\n  To have Codex do that: codex-loop do ${asTyped(words)}` : "";
}

function asTyped(words: readonly string[]): string {
  return shellWord(oneLine(words.join(" ")));
}

function beforeFlags(tokens: readonly string[]): readonly string[] {
  const firstFlag = tokens.findIndex(looksLikeFlag);
  return firstFlag < 0 ? tokens : tokens.slice(0, firstFlag);
}
