// Which lines of a gate's output are new, and which are gone.

export interface ChangedLines {
  added: string[];
  gone: string[];
}

/** Outputs that have nothing to do with each other can overlap by a heading or a blank line. */
const LEAST_OVERLAP = 3;

export function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

/** A line is new as many times as it occurs more often than before, wherever it stands. */
export function compareByCount(earlier: readonly string[], lines: readonly string[]): ChangedLines {
  return { added: without(lines, earlier), gone: without(earlier, lines) };
}

/** In an output that scrolls, as from `tail`, a line is new even if its twin has just left at the top. */
export function compareScrolled(earlier: readonly string[], lines: readonly string[]): ChangedLines | undefined {
  const overlap = overlapOf(earlier, lines);
  return overlap < LEAST_OVERLAP ? undefined : { added: lines.slice(overlap), gone: earlier.slice(0, -overlap) };
}

function without(lines: readonly string[], others: readonly string[]): string[] {
  const unmatched = new Map<string, number>();
  for (const line of others) unmatched.set(line, (unmatched.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    const count = unmatched.get(line);
    if (count) unmatched.set(line, count - 1);
    return !count;
  });
}

/** The most lines that both end `earlier` and start `lines`. Knuth–Morris–Pratt keeps a log of equal lines linear. */
function overlapOf(earlier: readonly string[], lines: readonly string[]): number {
  const joined = [...lines, undefined, ...earlier];
  const borders = [0];
  for (let index = 1, length = 0; index < joined.length; index++) {
    while (length > 0 && joined[index] !== joined[length]) length = borders[length - 1]!;
    if (joined[index] === joined[length]) length++;
    borders.push(length);
  }
  return borders.at(-1)!;
}
