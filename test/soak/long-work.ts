// Nights of `--plan`, with and without a metric, in which runners and the processes that perform steps are killed.
// A stand-in for Git kills its parent before or after seeded calls, and so do the check, the metric and the fake Codex.
// The audit then looks from outside: no kept run is lost, no dropped one returns, and no file of Codex's is gone.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findExecutable } from "../../src/system/paths.ts";
import { range } from "../queue/queue.ts";
import { Night } from "../repeat/night.ts";
import type { Owner } from "../support/scratch.ts";
import { Random } from "./random.ts";

const ITEMS = 8;
const KILLS_PER_NIGHT = 12;
/** About as many calls as a night makes when nothing is killed. */
const CALLS_PER_NIGHT = 700;
const MOST_PASSES = 60;

/** `wrote` notes a file once it exists. A file whose name begins with "bad" must never reach the branch. */
const WORK = {
  good: "wrote good-N",
  mended: `echo '!tool; rm broken' >broken; wrote good-N`,
  protects: "echo more >>guarded; wrote good-N",
  "edits the check": "echo '# N' >>check.sh; wrote good-N",
  broken: `echo '!tool; echo $$ >>tries' >broken; wrote bad-N`,
  asks: "wrote bad-N; reply 'LOOP: blocked Which one?'",
};
const WORK_UNDER_METRIC = { ...WORK, "no gain": "wrote bad-N", cheats: "echo 'echo 1' >measure.sh; wrote bad-N" };

export async function soakLongWork(
  owner: Owner,
  { seed, nights, stop }: { seed: number; nights: number; stop: AbortSignal },
) {
  const problems: string[] = [];
  const counts: Record<string, number> = {};
  const count = (what: string, more = 1) => void (counts[what] = (counts[what] ?? 0) + more);
  const waiting = range(nights).map((number) => seed + number - 1);
  const lane = async () => {
    for (let own = waiting.shift(); own !== undefined && !stop.aborted; own = waiting.shift())
      problems.push(...(await playNight(owner, own, count)).map((problem) => `${problem} (seed ${own})`));
  };
  await Promise.all([lane(), lane()]);
  return { problems, counts };
}

async function playNight(owner: Owner, seed: number, count: (what: string, more?: number) => void): Promise<string[]> {
  const random = new Random(seed, 0);
  const hasMetric = seed % 2 === 0;
  const scripts = range(ITEMS).map((item) =>
    random.pick(Object.values(hasMetric ? WORK_UNDER_METRIC : WORK)).replaceAll("N", `${item}`),
  );
  const night = await setUp(owner, scripts);
  const metric = hasMetric ? ["--lower", "sh measure.sh", "--protect", "measure.sh"] : [];
  const flags = ["--plan", "PLAN.md", "--verify", "sh check.sh", "--protect", "guarded", ...metric];
  await night.ok("add", "--id", "a", "--at", "now", "--prompt", "Work", ...flags);
  night.write(
    "kills",
    range(KILLS_PER_NIGHT)
      .map(() => `${random.below(CALLS_PER_NIGHT * (hasMetric ? 3 : 1))} ${random.pick(["before", "after"])}\n`)
      .join(""),
  );
  night.write("count", "");

  const good = range(ITEMS).filter((item) => scripts[item - 1]!.includes("good-"));
  const plan = join(night.work, "PLAN.md");
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const { phase, run, reason, streak } = night.store.require("a").status;
    if (phase !== "active" && !run) {
      if (reason?.code !== "nothing-kept" && reason?.code !== "keeps-failing") break;
      // Three bad items or three kills in a row have stopped the work. The user takes such items out, and goes on.
      for (const { title } of streak?.openItems ?? [])
        night.write(plan, readFileSync(plan, "utf8").replace(`[ ] ${title}\n`, `[x] ${title}\n`));
      await night.ok("resume", "a");
    }
    if ((await night.start(["run-due"]).done).signal) count("runners killed");
  }
  night.write("kills", "");
  return audit(night, good, count);
}

