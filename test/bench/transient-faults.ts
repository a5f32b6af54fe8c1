// One-shots against a model that fails every fifth request. Codex's own retries are off, so each fault ends a turn.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DAY, HOUR, MINUTE } from "../../src/schedule/duration.ts";
import { toIso } from "../../src/schedule/instant.ts";
import { range } from "../queue/queue.ts";
import { plainText } from "../support/model.ts";
import { trust } from "../support/real-codex.ts";
import type { RealUser } from "../support/real-user.ts";
import { type CountedSection, onBothVersions, turnsOf } from "./versions.ts";

const JOBS = range(100);
const FAULTS = [
  "status 500",
  "status 502",
  "status 429",
  "fail server_is_overloaded",
  "fail rate_limit_exceeded",
  "drop",
];

/** These append to a file before they reply, so that work done twice shows. */
const writes = (job: number) => job % 4 === 0;

/** Like a real model, it repeats its command unless the thread shows that it has been run. */
function nextAnswer({ model: { requests } }: RealUser): string {
  if (requests.length % 5 === 0) return FAULTS[(requests.length / 5) % FAULTS.length]!;
  const { input } = requests.at(-1)!.body;
  const job = Number(/Do job (\d+)/.exec(input.map(({ content }) => plainText(content)).join("\n"))![1]);
  const hasWritten = input.some(({ type }) => type?.endsWith("call_output"));
  return writes(job) && !hasWritten ? `run echo ${job} >>written` : `reply result ${job}`;
}

async function oneShots(user: RealUser, isRelease: boolean) {
  // That release lets a task edit its checkout with no flag.
  const inPlace = isRelease ? [] : ["--in-place"];
  trust(user);
  user.write("work/written", "");
  // A turn has two requests at most, and takes the line of its position.
  user.model.scriptFor = () => `@model ${nextAnswer(user)}\n`.repeat(2);
  const start = Date.now() + HOUR;
  for (const job of JOBS)
    await user.ok("add", "--at", toIso(start), `--prompt=Do job ${job}`, ...(writes(job) ? inPlace : ["--read-only"]));
  for (let now = start; now < start + DAY; now += 5 * MINUTE) {
    await user.run("run-due", "--now", toIso(now));
    if ((await user.json("list")).every(({ status }) => status !== "active")) break;
  }

  const replies: string[] = (await user.json("runs", "--limit=1000"))
    .filter(({ status }) => status === "succeeded")
    .map(({ lastMessagePath }) => readFileSync(lastMessagePath, "utf8").trim());
  const written = readFileSync(join(user.work, "written"), "utf8").split("\n");
  const results = (job: number) => replies.filter((reply) => reply === `result ${job}`).length;
  const effects = (job: number) => written.filter((line) => line === String(job)).length;
  return {
    results: { value: JOBS.filter((job) => results(job) > 0 && effects(job) >= Number(writes(job))).length },
    doubled: { value: JOBS.filter((job) => results(job) > 1 || effects(job) > 1).length },
    turns: { value: turnsOf(user.model) },
    requests: { value: user.model.requests.length },
  };
}

export const transientFaults: CountedSection = async () => {
  const [ours, released] = await onBothVersions(oneShots);
  const figure = (name: keyof typeof ours, measure: string, unit: string = name) => ({
    measure,
    unit,
    ...ours[name],
    released: released[name],
  });
  return [
    { ...figure("results", "100 one-shots when every fifth request meets a fault"), target: 100, isExact: true },
    { ...figure("doubled", "with a result or a command doubled", "one-shots"), target: 0 },
    figure("turns", "what they took"),
    figure("requests", "the same, as HTTP requests"),
  ];
};
