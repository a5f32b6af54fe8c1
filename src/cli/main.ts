import manifest from "../../package.json" with { type: "json" };
import { errorCode, errorMessage, Refusal, UsageError } from "../base/errors.ts";
import { didYouMean } from "../base/suggest.ts";
import { printable, quoted } from "../base/text.ts";
import { JOB_MARKER } from "../codex/environment.ts";
import { findFlag, looksLikeFlag, parseArguments } from "./arguments.ts";
import { GLOBAL_FLAGS } from "./command.ts";
import { commandHelp, groupHelp, overview, subcommandsOf, usageLine } from "./help.ts";
import { Session } from "./session.ts";
import { COMMANDS, type Entry, OTHER_NAMES, STEPS } from "./table.ts";
import { write } from "./terminal.ts";

/** Runs one command line and returns its exit status. */
export async function main(argv: readonly string[]): Promise<number> {
  try {
    return (await dispatch(argv[0] === "help" ? [...argv.slice(1), "--help"] : argv)) ?? 0;
  } catch (error) {
    const isExpected = error instanceof Refusal || errorCode(error) !== undefined;
    write(
      2,
      `error: ${printable(!isExpected && error instanceof Error ? String(error.stack) : errorMessage(error))}\n`,
    );
    return error instanceof UsageError ? 2 : 1;
  }
}

async function dispatch(argv: readonly string[]): Promise<number | void> {
  const { name, tokens } = takeName(argv);
  const entry = [...COMMANDS, STEPS].find((candidate) => candidate.name === name);
  if (!entry) return withoutCommand(name, tokens);

  const command = await entry.load();
  const { flags, words, wordsBeforeDashes } = parseArguments(tokens, { ...command.flags, ...GLOBAL_FLAGS });
  const session = new Session(flags, command.onlyReads);
  if (flags.version) return showVersion(session);
  if (flags.help) return showHelp(session, commandHelp(entry, command));

  const [least, most] = command.words ?? [0, 0];
  if (words.length < least) throw new UsageError(`Something is missing. ${usageLine(entry, command)}`);
  if (words.length > most) throw unexpectedWord(entry, words[most]!, usageLine(entry, command));
  if (command.schedules && process.env[JOB_MARKER]) {
    throw new Refusal(
      `"${name}" is refused inside a codex-loop run (${JOB_MARKER} is set), so that tasks cannot breed more tasks. Hand follow-up work over with: codex-loop workflow enqueue`,
    );
  }
  if (flags.recipe)
    Object.assign(flags, await (await import("./flags/recipe.ts")).withRecipe(name, command, flags, words, session));
  return command.run({ flags: flags as never, words, wordsBeforeDashes, session });
}

/** Takes the one or two words that name the command. Only global flags may come before them. */
function takeName(argv: readonly string[]): { name: string; tokens: string[] } {
  const tokens = [...argv];
  let name = "";
  for (let index = 0; index < tokens.length;) {
    const token = tokens[index]!;
    if (looksLikeFlag(token)) {
      const [, flag] = findFlag(GLOBAL_FLAGS, token.split("=")[0]!) ?? [];
      if (!flag) break;
      index += "value" in flag && !token.includes("=") ? 2 : 1;
      continue;
    }
    const longer = `${name} ${token.toLowerCase()}`.trim();
    const isKnown = (wanted: string) => COMMANDS.some((entry) => entry.name === wanted);
    if (name !== "" && !isKnown(longer) && (isKnown(name) || subcommandsOf(name).length === 0)) break;
    name = longer === "ls" ? "list" : longer;
    tokens.splice(index, 1);
  }
  return { name, tokens };
}

function withoutCommand(name: string, tokens: readonly string[]): number | void {
  const isGroup = subcommandsOf(name).length > 0;
  if (name !== "" && !isGroup) {
    const other = OTHER_NAMES.get(name);
    const names = COMMANDS.flatMap((entry) => [entry.name, entry.name.split(" ")[0]!]);
    const inGroup = COMMANDS.find((entry) => entry.name.endsWith(` ${name}`));
    const hint = other ? ` Use ${other}.` : inGroup ? ` Did you mean ${inGroup.name}?` : didYouMean(name, names);
    throw new UsageError(`Unknown command ${quoted(name)}.${hint} See: codex-loop --help`);
  }
  const session = new Session(parseArguments(tokens, GLOBAL_FLAGS).flags);
  if (session.flags.version) return showVersion(session);
  if (isGroup && !session.flags.help)
    throw new UsageError(`"${name}" needs one of its commands.\n${groupHelp(name).join("\n")}`);
  return showHelp(session, isGroup ? groupHelp(name) : overview());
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
