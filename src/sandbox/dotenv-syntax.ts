// The text of a dotenv file. Node's parser drops the variable after a line that it does not expect, and its releases
// differ in which lines those are. So the statements are found here, and Node reads one value at a time.
import { parseEnv } from "node:util";

const SPACE = String.raw`[^\S\n]`;
const QUOTED = "\"[^\"]*\"|'[^']*'|`[^`]*`";
/** One line, or several where quotes span them. */
const STATEMENT = new RegExp(
  String.raw`(?:${SPACE}*(?:export${SPACE}+)?(?<name>[\w.-]+)${SPACE}*=(?:${SPACE}*(?<quoted>${QUOTED}))?)?(?<rest>[^\n]*)\n`,
  "g",
);

export interface Dotenv {
  variables: Record<string, string>;
  /** The first line of which something would be lost. The problem never quotes it, since it may hold a secret. */
  fault?: { line: number; problem: string };
}

export function parseDotenv(text: string): Dotenv {
  const variables = new Map<string, string>();
  let fault: Dotenv["fault"];
  let line = 1;
  for (const statement of `${text.replace(/\r\n?/g, "\n")}\n`.matchAll(STATEMENT)) {
    const { name, quoted, rest = "" } = statement.groups!;
    const problem = whyLossy(name, quoted, rest);
    if (problem) fault ??= { line, problem };
    if (name) variables.set(name, (parseEnv(`V=${quoted ?? rest.trim()}\n`) as Dotenv["variables"]).V ?? "");
    line += statement[0].split("\n").length - 1;
  }
  return { variables: Object.fromEntries(variables), fault };
}

function whyLossy(name: string | undefined, quoted: string | undefined, rest: string): string | undefined {
  if (/^\s*(#|$)/.test(rest) && (name === undefined || quoted !== undefined)) return undefined;
  if (name === undefined) return "This line is not NAME=value. Correct it, or put # before it.";
  if (quoted !== undefined)
    return `The value of ${name} goes on after its closing quote. Put all of it in a kind of quote that it does not hold.`;
  if (/^\s*["'`]/.test(rest)) return `The value of ${name} has no closing quote. Add one.`;
  if (/^(?:[^#]*[^\s#])?#/.test(rest))
    return `The value of ${name} would end at its #. Put the value in quotes, or a space before a comment.`;
  return undefined;
}
