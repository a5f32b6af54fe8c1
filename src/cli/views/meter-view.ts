import { formatRelative } from "../../schedule/duration.ts";
import { toIso, toIsoOrNull } from "../../schedule/instant.ts";
import { currentWindows, type Meter, windowName } from "../../task/hold.ts";
import type { Field } from "./grid.ts";

const BAR_WIDTH = 20;

export function meterJson(meter: Meter | undefined, now: number) {
  const windows = currentWindows(meter, now).map(({ usedPercent, minutes, resetsAt }) => ({
    usedPercent,
    windowMinutes: minutes ?? null,
    resetsAt: toIsoOrNull(resetsAt),
  }));
  return meter && windows.length > 0 ? { readAt: toIso(meter.readAt), windows } : undefined;
}

/** A bar for each of the plan's windows. */
export function meterFields(meter: Meter | undefined, reservePercent: number | undefined, now: number): Field[] {
  return currentWindows(meter, now).map((window) => {
    const used = Math.min(100, Math.max(0, window.usedPercent));
    const filled = Math.round((used / 100) * BAR_WIDTH);
    const resets = window.resetsAt === undefined ? "" : `, resets ${formatRelative(window.resetsAt, now)}`;
    const text = `${"█".repeat(filled)}${"░".repeat(BAR_WIDTH - filled)} ${Math.ceil(used)}% used${resets}`;
    return [windowName(window), { text, style: 100 - used < (reservePercent ?? 0) ? "yellow" : undefined }];
  });
}
