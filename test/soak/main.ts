// npm run soak -- [--part state|night] [--seed 1] [--signals 1000] [--entry PATH] [--keep]
// The methods are described in soak.ts and night/soak.ts. Each part has its own state root and its own signals.
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { parseWhole } from "../../src/base/values.ts";
import { Scratch } from "../support/scratch.ts";
import { soakNight } from "./night/soak.ts";
import { soak } from "./soak.ts";

const SHOWN_OF_A_KIND = 5;

const { values } = parseArgs({
  options: {
    part: { type: "string" },
    seed: { type: "string", default: "1" },
    signals: { type: "string", default: "1000" },
    entry: { type: "string" },
    keep: { type: "boolean" },
  },
});
const seed = parseWhole(values.seed, "--seed", 0);
const signals = parseWhole(values.signals, "--signals");
const entry = values.entry && resolve(values.entry);
const parts = Object.entries({ state: soak, night: soakNight }).filter(([name]) => name === (values.part ?? name));
if (parts.length === 0) throw new Error("--part is state or night.");

// Its children are detached, and some are stopped, so Ctrl-C alone would leave them behind.
const interruption = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interruption.abort());

for (const [name, run] of parts) {
  if (interruption.signal.aborted) break;
  let cleanUp: (() => unknown) | undefined;
  const scratch = new Scratch({ after: (registered) => (cleanUp = registered) });
  const startedAt = process.uptime();
  try {
    console.log(`\n${name}: soaking ${scratch.root} with seed ${seed} until ${signals} signals have landed.`);
    const { problems, counts, ...fire } = await run(scratch, { seed, signals, entry, stop: interruption.signal });
    console.log(`${fire.processes} processes in ${Math.round(process.uptime() - startedAt)} s
${fire.SIGKILL} SIGKILLs and ${fire.SIGSTOP} SIGSTOPs, at least ${fire.inTransactions} of them inside a transaction`);
    for (const [what, count] of Object.entries({ ...counts, problems: problems.length }))
      console.log(`${count} ${what}`);
    for (const kind of new Set(problems.map((problem) => problem.split(":")[0]))) {
      const alike = problems.filter((problem) => problem.startsWith(`${kind}:`));
      console.log([`  ${alike.length} × ${kind}`, ...alike.slice(0, SHOWN_OF_A_KIND)].join("\n    "));
    }
    if (problems.length > 0 || interruption.signal.aborted) process.exitCode = 1;
  } finally {
    if (!values.keep) await cleanUp?.();
  }
}
