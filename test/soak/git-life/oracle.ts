// The oracle knows which lines Codex wrote or removed, and says what a change and an accept must therefore hold.

export type Lines = ReadonlySet<string>;

export interface Shown {
  added: string[];
  removed: string[];
}

/** A history stops at its first problem. `kind` groups those that are alike. */
export class Problem extends Error {
  constructor(kind: string, detail: string) {
    super(`${kind}: ${detail}`);
  }
}

export function requireNone(kind: string, lines: readonly string[]): void {
  if (lines.length > 0) throw new Problem(kind, lines.join(", "));
}

/** What a patch adds and removes. A line that only moves is neither. */
export function shownBy(patch: string): Shown {
  const balance = new Map<string, number>();
  for (const [, sign, line = ""] of patch.matchAll(/^([+-])(?!\+\+ |-- )(.+)$/gm))
    balance.set(line, (balance.get(line) ?? 0) + (sign === "+" ? 1 : -1));
  const where = (sign: number) => [...balance].flatMap(([line, count]) => (Math.sign(count) === sign ? line : []));
  return { added: where(1), removed: where(-1) };
}

/** What Codex has done for one task since its last accept or discard. */
export interface Work {
  written: string[];
  removed: string[];
  /** The edits that the base itself has had at some time, so that the change may no longer hold them. */
  reached: string[];
}

export function noWork(): Work {
  return { written: [], removed: [], reached: [] };
}

export function noteBase(work: Work, base: Lines): void {
  const had = [...work.written.filter((line) => base.has(line)), ...work.removed.filter((line) => !base.has(line))];
  work.reached = [...new Set([...work.reached, ...had])];
}

export function checkChange(work: Work, { added, removed }: Shown): void {
  const lacking = (some: string[], others: string[]) => some.filter((line) => !others.includes(line));
  requireNone("the change adds what Codex did not write", lacking(added, work.written));
  requireNone("the change removes what Codex did not remove", lacking(removed, work.removed));
  const lost = [...lacking(work.written, added), ...lacking(work.removed, removed)];
  requireNone("the change has lost an edit of Codex's", lacking(lost, work.reached));
}

/** `before` and `after` are the lines of a branch, or of the files in the checkout. */
export function checkLanding(before: Lines, after: Lines, { added, removed }: Shown): void {
  const gone = [...before].filter((line) => !after.has(line) && !removed.includes(line));
  requireNone("accept removed what diff did not show", gone);
  const come = [...after].filter((line) => !before.has(line) && !added.includes(line));
  requireNone("accept added what diff did not show", come);
}

export function checkLandedWhole(work: Work, after: Lines): void {
  const missed = [
    ...work.written.filter((line) => !after.has(line)),
    ...work.removed.filter((line) => after.has(line)),
  ];
  const lost = missed.filter((line) => !work.reached.includes(line));
  requireNone("accept left out what diff showed", lost);
}
