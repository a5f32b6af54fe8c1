import manifest from "../../package.json" with { type: "json" };
import { errorCode, errorMessage, Refusal, UsageError } from "../base/errors.ts";
import { didYouMean } from "../base/suggest.ts";
import { printable, quoted } from "../base/text.ts";
import { TASK_ID_VARIABLE } from "../codex/environment.ts";
import { autoFlagsAmong } from "../task/auto.ts";
import { parseArguments } from "./arguments.ts";
import { takeName } from "./command-name.ts";
import { GLOBAL_FLAGS } from "./command.ts";
import { unknownCommand } from "./guesses.ts";
import { commandHelp, everyCommand, groupHelp, overview, subcommandsOf, usageLine } from "./help.ts";
import { Session } from "./session.ts";
import { COMMANDS, type Entry, INTERNAL_COMMANDS } from "./table.ts";
import { write } from "./terminal.ts";

/** Runs one command line and returns its exit status. */
export async function main(argv: readonly string[]): Promise<number> {
  try {
    return (await dispatch(withFlagForWord(argv))) ?? 0;
  } catch (error) {
    const isExpected = error instanceof Refusal || errorCode(error) !== undefined;
    write(
      2,
      `error: ${printable(!isExpected && error instanceof Error ? String(error.stack) : errorMessage(error))}\n`,
    );
    return error instanceof UsageError ? 2 : 1;
  }
}

/** `help` and `version` are the flags of the same names. */
function withFlagForWord(argv: readonly string[]): readonly string[] {
  const word = argv[0]?.toLowerCase();
  return word === "help" || word === "version" ? [...argv.slice(1), `--${word}`] : argv;
}

async function dispatch(argv: readonly string[]): Promise<number | void> {
  const { name, tokens } = takeName(argv);
  const entry = [...COMMANDS, ...INTERNAL_COMMANDS].find((candidate) => candidate.name === name);
  if (!entry) return withoutCommand(name, tokens, argv);

  const command = await entry.load();
  const { flags, words, wordsBeforeDashes } = parseArguments(tokens, { ...command.flags, ...GLOBAL_FLAGS });
  const session = new Session(flags, command.onlyReads);
  if (flags.version) return showVersion(session);
  if (flags.help) return showHelp(session, commandHelp(entry, command));

  const [least, most] = command.words ?? [0, 0];
  if (words.length < least) throw new UsageError(`${name} needs more arguments. ${usageLine(entry, command)}`);
  if (words.length > most) {
    const stray = words.slice(most).join(" ");
    const meant = command.flagForStrayWords?.(stray, flags as never);
    throw meant
      ? new UsageError(`Unexpected ${quoted(stray)}. Give it with its flag: ${meant}`)
      : unexpectedWord(entry, words[most]!, usageLine(entry, command));
  }
  if (command.schedules && process.env[TASK_ID_VARIABLE]) {
    throw new Refusal(
      `"${name}" is refused inside a codex-loop run (${TASK_ID_VARIABLE} is set), so that a task cannot schedule more tasks. To queue follow-up work, use: codex-loop workflow enqueue`,
    );
  }
  if (flags.recipe)
    Object.assign(flags, await (await import("./flags/recipe.ts")).withRecipe(name, command, flags, words, session));
  // `init` reads `auto` itself, as a wish to forget what it has remembered.
  if (name !== "init" && autoFlagsAmong(flags).length > 0) {
    const cwd = flags.cwd?.toString() ?? (name === "edit" ? session.store.require(words[0]!).spec.cwd : undefined);
    Object.assign(flags, await (await import("./flags/auto.ts")).resolveAuto(session, flags, cwd));
  }
  return command.run({ flags: flags as never, words, wordsBeforeDashes, session });
}

function withoutCommand(name: string, tokens: readonly string[], argv: readonly string[]): number | void {
  const isGroup = subcommandsOf(name).length > 0;
  if (name !== "" && !isGroup) throw new UsageError(unknownCommand(name, tokens, argv));
  const { flags } = parseArguments(tokens, { ...GLOBAL_FLAGS, all: { help: "list every command" } });
  const session = new Session(flags);
  if (session.flags.version) return showVersion(session);
  if (isGroup && !session.flags.help)
    throw new UsageError(`"${name}" needs one of its commands.\n${groupHelp(name).join("\n")}`);
  return showHelp(session, isGroup ? groupHelp(name) : flags.all ? everyCommand() : overview());
}

function unexpectedWord({ name }: Entry, word: string, usage: string): UsageError {
  const nearest = didYouMean(
    `${name} ${word}`,
    subcommandsOf(name).map((entry) => entry.name),
  );
  return new UsageError(
    `Unexpected ${quoted(word)}.${nearest || " Each value needs its flag, and text with spaces needs quotes."} ${usage}`,
  );
}

function showVersion(session: Session): void {
  session.show(
    () => ({ version: manifest.version }),
    () => [manifest.version],
  );
}

function showHelp(session: Session, lines: string[]): void {
  session.show(
    () => ({ help: lines.join("\n") }),
    () => lines,
  );
}
