// The current day's spending is in tasks.json, so it commits with the runs that it counts. Earlier days have a file each.
import { join } from "node:path";
import { tryParseJson } from "../base/shape.ts";
import { makeDirectory, readTextIfPresent, replaceDurably } from "../system/files.ts";
import { type DayUsage, isDayUsage, type Ledger } from "../task/ledger.ts";
import { LAYOUT } from "./root.ts";

export function usageOn(root: string, { usage }: Ledger, day: string): DayUsage {
  if (usage?.day === day) return usage;
  const stored = tryParseJson(readTextIfPresent(join(root, LAYOUT.usage, `${day}.json`)) ?? "null");
  return isDayUsage(stored) ? stored : { day, tasks: {} };
}

export function storeDay(root: string, usage: DayUsage, temporary: string): void {
  makeDirectory(join(root, LAYOUT.usage));
  replaceDurably(join(root, LAYOUT.usage, `${usage.day}.json`), temporary, `${JSON.stringify(usage)}\n`);
}
