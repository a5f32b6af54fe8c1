import { isString } from "../base/shape.ts";

export const TASK_ID = /^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$/;

/** A stored id becomes part of a path, so it is checked like a typed one. */
export const isId = (value: unknown): value is string => isString(value) && TASK_ID.test(value);

/** `gh-7` for `gh-acme-app-1gha4g-7`, the id of an ingested GitHub entry. Any other id is its own short form. */
export function shortId(id: string): string {
  return id.replace(/^gh-.+-[a-z\d]{1,7}-(\d+)$/, "gh-$1");
}

/** Gives each of `ids` its short form, unless another of them has the same. */
export function shortener(ids: readonly string[]): (id: string) => string {
  const counts = new Map<string, number>();
  for (const short of [...new Set(ids.filter((id) => id.startsWith("gh-")))].map(shortId))
    counts.set(short, (counts.get(short) ?? 0) + 1);
  return (id) => (counts.get(shortId(id)) === 1 ? shortId(id) : id);
}

const FILLER = new Set(
  `a all an and any are as at be by can could do for from i in into is it its me my of on or our please should so some
  that the their them then these this those to up us we what when where whether which why with would you your`.split(
    /\s+/,
  ),
);
const LONGEST_WORD = 16;

/** Ever longer ids for a prompt, to be tried in turn: `fix-rounding`, `fix-rounding-negative`, `fix-rounding-2`, … */
function* idsFor(prompt: string): Generator<string, never> {
  const plain = prompt
    .slice(0, 500)
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}|['’]/gu, "");
  const words = (plain.match(/[\p{L}\d]+/gu) ?? []).filter(
    (word) => /^[a-z\d]+$/.test(word) && word.length <= LONGEST_WORD && !FILLER.has(word),
  );
  const stem = words.slice(0, 2).join("-") || "task";
  yield stem;
  if (words.length > 2) yield `${stem}-${words[2]}`;
  for (let count = 2; ; count++) yield `${stem}-${count}`;
}

export function firstFreeId(prompt: string, isTaken: (id: string) => boolean): string {
  const ids = idsFor(prompt);
  for (;;) {
    const id = ids.next().value;
    if (!isTaken(id)) return id;
  }
}
