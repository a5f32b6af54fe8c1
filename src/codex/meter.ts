// How much of a plan's windows is used. A session file and the app-server spell the same reading in two ways.
import { dig, entriesAt, isNumber, isString } from "../base/shape.ts";
import { SECOND } from "../schedule/duration.ts";
import { type Meter, PLAN, type PlanWindow } from "../task/hold.ts";
import { type Codex, withPrivateServer } from "./private-server.ts";

const SERVER_FIELDS = ["usedPercent", "windowDurationMins", "resetsAt"];

function readWindows(limits: unknown, fields: string[]): PlanWindow[] {
  return ["primary", "secondary"].flatMap((name) => {
    const [usedPercent, minutes, resetsAt] = fields.map((field) => dig(limits, name, field));
    if (!isNumber(usedPercent)) return [];
    const isDated = isNumber(resetsAt) && Math.abs(resetsAt) < 1e11;
    return {
      usedPercent,
      minutes: isNumber(minutes) ? minutes : undefined,
      resetsAt: isDated ? resetsAt * SECOND : undefined,
    };
  });
}

/** One model's own limit has another id, and says nothing about the plan. */
export function meterFromSession(limits: unknown, readAt: number): Meter | undefined {
  const windows = readWindows(limits, ["used_percent", "window_minutes", "resets_at"]);
  const isPlan = (dig(limits, "limit_id") ?? "codex") === "codex";
  return isPlan && windows.length > 0 && !Number.isNaN(readAt) ? { windows, readAt } : undefined;
}

/** The meter has no windows with an API key. It is undefined with no login, and when there is no answer. */
export async function askMeter(codex: Codex, signal?: AbortSignal): Promise<Omit<Meter, "readAt"> | undefined> {
  const reply = await withPrivateServer(
    codex,
    async (ask) =>
      dig(await ask("account/read", {}), "account", "type") === "apiKey"
        ? {}
        : ask("account/rateLimits/read", { excludeResetCreditDetails: true }),
    signal,
  );
  return reply === undefined ? undefined : meterFromServer(reply);
}

export function meterFromServer(reply: unknown): Omit<Meter, "readAt"> {
  const plan = dig(reply, "rateLimits");
  const windows = readWindows(plan, SERVER_FIELDS);
  // The backend's own word outranks the percentages, but it does not always give one.
  if (!(dig(reply, "ordinaryUsageAllowed") ?? showsRoom(plan))) return { windows };
  const open = entriesAt(reply, "rateLimitsByLimitId").filter(([, limit]) => showsRoom(limit));
  return { windows, roomIn: [PLAN, ...open.map(([, limit]) => dig(limit, "limitName")).filter(isString)] };
}

function showsRoom(limit: unknown): boolean {
  const windows = readWindows(limit, SERVER_FIELDS);
  const isReached = dig(limit, "rateLimitReachedType") || dig(limit, "spendControlReached");
  return !isReached && windows.length > 0 && windows.every(({ usedPercent }) => usedPercent < 100);
}
