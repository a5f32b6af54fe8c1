// Format 3 sent no notification twice, so a cursor had three lists: `owed`, `leaving` and `unconfirmed`.
// All of them are pending now. What comes out is checked like any other stored cursor.
import { dig, isObject } from "../base/shape.ts";
import type { PendingNotification } from "../task/notification.ts";

/** An unconfirmed notification kept only its title, from which the rest can be told. Any other title is a failure's. */
const TITLES: [RegExp, Pick<PendingNotification, "event" | "result">][] = [
  [/^Codex runs are on hold/, { event: "held" }],
  [/^\S+ started/, { event: "start" }],
  [/^\S+ recovered/, { event: "recovery" }],
  [/^\S+ ended as failed/, { event: "ended", result: "failed" }],
  [/^\S+ ended as/, { event: "ended" }],
  [/^\S+ is ready/, { event: "success", result: "ready" }],
  [/^\S+ succeeded/, { event: "success", result: "finding" }],
  [/^\S+ (is blocked|waits for)/, { event: "failure", result: "blocked" }],
];

export function logFromVersion3(log: unknown): unknown {
  if (!isObject(log) || !isObject(log.cursors)) return log;
  const cursors = Object.entries(log.cursors).map(([channel, cursor]) => [channel, cursorFromVersion3(cursor)]);
  return { ...log, cursors: Object.fromEntries(cursors) };
}

function cursorFromVersion3(stored: unknown): unknown {
  if (!isObject(stored)) return stored;
  const { owed = [], leaving = [], unconfirmed = [], ...cursor } = stored;
  if (!Array.isArray(owed) || !Array.isArray(leaving) || !Array.isArray(unconfirmed)) return undefined;
  const pending = [...owed, ...leaving.map((entry) => dig(entry, "notice")), ...unconfirmed.map(fromTitle)];
  pending.sort((one, other) => Number(dig(one, "number")) - Number(dig(other, "number")));
  const dropped = [cursor, ...leaving].reduce((sum: number, entry) => sum + Number(dig(entry, "dropped") ?? 0), 0);
  return { ...cursor, pending: pending.length > 0 ? pending : undefined, dropped: dropped || undefined };
}

function fromTitle(stored: unknown): unknown {
  if (!isObject(stored)) return stored;
  const [, kind = { event: "failure", result: "failed" }] =
    TITLES.find(([pattern]) => pattern.test(String(stored.title))) ?? [];
  return { ...stored, ...kind, body: "This may have reached you before.", next: ["inbox"] };
}
