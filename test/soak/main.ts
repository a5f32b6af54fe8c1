// npm run soak -- [--seed 1] [--signals 1000] [--entry PATH] [--keep]. The method is described in soak.ts.
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { parseWhole } from "../../src/base/values.ts";
import { Scratch } from "../support/scratch.ts";
import { soak } from "./soak.ts";

const PROBLEMS_SHOWN = 25;

const { values } = parseArgs({
  options: {
    seed: { type: "string", default: "1" },
    signals: { type: "string", default: "1000" },
    entry: { type: "string" },
    keep: { type: "boolean" },
  },
});
const seed = parseWhole(values.seed, "--seed", 0);
const signals = parseWhole(values.signals, "--signals");

let cleanUp: (() => unknown) | undefined;
const scratch = new Scratch({ after: (registered) => (cleanUp = registered) });
// Its children are detached, and some are stopped, so Ctrl-C alone would leave them behind.
const interruption = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interruption.abort());

try {
  console.log(`Soaking ${scratch.root} with seed ${seed} until ${signals} signals have landed.`);
  const entry = values.entry && resolve(values.entry);
  const { problems, ...counts } = await soak(scratch, { seed, signals, entry, stop: interruption.signal });
  console.log(`
${counts.processes} processes in ${Math.round(process.uptime())} s
${counts.SIGKILL} SIGKILLs and ${counts.SIGSTOP} SIGSTOPs, at least ${counts.inTransactions} of them inside a transaction
${counts.acknowledged} acknowledged changes
${counts.runs} runs
${problems.length} problems`);
  const kinds = problems.map((problem) => problem.split(":")[0]);
  for (const kind of new Set(kinds)) console.log(`  ${kinds.filter((other) => other === kind).length} × ${kind}`);
  for (const problem of problems.slice(0, PROBLEMS_SHOWN)) console.log(problem);
  process.exitCode = problems.length > 0 || interruption.signal.aborted ? 1 : 0;
} finally {
  if (!values.keep) await cleanUp?.();
}