async function setUp(owner: Owner, scripts: string[]): Promise<Night> {
  const night = new Night(owner);
  const { directory } = night;
  const trip = `. ${directory}/trip`;
  night.write(
    "trip",
    `[ -e ${directory}/count ] || return 0\nprintf x >>${directory}/count\nwhen=$(sed -n "s/^$(($(wc -c <${directory}/count))) //p" ${directory}/kills)\n`,
  );
  // The check and the metric run under shells of their own, so they look up the process that performs the steps.
  const killEngine = `${trip}; [ -z "$when" ] || for pid in $(ps -o pid=,args= -s $(ps -o sid= -p $$) | awk '/loop[.]mjs/ { print $1 }'); do kill -9 $pid; done`;
  const wrote = `wrote() { touch $1; echo $1 >>${directory}/wrote; }`;
  await night.commitFiles({
    "PLAN.md": scripts
      .map((script, index) => `- [ ] Item ${index + 1}\n  !tool; ${wrote}; ${script}; ${killEngine}\n`)
      .join(""),
    "check.sh": `${killEngine}\n! cat broken 2>/dev/null\n`,
    "measure.sh": `${killEngine}\necho $((100000 - 9000 * $(ls | grep -c ^good) + $$ % 50))\n`,
    guarded: "",
  });
  const git = findExecutable("git");
  const shim = `#!/bin/sh\n${trip}\n[ -n "$when" ] || exec ${git} "$@"\n[ "$when" = before ] || ${git} "$@"\nkill -9 $PPID\nexit 1\n`;
  night.write(join(night.bin, "git"), shim, 0o755);
  return night;
}

async function audit(night: Night, good: number[], count: (what: string, more?: number) => void): Promise<string[]> {
  const problems: string[] = [];
  const lines = async (script: string) => (await night.shell(script)).split("\n").filter(Boolean);
  const { phase, run, progress, change } = night.store.require("a").status;
  if (phase === "active" || run) return ["stuck: the plan did not end"];
  const runs = await night.history();
  count("runs", runs.length);
  for (const { jsonlPath, status } of runs) {
    const step = status === "interrupted" && killedStep(jsonlPath.replace(/\.jsonl$/, ""));
    if (step) count(`kills after the step ${step}`);
  }

  const commits = change?.pending ? `main..${night.branch}` : "main..main";
  const added = await lines(`git log --format= --name-only ${commits}`);
  for (const path of added.filter((name) => /^(bad-|broken|tries|guarded|measure)/.test(name)))
    problems.push(`dropped work returned: ${path} is on the branch`);
  const keptFiles = added.filter((name) => name.startsWith("good-"));
  const ticked = change?.pending
    ? await lines(`git show ${night.branch}:PLAN.md | sed -n 's/^- \\[x\\] Item /good-/p'`)
    : [];
  const counted = [runs.filter(({ kept }) => kept).length, progress?.kept ?? 0, (await night.subjects(commits)).length];
  if (counted.some((number) => number !== keptFiles.length))
    problems.push(`kept runs differ: ${keptFiles.length} files, but ${counted.join(", ")}`);
  if (ticked.toSorted().join() !== keptFiles.toSorted().join())
    problems.push(`ticks differ: ${ticked.join()} for ${keptFiles.join()}`);
  for (const item of good.filter((number) => !keptFiles.includes(`good-${number}`)))
    problems.push(`a good item is open: ${item}`);
  count("kept runs", keptFiles.length);

  const everywhere = new Set(await lines("git log --all --format= --name-only"));
  const inArchives = await night.shell(`find ${night.root}/worktrees -path '*.kept*' -type f`);
  for (const path of new Set(await lines(`cat ${night.directory}/wrote 2>/dev/null || true`)))
    if (!everywhere.has(path) && !inArchives.includes(path)) problems.push(`work is lost: ${path} is under no ref`);

  if (!change?.pending) return problems;
  await night.shell("git checkout -q PLAN.md");
  const { code, stderr } = await night.run("accept", "a");
  const landed = await lines("git ls-files 'good-*'");
  if (code !== 0 || landed.length !== keptFiles.length) problems.push(`not landed: ${stderr}`);
  return problems;
}

/** The last step that has an exit status. */
function killedStep(stem: string): string | undefined {
  if (!existsSync(`${stem}.exit`)) return undefined;
  const names = [...readFileSync(`${stem}.exit`, "utf8").matchAll(/([\w-]+)=\d+/g)].map(([, name]) => name!);
  return names.at(-2) ?? "none";
}
