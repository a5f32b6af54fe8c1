import type { Session } from "./session.ts";

export interface Flag {
  /** The placeholder for its value in help. A flag without one is a switch. */
  value?: string;
  help: string;
  repeats?: true;
  alias?: string;
  hidden?: boolean;
}

export type Flags = Record<string, Flag>;

export type FlagValues<Specs extends Flags> = {
  [Name in keyof Specs]?: Specs[Name] extends { repeats: true }
    ? string[]
    : Specs[Name] extends { value: string }
      ? string
      : true;
};

export interface Input<Specs extends Flags> {
  flags: FlagValues<Specs>;
  /** Every word that is not a flag. */
  words: string[];
  /** The number of words that came before `--`. */
  wordsBeforeDashes: number;
  session: Session;
}

export interface Command<Specs extends Flags = Flags> {
  /** What follows the command's name. */
  usage?: string;
  /** What its help says below the usage line, in one paragraph or several. */
  about?: string | string[];
  flags: Specs;
  /** The fewest and the most words that the command takes. By default it takes none. */
  words?: [number, number];
  /** For the error about extra words: the flag, with its value, that they were probably meant for. */
  flagForStrayWords?(text: string, flags: FlagValues<Specs>): string | undefined;
  examples: string[];
  /** The command can create or change scheduled work, which Codex must not do in a run. */
  schedules?: true;
  /** The command changes no task, so a script too may name a task by the start of its id. */
  onlyReads?: true;
  /** Returns the exit status, or nothing for 0. */
  run(input: Input<Specs>): number | void | Promise<number | void>;
}

export function defineCommand<const Specs extends Flags>(command: Command<Specs>): Command {
  return command as unknown as Command;
}

export const GLOBAL_FLAGS = {
  "state-root": { value: "DIR", help: "where tasks and runs are kept (default ~/.local/state/codex-loop)" },
  config: { value: "FILE", help: "use this config file and no other" },
  json: { help: "print one JSON value on stdout" },
  help: { help: "show help", alias: "-h" },
  version: { help: "show the version", alias: "-v" },
} as const satisfies Flags;

/** The status with which a shell reports Ctrl-C. */
export const INTERRUPTED = 130;
