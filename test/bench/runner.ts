// The runner's punctuality, idle cost and throughput. It reads /proc and needs GNU date, so it runs on Linux.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ENTRY, LONG_AGO, type Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { type Figure, inScratch, percentile, type Section } from "./measure.ts";
import { idleLoops, type Seed, seedOurs, seedPeer } from "./seed.ts";

type Seeder = typeof seedOurs;

function dueLoops(scratch: Scratch, count: number, dueAt: (index: number) => number): Seed[] {
  return Array.from({ length: count }, (_, index) => ({
    id: `due_${index}`,
    dueAt: dueAt(index),
    cwd: scratch.workspace(`project-${index}`),
  }));
}

function standIn(scratch: Scratch, body: string): string {
  return scratch.write("stand-in", `#!/bin/sh\ntest "$1" != app-server || exit\n${body}\n`, 0o755);
}

/** The instant that the stand-in for Codex printed as its first act. */
function printedStart(root: string, id: string): Promise<number> {
  const directory = join(root, "runs", id);
  return until(`${id} has run`, () =>
    Number(
      readFileSync(
        join(
          directory,
          readdirSync(directory).find((name) => name.endsWith(".jsonl"))!,
        ),
        "utf8",
      ),
    ),
  );
}

/** It reads its prompt, as Codex does, or a runner that pipes it in would see a broken pipe. */
const PRINT_START = "date +%s.%N; cat >/dev/null";

function lateness(program: string, seed: Seeder, idleTasks: number): Promise<number[]> {
  return inScratch(async (scratch) => {
    const first = Date.now() + 3000;
    const due = dueLoops(scratch, 100, (index) => first + index * 137);
    const root = seed(scratch, "root", [...idleLoops(scratch, idleTasks), ...due]);
    scratch.spawn(process.execPath, [
      program,
      "daemon",
      "--state-root",
      root,
      "--codex-bin",
      standIn(scratch, PRINT_START),
    ]);
    await sleep(due.at(-1)!.dueAt + 200 - Date.now());
    return Promise.all(due.map(async ({ id, dueAt }) => (await printedStart(root, id)) * 1000 - dueAt));
  });
}

export const punctuality: Section = async (peer) => {
  const ours = await lateness(ENTRY, seedOurs, 0);
  const crowded = await lateness(ENTRY, seedOurs, 10_000);
  const theirs = peer === undefined ? undefined : await lateness(peer, seedPeer, 0);
  const afterAdd = await inScratch(async (scratch) => {
    await scratch.daemon("--codex-bin", standIn(scratch, PRINT_START));
    const delays: number[] = [];
    while (delays.length < 30) {
      // createdAt is read before the commit, so this overstates the delay.
      const { id, createdAt } = await scratch.json("add", "--prompt", "hi", "--next-run-at", LONG_AGO);
      delays.push((await printedStart(scratch.root, id)) * 1000 - Date.parse(createdAt));
      await sleep(50);
    }
    return delays;
  });
  return [
    {
      measure: "due time to process start, p50",
      value: percentile(ours, 0.5),
      unit: "ms",
      target: 10,
      peer: theirs && percentile(theirs, 0.5),
    },
    {
      measure: "due time to process start, p99",
      value: percentile(ours, 0.99),
      unit: "ms",
      target: 30,
      peer: theirs && percentile(theirs, 0.99),
    },
    { measure: "the same among 10,000 tasks, p50", value: percentile(crowded, 0.5), unit: "ms" },
    { measure: "add of a due task to its start, p50", value: percentile(afterAdd, 0.5), unit: "ms", target: 25 },
  ];
};

export function cpuMs(pid: number): number {
  const threads = readdirSync(`/proc/${pid}/task`);
  return threads.reduce(
    (total, thread) => total + Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8")) / 1e6,
    0,
  );
}

function residentMiB(pid: number): number {
  return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]) / 1024;
}

