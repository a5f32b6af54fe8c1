// Long work and many changes, at the usual size and at ten times that, with real Git and a fake Codex.
import assert from "node:assert/strict";
import { join } from "node:path";
import { range } from "../queue/queue.ts";
import { CHECK, CHECKED, Night } from "../repeat/night.ts";
import type { Figure, Section } from "./measure.ts";
import { withOwner } from "./owner.ts";

const WRITES = "!tool; echo $$ >file-$$; reply Add a file";

/** Runs each command line once, in a process of its own, and gives its seconds by its name. */
async function timeEach(user: Night, lines: Record<string, string[]>): Promise<[string, number][]> {
  const times: [string, number][] = [];
  for (const [name, args] of Object.entries(lines)) {
    const start = performance.now();
    const { code, stderr } = await user.start(args).done;
    assert.equal(code, 0, stderr);
    times.push([name, (performance.now() - start) / 1000]);
  }
  return times;
}

async function longWork(user: Night, size: number, flags: string[], prompt: string) {
  await user.ok("add", "--id", "a", "--at", "now", "--prompt", prompt, "--verify", CHECK, ...flags);
  const runs = await timeEach(user, { "the runs": ["run-due"] });
  await user.shell("touch mine; git add mine; git commit -qm 'The base moves on'");
  const lines = { inbox: ["inbox"], review: ["review"], "diff --commits": ["diff", "--commits"], accept: ["accept"] };
  const times = [...runs, ...(await timeEach(user, lines))];
  assert.equal((await user.subjects("main")).length, size + 2);
  return times;
}

const CASES = {
  "pending changes": [
    20,
    async (user: Night, size: number) => {
      const list = user.write(
        "TODO.md",
        range(size)
          .map((number) => `- Fix bug ${number}\n  ${WRITES}\n`)
          .join(""),
      );
      const page = join(user.directory, "inbox.html");
      const times = await timeEach(user, {
        "do --each, to the end": ["do", "--each", list, "--follow"],
        inbox: ["inbox"],
        "inbox --html": ["inbox", "--html", page],
        review: ["review"],
        "accept --all": ["accept", "--all"],
      });
      assert.equal((await user.subjects("main")).length, size + 1);
      return times;
    },
  ],
  "items of a plan": [
    30,
    async (user: Night, size: number) => {
      user.write(
        join(user.work, "PLAN.md"),
        range(size)
          .map((number) => `- [ ] Step ${number}\n`)
          .join(""),
      );
      await user.shell("git add PLAN.md; git commit -q --amend --no-edit");
      return longWork(user, size, ["--plan", "PLAN.md"], WRITES);
    },
  ],
  "runs in a night": [
    50,
    (user: Night, size: number) => longWork(user, size, ["--repeat", "--max-runs", `${size}`], WRITES),
  ],
} as const;

export const scale: Section = async () => {
  const figures: Figure[] = [];
  for (const [what, [usual, play]] of Object.entries(CASES))
    for (const size of [usual, 10 * usual]) {
      const times = await withOwner(async (owner) => play(await Night.with(owner, CHECKED), size));
      figures.push(...times.map(([name, value]) => ({ measure: `${size} ${what}: ${name}`, value, unit: "s" })));
    }
  return figures;
};
