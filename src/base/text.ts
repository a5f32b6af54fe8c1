// Control characters but tab and newline, and the marks that reorder or break a line.
const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g;

/** Most text has none of this, and one search is much cheaper than rebuilding it. */
const NOT_PLAIN = /[^ -~]|  |^ | $/;

/** Text that a terminal shows and never obeys. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(UNPRINTABLE, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length <= 2 ? `\\x${code.padStart(2, "0")}` : `\\u${code}`;
  });
}

/** Colours, cursor moves, titles and links, as programs print them for a terminal. */
const ESCAPE_CODE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])?/g;

export function withoutEscapeCodes(text: string): string {
  return text.replace(ESCAPE_CODE, "");
}

/** At most `limit` UTF-16 units, with no surrogate pair split and any cut marked. */
export function truncate(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Printable text on one line of bounded length. */
export function oneLine(text: string, limit = 300): string {
  if (text.length <= limit && !NOT_PLAIN.test(text)) return text;
  return truncate(printable(text.slice(0, limit * 8).replace(/\s+/g, " ")).trim(), limit);
}

/** The last line of a command's output, which tends to say what went wrong. */
export function lastLine(output: string, limit?: number): string {
  return oneLine(output.trim().split("\n").at(-1)!, limit);
}

/** A detail for the end of a sentence, or nothing. */
export function afterColon(detail: string | undefined): string {
  return detail ? `: ${detail}` : "";
}

/** A user's value, as error messages show it. */
export function quoted(text: string): string {
  return `"${oneLine(text, 80)}"`;
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${withCommas(count)} ${count === 1 ? noun : plural}`;
}

export function withCommas(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** One word for a POSIX shell. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return power === 0 ? `${bytes} B` : `${(bytes / 1024 ** power).toFixed(1)} ${" KMGT"[power]}iB`;
}
