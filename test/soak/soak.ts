// The crash soak. Writers, daemons, `run-due` and queue workers share one state root, each in a lane that starts its
// next process when the last has ended. Most signals come from a tripwire inside the process, just before a randomly
// chosen file operation, so they land in transactions and not in Node's start-up; the rest come from a timer outside.
// Then undisturbed runners finish the work, and audit.ts compares the root with what the writers were told and with
// what Codex itself wrote down. The seed fixes each lane's choices; how the lanes interleave is up to the kernel.
import { setTimeout as sleep } from "node:timers/promises";
import type { Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { auditLeftovers, auditRuns, auditTasks, type Findings } from "./audit.ts";
import { Chaos, exposure, isUnexpected } from "./chaos.ts";
import { Journal } from "./journal.ts";
import { Random } from "./random.ts";
import { Writer } from "./writer.ts";

const WRITERS = 4;
const DIRECTORIES = 5;
/** Shorter than the longest stop, so that workers take runs over from each other. */
const WORKER = ["workflow", "work", "--concurrency", "2", "--ttl-ms", "300"];

export interface SoakOptions {
  seed: number;
  signals: number;
  /** Another build of scripts/loop.mjs to put under fire. */
  entry?: string;
  /** Goes on to the audit early. */
  stop?: AbortSignal;
}

export async function soak(scratch: Scratch, { seed, signals, entry, stop }: SoakOptions) {
  const problems: string[] = [];
  const complain = (problem: string) => void problems.push(problem);
  const chaos = new Chaos(scratch, { entry });
  const journal = new Journal(scratch);
  const directories = Array.from({ length: DIRECTORIES }, (_, index) => scratch.workspace(`work-${index}`));
  let lanes = 0;
  const newRandom = () => new Random(seed, ++lanes);
  const repeat = async (step: () => Promise<unknown>) => {
    while (chaos.signals < signals && !stop?.aborted) await step();
  };

  const writers = Array.from({ length: WRITERS }, (_, index) => {
    const random = newRandom();
    const run = (args: string[]) => chaos.run(args, random, exposure(random, { steps: 14, killChance: 25 }));
    return new Writer(`w${index}`, newRandom(), { journal, directories, run, complain });
  });
  const runnerLane = (commands: string[][]) => {
    const random = newRandom();
    return repeat(async () => {
      const args = random.pick(commands);
      const plan = exposure(random, { steps: random.pick([15, 40, 120]), mostStops: 3, killChance: 85 });
      if (args[0] === "daemon") plan.timer = { signal: "SIGKILL", afterMs: 300 + random.below(2500) };
      const result = await chaos.run(args, random, plan);
      if (isUnexpected(result)) complain(`error: ${args.join(" ")} said ${result.stderr.trim()}`);
      // It was busy, or found nothing more to do.
      if (result.signal === null) await sleep(400);
    });
  };
  const schedulers = [["daemon"], ["run-due"]];
  await Promise.all([
    ...writers.map((writer) => repeat(() => writer.step())),
    ...[schedulers, schedulers, [WORKER], [WORKER]].map(runnerLane),
  ]);

  const findings: Findings = {
    expected: writers.flatMap((writer) => writer.tasks),
    shown: await finishWork(scratch, complain),
    records: await scratch.json("runs", "--limit", "1000000"),
    starts: journal.starts(),
  };
  problems.push(...auditTasks(findings), ...auditRuns(findings), ...auditLeftovers(scratch, findings));
  const acknowledged = writers.reduce((sum, writer) => sum + writer.acknowledged, 0);
  const counts = { "acknowledged changes": acknowledged, runs: findings.starts.length };
  return { ...chaos.landed, processes: chaos.processes, counts, problems };
}

async function finishWork(scratch: Scratch, complain: (problem: string) => void): Promise<Findings["shown"]> {
  let shown: Findings["shown"] = new Map();
  const isFinished = async () => {
    for (const result of await Promise.all([scratch.run("run-due"), scratch.run(...WORKER)]))
      if (isUnexpected(result)) complain(`error: an undisturbed runner said ${result.stderr.trim()}`);
    const tasks = [...(await scratch.json("list", "--all")), ...(await scratch.json("workflow", "status")).state.tasks];
    shown = new Map(tasks.map((task) => [task.id, task]));
    const hasWork = ({ running, status, nextRunAt }: (typeof tasks)[number]) =>
      running || status === "queued" || status === "running" || Date.parse(nextRunAt) < Date.now() + 60_000;
    return !tasks.some(hasWork);
  };
  await until("all work is done", isFinished, 120_000).catch((error: Error) =>
    complain(`error: ${error.message} (${String(error.cause)})`),
  );
  // The last holder of the state lock may have been killed, and its lock stays until the next change.
  await scratch.ok("add", "--prompt", "the last change");
  return shown;
}
