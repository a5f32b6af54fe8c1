// The first change to a root from an earlier release converts it.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../base/errors.ts";
import { shellWord } from "../base/text.ts";
import { replaceDurably } from "../system/files.ts";
import { isRunning, pidOf } from "../system/identity.ts";
import { appendHistory } from "./history.ts";
import { LAYOUT } from "./root.ts";
import { outdatedRunner } from "./runner-lock.ts";
import type { State } from "./tasks-file.ts";

/** A runner of an earlier release cannot read what this release writes, and would stay up with every task unserved. */
export function refuseBesideOlderRelease(root: string, { older, tasks }: State): void {
  const problem = outdatedRunner(root);
  if (problem)
    throw new Refusal(
      `busy: ${problem.cause}. Nothing was changed. ${problem.fix} ${problem.command} --state-root ${shellWord(root)}`,
    );
  const worker = older && tasks.map((task) => task.status.run?.supervisor).find((owner) => owner && isRunning(owner));
  if (!worker) return;
  throw new Refusal(
    `busy: a workflow work of an earlier release (pid ${pidOf(worker)}) still uses ${root}. Nothing was changed. Let it finish, or end it after its current items with: kill -USR2 ${pidOf(worker)}`,
  );
}

export function keepOlderFile(root: string, { version, runs = [] }: NonNullable<State["older"]>, temporary: string) {
  replaceDurably(join(root, `tasks.v${version}.json`), temporary, readFileSync(join(root, LAYOUT.tasks)));
  appendHistory(root, runs);
  // Format 3 kept a file for each notification in flight.
  for (const name of readdirSync(root)) if (name.startsWith("leaving_")) rmSync(join(root, name));
}
