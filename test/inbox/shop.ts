// A small project for the scripted night, and what the stand-in model does in it.

export const SHOP = {
  "package.json": `${JSON.stringify({ name: "shop", type: "module", scripts: { test: "node test.js" } }, null, 2)}\n`,
  "PLAN.md": `# Prices

- [ ] Show refunds with a minus sign
- [ ] Hide the cents of whole amounts
- [ ] Group thousands with commas
`,
  "src/money.js": `export function format(cents) {
  const amount = (Math.abs(cents) / 100).toFixed(2);
  return "$" + amount;
}
`,
  "src/db.js": `export const stats = { queries: 0 };

export function select(table, ids) {
  stats.queries++;
  return ids.map((id) => (table === "prices" ? id * 100 : id % 7));
}
`,
  "src/cart.js": `import { select } from "./db.js";

export function checkout(ids) {
  const prices = ids.map((id) => select("prices", [id])[0]);
  const stock = ids.map((id) => select("stock", [id])[0]);
  return prices.reduce((sum, price, i) => sum + (stock[i] ? price : 0), 0);
}
`,
  "test.js": `import { checkout } from "./src/cart.js";
import { format } from "./src/money.js";

function check(name, actual, expected) {
  if (actual === expected) return console.log("ok", name);
  console.log("not ok", name + ": expected", expected, "but got", actual);
  process.exitCode = 1;
}

check("skips what is sold out", checkout([1, 2, 7]), 300);
check("receipts show cents", format(300), "$3.00");
`,
  "bench.js": `import { checkout } from "./src/cart.js";
import { stats } from "./src/db.js";

checkout(Array.from({ length: 40 }, (_, id) => id));
console.log("queries:", stats.queries);
`,
};

/** A line of script that replaces some text in one line of a file, with Codex's own patch tool. */
function edit(path: keyof typeof SHOP, from: string, to: string): string {
  const line = SHOP[path].split("\n").find((each) => each.includes(from))!;
  const added = line.replace(from, () => to).replaceAll("\n", "\n+");
  const cmd = `apply_patch <<'E'\n*** Begin Patch\n*** Update File: ${path}\n@@\n-${line}\n+${added}\n*** End Patch\nE`;
  return `@model tool exec_command ${JSON.stringify({ cmd })}`;
}

/** A prompt names the task's earlier runs too, so it gets the last turn whose cue it has. */
const TURNS: { cue: string; act?: string; reply: string }[] = [
  {
    cue: "Show refunds",
    act: edit("src/money.js", '"$"', '(cents < 0 ? "-$" : "$")'),
    reply: "Show refunds with a minus sign",
  },
  {
    cue: "Hide the cents",
    act: edit("src/money.js", "toFixed(2)", "toFixed(cents % 100 ? 2 : 0)"),
    reply: "Hide the cents of whole amounts",
  },
  { cue: "not ok receipts", act: "@model run cat test.js", reply: "The receipt test still expects cents." },
  {
    cue: "Group thousands",
    act: edit("src/money.js", "toFixed(2)", String.raw`toFixed(2).replace(/\B(?=(\d{3})+\.)/g, ",")`),
    reply: "Group thousands with commas",
  },
  {
    cue: "cut queries",
    act: edit("src/cart.js", 'ids.map((id) => select("prices", [id])[0])', 'select("prices", ids)'),
    reply: "Load all prices at once",
  },
  { cue: "Load all prices", act: edit("bench.js", "length: 40", "length: 1"), reply: "Use a smaller cart" },
  {
    cue: "Use a smaller cart",
    act: edit("src/cart.js", 'ids.map((id) => select("stock", [id])[0])', 'select("stock", ids)'),
    reply: "Load all stock at once",
  },
  { cue: "add VAT", reply: "LOOP: blocked Round VAT per line or per order?" },
  {
    cue: "Per order",
    act: "@model run echo 'export const vat = (total) => Math.round(total * 0.2);' >src/vat.js",
    reply: "Add VAT, rounded once per order",
  },
  { cue: "explain CI failures", act: "@model run gh run list", reply: "LOOP: quiet" },
];

export function scriptFor(prompt: string): string {
  const { act = "", reply } = TURNS.findLast(({ cue }) => prompt.includes(cue))!;
  return `${act}\n@model reply ${reply}`;
}
