// How long `do` and `init` take with the real Codex binary, against a bare Node process.
import { Queue, range } from "../queue/queue.ts";
import { trust, useRealCodex } from "../support/real-codex.ts";
import { ENTRY } from "../support/scratch.ts";
import { type Figure, type Section, timesBareNode } from "./measure.ts";
import { withOwner } from "./owner.ts";

const SIZES = { usual: { files: 100, items: 10 }, tenfold: { files: 1000, items: 100 } };
const ROUNDS = 5;

/** The tasks wait for a later time, so that no run competes with the command that is timed. */
const COMMANDS = {
  "do, beside a daemon": "do fix the rounding --at 2099-01-01T00:00Z",
  "do --dry-run": "do fix the rounding --dry-run",
  "do --each, of new items": "do round {round} --each ../TODO.md --at 2099-01-01T00:00Z",
  "do --each, with nothing new": "do --each ../TODO.md --at 2099-01-01T00:00Z",
  "init, with commands that cost nothing": "init --setup true --verify true",
};

async function ratiosAt(user: Queue, { files, items }: typeof SIZES.usual): Promise<number[]> {
  const sources = range(files).map((n) => [`d${n % 20}/f${n}.js`, `// line of file ${n}\n`.repeat(60)]);
  const manifest = { "package.json": `{"scripts":{"test":"true"}}`, "package-lock.json": "{}" };
  await user.commitFiles({ ...manifest, ...Object.fromEntries(sources) });
  user.write(
    "TODO.md",
    range(items)
      .map((n) => `- [ ] Add tests for f${n}.js\n`)
      .join(""),
  );
  await useRealCodex(user, { asInstalled: true });
  trust(user);
  const commands = Object.values(COMMANDS).map((words) => ({ args: [ENTRY, ...words.split(" ")] }));
  return timesBareNode(user, commands, ROUNDS);
}

export const handOver: Section = async () => {
  const figures: Figure[] = [];
  for (const [name, size] of Object.entries(SIZES)) {
    const ratios = await withOwner((owner) => ratiosAt(new Queue(owner), size));
    for (const [index, words] of Object.keys(COMMANDS).entries())
      figures.push({ measure: `${words}; ${name}`, value: ratios[index]!, unit: "× bare Node" });
  }
  return figures;
};
