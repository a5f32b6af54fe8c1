// How much of a plan's windows is used. A session file and the app-server spell the same reading in two ways.
import { dig, isNumber } from "../base/shape.ts";
import { SECOND } from "../schedule/duration.ts";
import type { Meter, PlanWindow } from "../task/hold.ts";
import { type Codex, withPrivateServer } from "./private-server.ts";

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

/** None with an API key. Undefined with no login, and when there is no answer. */
export async function askWindows(codex: Codex, signal?: AbortSignal): Promise<PlanWindow[] | undefined> {
  const reply = await withPrivateServer(
    codex,
    async (ask) =>
      dig(await ask("account/read", {}), "account", "type") === "apiKey"
        ? {}
        : ask("account/rateLimits/read", { excludeResetCreditDetails: true }),
    signal,
  );
  return reply === undefined
    ? undefined
    : readWindows(dig(reply, "rateLimits"), ["usedPercent", "windowDurationMins", "resetsAt"]);
}
