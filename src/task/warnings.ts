// What is wrong with a change, such that a person must look before it lands. Logic reads the code, and only this file has the words.
import { type Checked, isString, listOf, oneOf, shape, tagged } from "../base/shape.ts";

export const isWarning = tagged("code", {
  /** `names` are those of the variables, whose values are never stored. */
  "adds-secret": shape({ code: oneOf("adds-secret"), names: listOf(isString) }),
  /** A check passes, and fails once these files are as the base has them. */
  "unearned-green": shape({ code: oneOf("unearned-green"), files: isString }),
  /** The check saw these edits, and the commit lacks them. */
  "edits-setup": shape({ code: oneOf("edits-setup"), paths: listOf(isString) }),
  /** Codex moved these files to where no commit can hold them, so they stay as they were. */
  "half-of-move": shape({ code: oneOf("half-of-move"), paths: listOf(isString) }),
});

export type Warning = Checked<typeof isWarning>;

export function isAboutSecret({ code }: Warning): boolean {
  return code === "adds-secret";
}

/** The edited files on which a change's green rests, if it does. */
export function greenRestsOn(change: { warnings?: readonly Warning[] } | null | undefined): string | undefined {
  return change?.warnings?.find((warning) => warning.code === "unearned-green")?.files;
}

export function describeWarning(warning: Warning): string {
  switch (warning.code) {
    case "adds-secret":
      return `holds the secret ${warning.names.join(", ")}`;
    case "unearned-green":
      return `passes only with its edits to ${warning.files}`;
    case "edits-setup":
      return "edits what set-up installed";
    case "half-of-move":
      return "lacks a move";
  }
}
