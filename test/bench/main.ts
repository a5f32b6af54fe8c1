// `npm run bench -- [--peer PATH] [SECTION…]`. It prints Markdown tables. See references/benchmarks.md.
import { cpus } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { change } from "./change.ts";
import { ciWatch } from "./ci-watch.ts";
import { everyday, others, queue } from "./commands.ts";
import type { Figure, Section } from "./measure.ts";
import { idle, punctuality, throughput } from "./runner.ts";
import { wake } from "./wake.ts";

const SECTIONS: Record<string, Section> = {
  everyday,
  punctuality,
  throughput,
  queue,
  change,
  wake,
  gates: ciWatch,
  idle,
  others,
};

function row({ measure, value, unit, target, peer }: Figure): string {
  const shown = (number: number) => String(Number(number.toPrecision(3)));
  const verdict = target === undefined ? "" : `${target}${value > target ? ", missed" : ""}`;
  return `| ${measure} | ${shown(value)} ${unit} | ${verdict} | ${peer === undefined ? "" : shown(peer)} |`;
}

const { values, positionals } = parseArgs({ options: { peer: { type: "string" } }, allowPositionals: true });
const unknown = positionals.find((name) => !(name in SECTIONS));
if (unknown) throw new Error(`There is no section ${unknown}. Choose from ${Object.keys(SECTIONS).join(", ")}.`);

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}`);
for (const name of positionals.length > 0 ? positionals : Object.keys(SECTIONS)) {
  console.log(`\n### ${name}\n\n| Measure | codex-loop | Target | Original |\n|---|--:|--:|--:|`);
  console.log((await SECTIONS[name]!(values.peer && resolve(values.peer))).map(row).join("\n"));
}
