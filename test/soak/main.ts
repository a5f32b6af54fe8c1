// npm run soak -- [--part sweep|state|night|git|long-work] [--seed 1] [--signals 1000] [--histories 2000] [--nights 40]
//                 [--entry PATH] [--keep]
// The methods are described in sweep.ts, soak.ts, night/soak.ts, git-life/soak.ts and long-work.ts. Each part has its own state root.
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { parseWhole } from "../../src/base/values.ts";
import { type Owner, Scratch } from "../support/scratch.ts";
import { FAMILY_SIZE, soakGitLife } from "./git-life/soak.ts";
import { soakLongWork } from "./long-work.ts";
import { soakNight } from "./night/soak.ts";
import { soak } from "./soak.ts";
import { sweepCrashes } from "./sweep.ts";

const SHOWN_OF_A_KIND = 5;

interface Findings {
  problems: string[];
  counts: Record<string, number>;
}

const PARTS: Record<string, (owner: Owner) => Promise<Findings>> = {
  sweep,
  state: (owner) => underSignals("state", soak, owner),
  night: (owner) => underSignals("night", soakNight, owner),
  git: playHistories,
  "long-work": playNights,
};

const { values } = parseArgs({
  options: {
    part: { type: "string" },
    seed: { type: "string", default: "1" },
    signals: { type: "string", default: "1000" },
    histories: { type: "string", default: "2000" },
    nights: { type: "string", default: "40" },
    entry: { type: "string" },
    keep: { type: "boolean" },
  },
});
const seed = parseWhole(values.seed, "--seed", 0);
const signals = parseWhole(values.signals, "--signals");
const histories = parseWhole(values.histories, "--histories");
const nights = parseWhole(values.nights, "--nights");
const entry = values.entry && resolve(values.entry);
const parts = Object.keys(PARTS).filter((name) => name === (values.part ?? name));
if (parts.length === 0) throw new Error(`--part is one of ${Object.keys(PARTS).join(", ")}.`);

// Its children are detached, and some are stopped, so Ctrl-C alone would leave them behind.
const interruption = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interruption.abort());

for (const name of parts) {
  if (interruption.signal.aborted) break;
  const cleanUps: (() => unknown)[] = [];
  const owner: Owner = { after: (cleanUp) => void cleanUps.push(cleanUp) };
  const startedAt = process.uptime();
  try {
    const { problems, counts } = await PARTS[name]!(owner);
    for (const [what, count] of Object.entries({ ...counts, problems: problems.length }))
      console.log(`${count} ${what}`);
    console.log(`${Math.round(process.uptime() - startedAt)} s`);
    for (const kind of new Set(problems.map((problem) => problem.split(":")[0]))) {
      const alike = problems.filter((problem) => problem.startsWith(`${kind}:`));
      console.log([`  ${alike.length} × ${kind}`, ...alike.slice(0, SHOWN_OF_A_KIND)].join("\n    "));
    }
    if (problems.length > 0 || interruption.signal.aborted) process.exitCode = 1;
  } finally {
    if (!values.keep) for (const cleanUp of cleanUps) await cleanUp();
  }
}

function sweep(owner: Owner): Promise<Findings> {
  console.log("\nsweep: killing run-due before each of its file operations.");
  return sweepCrashes(owner, { entry, stop: interruption.signal });
}

async function underSignals(name: string, run: typeof soak | typeof soakNight, owner: Owner): Promise<Findings> {
  const scratch = new Scratch(owner);
  console.log(`\n${name}: soaking ${scratch.root} with seed ${seed} until ${signals} signals have landed.`);
  const { problems, counts, ...fire } = await run(scratch, { seed, signals, entry, stop: interruption.signal });
  console.log(`${fire.processes} processes
${fire.SIGKILL} SIGKILLs and ${fire.SIGSTOP} SIGSTOPs, at least ${fire.inTransactions} of them inside a transaction`);
  return { problems, counts };
}

/** The steps that led to a problem are shown only where one family was asked for, since they are long. */
async function playHistories(owner: Owner): Promise<Findings> {
  console.log(`\ngit: playing ${histories} histories from seed ${seed}.`);
  const { problems, counts } = await soakGitLife(owner, { seed, histories, entry, stop: interruption.signal });
  if (histories <= FAMILY_SIZE) return { problems, counts };
  if (problems.length > 0) console.log(`To see a problem's steps: --part git --histories ${FAMILY_SIZE} --seed N`);
  return { problems: problems.map((problem) => problem.split("\n")[0]!), counts };
}

function playNights(owner: Owner): Promise<Findings> {
  console.log(`\nlong-work: playing ${nights} nights from seed ${seed}.`);
  return soakLongWork(owner, { seed, nights, stop: interruption.signal });
}
