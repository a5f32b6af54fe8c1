// `npm run bench -- [--peer PATH]… [SECTION…]`. It prints Markdown tables. See references/benchmarks.md.
import { cpus } from "node:os";
import { basename, resolve } from "node:path";
import { parseArgs } from "node:util";
import { accept, change } from "./change.ts";
import { ciWatch } from "./ci-watch.ts";
import { everyday, others, queue } from "./commands.ts";
import { handOver } from "./hand-over.ts";
import { items } from "./items.ts";
import { metric } from "./metric.ts";
import { newerCommands } from "./newer-commands.ts";
import { night } from "./night.ts";
import { scale } from "./scale.ts";
import { transientFaults } from "./transient-faults.ts";
import { idle, punctuality, throughput } from "./runner.ts";
import { blocked, noProgress } from "./stuck.ts";
import { tokens } from "./tokens.ts";
import { type Count, type CountedFigure, type CountedSection, COMPARED_RELEASE } from "./versions.ts";
import { wake } from "./wake.ts";

const SECTIONS: Record<string, CountedSection> = {
  night,
  everyday,
  punctuality,
  throughput,
  queue,
  change,
  do: handOver,
  accept,
  wake,
  gates: ciWatch,
  blocked,
  "no-progress": noProgress,
  items,
  faults: transientFaults,
  metric,
  tokens,
  idle,
  others,
  review: newerCommands,
  scale,
};

const shown = (number: number) => String(Number.isInteger(number) ? number : Number(number.toPrecision(3)));
const count = ({ value, isCapped }: Count, unit = "") =>
  `${shown(value)} ${unit}`.trim() + (isCapped ? ", capped: it goes on" : "");

function row(figure: CountedFigure): string {
  const { measure, value, unit, target, isExact, peer, released } = figure;
  const isMissed = target !== undefined && (isExact ? value !== target : value > target);
  const verdict = `${target ?? ""}${isMissed ? ", missed" : ""}`;
  const other = released ? count(released) : peer === undefined ? "" : shown(peer);
  return `| ${measure} | ${count(figure, unit)} | ${verdict} | ${other} |`;
}

const { values, positionals } = parseArgs({
  options: { peer: { type: "string", multiple: true } },
  allowPositionals: true,
});
const unknown = positionals.find((name) => !(name in SECTIONS));
if (unknown) throw new Error(`There is no section ${unknown}. Choose from ${Object.keys(SECTIONS).join(", ")}.`);

const peers = (values.peer ?? []).map((path) => resolve(path));
const original = peers.find((path) => basename(path) === "loop.mjs");
const gnhf = peers.find((path) => path !== original);

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}`);
for (const name of positionals.length > 0 ? positionals : Object.keys(SECTIONS)) {
  const figures = await SECTIONS[name]!(name === "night" ? gnhf : original);
  const other = figures.some(({ released }) => released) ? COMPARED_RELEASE : name === "night" ? "gnhf" : "Original";
  console.log(`\n### ${name}\n\n| Measure | codex-loop | Target | ${other} |\n|---|--:|--:|--:|`);
  console.log(figures.map(row).join("\n"));
}
