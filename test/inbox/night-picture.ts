// The README's picture. Each line of output in it is one that the night printed, and it leaves some out.
import { withoutColour } from "../support/terminal.ts";
import { terminalSvg } from "../support/svg.ts";
import type { Exchange } from "./real-night.ts";

const TITLE = "A night of codex-loop: four commands in the evening, and the inbox and a review in the morning";

const dim = (text: string) => `\x1b[2m${text}\x1b[0m`;

export const NIGHT_PASSES = dim("… the night passes …");

export function promptLine({ line }: Exchange): string {
  return `${dim("$")} \x1b[1mcodex-loop ${line}\x1b[0m`;
}

/** The review as far as its last run, and then its question. */
function shortened({ output }: Exchange): string[] {
  const lines = output.split("\n").filter(Boolean);
  const at = (pattern: RegExp) => lines.findIndex((line) => pattern.test(withoutColour(line)));
  return [...lines.slice(0, at(/^(also|diff) /)), dim("… the diff …"), lines[at(/^accept, /)]!];
}

export function pictureOf(evening: Exchange[], { inbox, review }: { inbox: Exchange; review: Exchange }): string {
  return terminalSvg(TITLE, [
    ...evening.map(promptLine),
    NIGHT_PASSES,
    promptLine(inbox),
    ...inbox.output.split("\n").slice(0, -1),
    "",
    promptLine(review),
    ...shortened(review),
  ]);
}
