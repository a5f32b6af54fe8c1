// How long each command takes, against a bare Node process.
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { newestRuns } from "../../src/store/history.ts";
import { Store } from "../../src/store/store.ts";
import { report } from "../../src/task/lease.ts";
import { ENTRY } from "../support/scratch.ts";
import { type Figure, inScratch, type Section, type Timed, timesBareNode } from "./measure.ts";
import { idleLoops, seedLogs, seedOurs, seedPeer } from "./seed.ts";

const UNIT = "× bare Node";
const SIZES = [
  { name: "10 tasks", tasks: 10, runs: 0, target: 1.7, againstOriginal: 1 },
  { name: "100,000 past runs", tasks: 10, runs: 100_000, target: 1.7, againstOriginal: 1 },
  { name: "10,000 tasks", tasks: 10_000, runs: 0, target: 4.5, againstOriginal: 1.1 },
];

/** Makes commands that each start from the root as it is now. */
function on(program: string, root: string): (words: string) => Timed {
  const restore = { from: `${root}.saved.json`, to: join(root, "tasks.json") };
  cpSync(restore.to, restore.from, { preserveTimestamps: true });
  return (words) => ({ args: [program, ...words.split(" "), "--state-root", root], restore });
}

export const everyday: Section = async (peer) => {
  const figures: Figure[] = [];
  const compared: Figure[] = [];
  for (const { name, tasks, runs, target, againstOriginal } of SIZES) {
    await inScratch(async (scratch) => {
      const seeds = idleLoops(scratch, tasks);
      const root = seedOurs(scratch, "ours", seeds, runs);
      for (const run of newestRuns(root, new Store(root).read(), 1, "t_0")) seedLogs(scratch, root, "t_0", run.id);
      const shared = ["add --interval 5m --prompt hi --cwd .", "list", "status", "run-due"];
      const all = [...shared, "inbox", ...(runs > 0 ? ["runs", "logs t_0", "usage"] : [])];
      const theirs = peer ? shared.map(on(peer, seedPeer(scratch, "peer", seeds, runs))) : [];
      const ratios = await timesBareNode(scratch, [...all.map(on(ENTRY, root)), ...theirs]);
      for (const [index, words] of all.entries()) {
        const measure = `${words.split(" ")[0]}, ${name}`;
        const [value, original] = [ratios[index]!, ratios[all.length + index]];
        figures.push({ measure, value, unit: UNIT, target, peer: original });
        if (original)
          compared.push({ measure, value: value / original, unit: "× the original", target: againstOriginal });
      }
    });
  }
  return [...figures, await withoutCache(), ...compared];
};

/** A file in the cache folder's place stands for an install that the user cannot write to. */
function withoutCache(): Promise<Figure> {
  return inScratch(async (scratch) => {
    for (const part of ["loop.mjs", "dist"])
      cpSync(join(dirname(ENTRY), part), join(scratch.directory, "scripts", part), { recursive: true });
    scratch.write("scripts/.cache", "");
    const root = seedOurs(scratch, "ours", idleLoops(scratch, 10));
    const [value] = await timesBareNode(scratch, [on(join(scratch.directory, "scripts/loop.mjs"), root)("list")]);
    return { measure: "list, 10 tasks, from a read-only install", value: value!, unit: UNIT };
  });
}

export const others: Section = async () => {
  const commands = [
    "show t_5",
    "edit t_5 --prompt other",
    "pause t_5",
    "run-now t_5",
    "cancel t_5",
    "cancel --all",
    "list --all",
    "list --json",
    "runs --limit 1000",
    "usage --days 365",
    "prune --older-than 3650d",
    "doctor",
    "config show",
    "parse-loop 5m check CI",
    "next @yearly --tz Europe/Paris",
    "add --when @daily --tz Europe/Paris --prompt hi",
    "workflow enqueue --prompt hi",
    "workflow health",
    "workflow status",
  ];
  const figures: Figure[] = [];
  for (const tasks of [10, 1000]) {
    await inScratch(async (scratch) => {
      const root = seedOurs(scratch, "ours", idleLoops(scratch, tasks), tasks * 100);
      const ratios = await timesBareNode(scratch, commands.map(on(ENTRY, root)), 7);
      const size = `${tasks.toLocaleString("en")} tasks with 100 runs each`;
      figures.push(
        ...commands.map((words, index) => ({ measure: `${words}; ${size}`, value: ratios[index]!, unit: UNIT })),
      );
    });
  }
  return figures;
};

export const queue: Section = () =>
  inScratch(async (scratch) => {
    const issues = Array.from({ length: 10_000 }, (_, index) => ({
      number: index + 1,
      state: "OPEN",
      title: `Crash when the config has ${index} entries and the cache is cold`,
      url: `https://github.com/example/widgets/issues/${index + 1}`,
    }));
    const ingest = ["workflow", "ingest-github", "--github-json", scratch.write("issues.json", JSON.stringify(issues))];
    const [full, finished, fresh] = ["full", "finished", "fresh"].map((name) => join(scratch.directory, name)) as [
      string,
      string,
      string,
    ];
    await scratch.ok(...ingest, "--state-root", full);
    cpSync(full, finished, { recursive: true });
    new Store(finished).update((draft) => {
      for (const { id } of draft.state.tasks) draft.change(id, (item) => report(item, {}, { kind: "complete" }));
    });
    await scratch.ok("workflow", "enqueue", "--prompt", "one more", "--state-root", finished);

    const claim = "workflow schedule --worker bench";
    const ratios = await timesBareNode(scratch, [
      {
        args: [ENTRY, ...ingest, "--state-root", fresh],
        restore: { from: scratch.folder("empty"), to: fresh, whole: true },
      },
      on(ENTRY, full)(claim),
      on(ENTRY, finished)(claim),
      { args: [ENTRY, ...ingest, "--state-root", finished] },
    ]);
    return [
      { measure: "ingest 10,000 items", value: ratios[0]!, unit: UNIT, target: 6 },
      { measure: "claim among 10,000", value: ratios[1]!, unit: UNIT, target: 4 },
      { measure: "claim after 10,000 have finished", value: ratios[2]!, unit: UNIT, target: 2 },
      { measure: "ingest the 10,000 finished ones again", value: ratios[3]!, unit: UNIT },
    ];
  });