const IDLE_SIZES = [
  ["10 tasks", 10, 0],
  ["100,000 past runs", 10, 100_000],
  ["10,000 tasks", 10_000, 0],
] as const;

function idleCosts(program: string, seed: Seeder): Promise<{ cpu: number; memory: number }[]> {
  return inScratch(async (scratch) => {
    const bare = scratch.spawn(process.execPath, ["-e", "setInterval(() => {}, 5000)"]).pid;
    const pids = IDLE_SIZES.map(([, tasks, runs], index) => {
      const root = seed(scratch, `root-${index}`, idleLoops(scratch, tasks), runs);
      return scratch.spawn(process.execPath, [program, "daemon", "--state-root", root]).pid;
    });
    // V8 tidies its heap once, some seconds after start-up.
    await sleep(30_000);
    pids.push(bare);
    const before = pids.map(cpuMs);
    await sleep(60_000);
    return pids.map((pid, index) => ({
      cpu: cpuMs(pid) - before[index]!,
      memory: residentMiB(pid) - residentMiB(bare),
    }));
  });
}

export const idle: Section = async (peer) => {
  const ours = await idleCosts(ENTRY, seedOurs);
  const theirs = peer === undefined ? [] : await idleCosts(peer, seedPeer);
  const floor = { measure: "bare Node with an empty 5 s timer", value: ours.at(-1)!.cpu, unit: "ms a minute" };
  const figures = IDLE_SIZES.flatMap(([name, tasks], index): Figure[] => [
    {
      measure: `idle daemon's CPU, ${name}`,
      value: ours[index]!.cpu,
      unit: "ms a minute",
      target: 5,
      peer: theirs[index]?.cpu,
    },
    {
      measure: `idle daemon's memory, ${name}`,
      value: ours[index]!.memory,
      unit: "MiB over bare Node",
      target: tasks === 10 ? 15 : undefined,
      peer: theirs[index]?.memory,
    },
  ]);
  return [...figures, floor];
};

async function secondsFor(scratch: Scratch, program: string, args: string[]): Promise<number> {
  const start = performance.now();
  const { code, stderr } = await scratch.spawn(program, args).done;
  assert.equal(code, 0, stderr);
  return (performance.now() - start) / 1000;
}

function runAllDue(scratch: Scratch, program: string, seed: Seeder, count: number, codex: string): Promise<number> {
  const root = seed(
    scratch,
    crypto.randomUUID(),
    dueLoops(scratch, count, () => Date.now()),
  );
  return secondsFor(scratch, process.execPath, [program, "run-due", "--state-root", root, "--codex-bin", codex]);
}

export const throughput: Section = (peer) =>
  inScratch(async (scratch) => {
    const sides = [[ENTRY, seedOurs], ...(peer ? [[peer, seedPeer]] : [])] as [string, Seeder][];
    const slow: number[] = [];
    for (const [program, seed] of sides)
      slow.push(await runAllDue(scratch, program, seed, 8, standIn(scratch, "cat >/dev/null; sleep 2")));

    const instant = standIn(scratch, `cat >/dev/null; echo '{"type":"turn.completed"}'`);
    const loop = `for run in $(seq 200); do echo hi | "$0" exec --json - >"$run.jsonl"; done`;
    const ratios = sides.map((): number[] => []);
    for (let round = 0; round < 5; round++) {
      const shell = await secondsFor(scratch, "/bin/sh", ["-c", loop, instant]);
      for (const [side, [program, seed]] of sides.entries())
        ratios[side]!.push((await runAllDue(scratch, program, seed, 200, instant)) / shell);
    }
    const [ours, theirs] = ratios.map((samples) => percentile(samples, 0.5));
    return [
      { measure: "8 runs of 2 s in different directories", value: slow[0]!, unit: "s", target: 4.3, peer: slow[1] },
      {
        measure: "200 instant runs, each durably recorded",
        value: ours!,
        unit: "× a shell loop",
        target: 4,
        peer: theirs,
      },
    ];
  });
