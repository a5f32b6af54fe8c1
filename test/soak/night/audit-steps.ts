// How often Codex and each host step ran, according to the diary.
import { readFileSync } from "node:fs";
import type { RunRecord } from "../../../src/task/run.ts";
import type { Scripts, Round } from "./scripts.ts";

export function replyOf({ lastMessagePath }: RunRecord): string {
  return readFileSync(lastMessagePath!, "utf8");
}

export function isNews({ status, outcome }: RunRecord): boolean {
  return status === "succeeded" && outcome !== "quiet";
}

/** Complains of whatever is in one list more often than in the other. */
function* compare(what: string, due: readonly string[], done: readonly string[]): Generator<string> {
  for (const name of new Set([...due, ...done])) {
    const [wanted = 0, found = 0] = [due, done].map((list) => list.filter((other) => other === name).length);
    if (found !== wanted) yield `${found > wanted ? "doubled" : "lost"} ${what}: ${name}, ${found} times for ${wanted}`;
  }
}

/** However many tries it took, each round was worked on once and has one result. */
export function* auditResults(
  scripts: Scripts,
  rounds: readonly Round[],
  records: readonly RunRecord[],
): Generator<string> {
  const names = rounds.map(({ name }) => name);
  yield* compare("work", names, scripts.entries("worked"));
  const due = rounds.map(({ taskId, ending }) => `${taskId} ${ending === "fails" ? "failed" : "succeeded"}`);
  const own = records.filter(({ taskId, retryAt }) => !retryAt && rounds.some((round) => round.taskId === taskId));
  const results = own.map(({ taskId, status }) => `${taskId} ${status}`);
  yield* compare("result", due, results);
}

export function* auditHostSteps(
  scripts: Scripts,
  rounds: readonly Round[],
  records: readonly RunRecord[],
): Generator<string> {
  const runs = scripts.entries("setup").flatMap((parent) => / steps \S+\/(\S+)$/.exec(parent)?.[1] ?? []);
  yield* compare("--setup", [...new Set(runs)], runs);
  for (const path of scripts.entries("set-up-again")) yield `doubled --setup: it ran again in ${path}`;
  for (const name of scripts.entries("not-set-up")) yield `lost --setup: ${name} had none`;
  const due = records.filter((record) => isNews(record) && rounds.some(({ taskId }) => taskId === record.taskId));
  const ids = due.map(({ id }) => id);
  yield* compare("--then", ids, scripts.entries("then"));
}

/** A follower runs once for each reply, with that reply's change checked out. A discarded change takes its reply along. */
export function* auditFollowers(
  scripts: Scripts,
  followers: Map<string, string>,
  rounds: readonly Round[],
  records: readonly RunRecord[],
): Generator<string> {
  const followed = scripts.entries("followed");
  const due = records
    .filter((record) => isNews(record) && followers.has(record.taskId))
    .map((record) => `${followers.get(record.taskId)} ${replyOf(record)}`);
  for (const { name, taskId, ending } of rounds.filter(({ mayBeDiscarded }) => mayBeDiscarded)) {
    // The turn that follows one that was cut off has no script, and gives the fake Codex's own reply.
    const entry = `${followers.get(taskId)} ${ending === "cut-off" ? "ok" : `(${name})`}`;
    const [wanted = 0, found = 0] = [due, followed].map((list) => list.filter((other) => other === entry).length);
    if (wanted > found) due.splice(due.indexOf(entry), 1);
  }
  yield* compare("--after-task", due, followed);
  for (const reply of scripts.entries("not-checked-out")) yield `lost change: a follower ran without ${reply}`;
}
