import { isString } from "../base/shape.ts";

export const TASK_ID = /^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$/;

/** A stored id becomes part of a path, so it is checked like a typed one. */
export const isId = (value: unknown): value is string => isString(value) && TASK_ID.test(value);

/** `gh-7` for `gh-acme-app-1gha4g-7`, the id of an ingested GitHub entry. Any other id is its own short form. */
export function shortId(id: string): string {
  return id.replace(/^gh-.+-[a-z\d]{1,7}-(\d+)$/, "gh-$1");
}

/** Gives each of `ids` its short form, unless another of them has the same. */
export function shortener(ids: Iterable<string>): (id: string) => string {
  const counts = new Map<string, number>();
  for (const id of new Set(ids)) counts.set(shortId(id), (counts.get(shortId(id)) ?? 0) + 1);
  return (id) => (counts.get(shortId(id)) === 1 ? shortId(id) : id);
}
