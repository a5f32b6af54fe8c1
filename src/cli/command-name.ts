import { findFlag, looksLikeFlag } from "./arguments.ts";
import { GLOBAL_FLAGS } from "./command.ts";
import { ALIASES } from "./guesses.ts";
import { subcommandsOf } from "./help.ts";
import { COMMANDS } from "./table.ts";

/** Takes the one or two words that name the command. Only global flags may come before them. */
export function takeName(argv: readonly string[]): { name: string; tokens: string[] } {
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
    name = ALIASES.get(longer) ?? longer;
    tokens.splice(index, 1);
  }
  return { name, tokens };
}
