// Runs the command line on a pseudo-terminal, by way of util-linux's `script`.
import { stripVTControlCharacters } from "node:util";
import { shellWord } from "../../src/base/text.ts";
import { needs } from "./needs.ts";
import type { Scratch, Started } from "./scratch.ts";

export const NEEDS_TERMINAL = needs("script");

interface Terminal {
  columns?: number;
  rows?: number;
  env?: Record<string, string>;
  /** Typed once the scratch has a file named `typed`. */
  keys?: string;
}

export function startOnTerminal(scratch: Scratch, args: string[], terminal: Terminal = {}): Started {
  const { columns = 80, rows = 24, env, keys } = terminal;
  const command = `stty cols ${columns} rows ${rows}; exec codex-loop ${args.map(shellWord).join(" ")}`;
  const typist = keys ? `{ until [ -e ../typed ]; do sleep 0.05; done; printf ${keys}; } |` : "";
  return scratch.spawn("sh", ["-c", `${typist} script -qefc "$0" /dev/null`, command], {
    env: { TERM: "xterm", SHELL: "/bin/sh", ...env },
  });
}

export function withoutColour(output: string): string {
  return stripVTControlCharacters(output).replaceAll("\r\n", "\n");
}

/** What a person would read there. */
export async function onTerminal(scratch: Scratch, args: string[], terminal?: Terminal): Promise<string> {
  return withoutColour((await startOnTerminal(scratch, args, terminal).done).stdout);
}
