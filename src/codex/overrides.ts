// Settings that outrank Codex's config for one process. Codex calls `-c` deprecated, so no other file writes it.
import { isObject } from "../base/shape.ts";

type Value = string | boolean | Table;

/** An entry that is undefined is left out. */
export interface Table {
  [key: string]: Value | undefined;
}

/** Codex splits a key of the top level at its dots, and merges a table into the config's own. */
export type Overrides = Table;

export function overrideArguments(overrides: Overrides): string[] {
  return entriesOf(overrides).flatMap(([key, value]) => ["-c", `${key}=${toToml(value)}`]);
}

function entriesOf(table: Table): [string, Value][] {
  return Object.entries(table).flatMap(([key, value]) => (value === undefined ? [] : [[key, value]]));
}

function toToml(value: Value): string {
  if (!isObject(value)) return JSON.stringify(value).replaceAll("\x7f", "\\u007f");
  const entries = entriesOf(value).map(([key, inner]) => `${toToml(key)}=${toToml(inner)}`);
  return `{${entries.join()}}`;
}
