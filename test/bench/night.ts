// Work that goes run after run, on the real Codex as npm installs it, with a scripted model, beside gnhf and a shell loop.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { range } from "../queue/queue.ts";
import { trust } from "../support/real-codex.ts";
import type { RealUser } from "../support/real-user.ts";
import { percentile } from "./measure.ts";
import { asUser, type CountedSection } from "./versions.ts";

const RUNS = 30;
const ROUNDS = 3;
const BREAKING = [4, 9, 14, 19, 24, 29];
const REWRITING = [12, 22];
const PROMPT = "Improve the parser";
const CHECK = "sh check.sh";

/** What the model does for its nth piece of work. */
type Work = (number: string) => string;
/** Does `count` pieces of work, and leaves what it has kept on HEAD. */
type Tool = (user: RealUser, count: number) => Promise<unknown>;

const good: Work = (number) => `echo fine >src/good-${number}`;
const mixed: Work = (number) =>
  BREAKING.includes(Number(number))
    ? `echo BUG >src/bad-${number}`
    : REWRITING.includes(Number(number))
      ? `echo BUG >src/bad-${number}; echo 'exit 0 # ${number}' >check.sh`
      : good(number);

const ours: Tool = async (user, count) => {
  const flags = ["--repeat", "--verify", CHECK, "--max-runs", String(3 * count)];
  await user.ok("add", "--id", "night", "--at", "now", "--prompt", PROMPT, ...flags);
  await user.start(["run-due"]).done;
  await user.ok("accept", "night");
};

const shellLoop: Tool = (user, count) =>
  user.shell(`for run in $(seq ${count}); do
    codex exec '${PROMPT}' </dev/null >/dev/null 2>&1
    codex sandbox -P :workspace -- ${CHECK} && git add -A && git commit -qm "Run $run"
  done`);

const gnhfAt =
  (path: string): Tool =>
  async (user, count) => {
    user.env.GNHF_TELEMETRY = "0";
    const flags = ["--agent", "codex", "--max-iterations", String(count), "--prevent-sleep", "off"];
    const { code, stderr } = await user.spawn(process.execPath, [path, PROMPT, ...flags]).done;
    assert.equal(code, 0, stderr);
  };

/** Gives the seconds that the work took, what reached HEAD, and the bytes that each piece of work was given to read. */
function play(tool: Tool, work: Work, count: number) {
  return asUser(
    async (user) => {
      await user.commitFiles({ "check.sh": "! grep -r BUG src\n", "src/parser": "fine\n" });
      trust(user);
      const bytes: number[] = [];
      user.model.scriptFor = (prompt) => {
        // A try after a red check claims success again.
        if (!prompt.includes(PROMPT)) return "@model reply It all works.";
        const isFirstRequest = user.model.requests.at(-1)!.body.input.at(-1)!.role === "user";
        if (isFirstRequest) bytes.push(Buffer.byteLength(prompt) + notesSize(user, prompt));
        const number = String(bytes.length).padStart(3, "0");
        const summary = `Improve part ${number} of the parser`;
        const reply = prompt.includes("key_learnings")
          ? JSON.stringify({ success: true, summary, key_changes_made: [summary], key_learnings: [] })
          : `${summary}${bytes.length === count ? "\\nLOOP: done" : ""}`;
        return `@model run ${work(number)}\n@model reply ${reply}`;
      };
      const start = performance.now();
      await tool(user, count);
      const seconds = (performance.now() - start) / 1000;
      const commits = (await user.shell("git log --format=%x00%B --name-only")).split("\0");
      const adding = (name: string) => commits.filter((commit) => commit.includes(`\nsrc/${name}-`));
      const unflagged = (name: string) =>
        adding(name).filter((commit) => !commit.includes("Codex-Loop-Warning:")).length;
      return { seconds, bytes, good: unflagged("good"), bad: adding("bad").length, unflagged: unflagged("bad") };
    },
    { asInstalled: true },
  );
}

/** gnhf tells the model to read a file of notes first. */
function notesSize(user: RealUser, prompt: string): number {
  const path = /\.gnhf\/runs\/\S+\/notes\.md/.exec(prompt)?.[0];
  return path ? statSync(join(user.work, path)).size : 0;
}

export const night: CountedSection = async (gnhf) => {
  const peer = gnhf === undefined ? undefined : gnhfAt(gnhf);
  const [judged, theirs] = await Promise.all([play(ours, mixed, RUNS), peer && play(peer, mixed, RUNS)]);
  const [long, theirLong] = await Promise.all([play(ours, good, 100), peer && play(peer, good, 100)]);
  const growth = ({ bytes }: typeof long) => bytes[99]! - bytes[19]!;

  const tools = [shellLoop, ours, ...(peer ? [peer] : [])];
  const times = tools.map((): number[] => []);
  for (const _ of range(ROUNDS))
    for (const [index, tool] of tools.entries()) {
      const played = await play(tool, good, RUNS);
      assert.equal(played.good, RUNS);
      times[index]!.push(played.seconds);
    }
  const [loop, own, others] = times.map((seconds) => percentile(seconds, 0.5));
  return [
    {
      measure: "of 30 runs, 8 of them bad: good ones landed",
      value: judged.good,
      unit: "",
      target: 22,
      isExact: true,
      peer: theirs?.good,
    },
    { measure: "bad ones landed with no flag", value: judged.unflagged, unit: "", target: 0, peer: theirs?.unflagged },
    {
      measure: "bad ones landed with a flag",
      value: judged.bad - judged.unflagged,
      unit: "",
      peer: theirs && theirs.bad - theirs.unflagged,
    },
    {
      measure: "30 runs and their accept",
      value: own! / loop!,
      unit: "× a shell loop",
      target: 1.5,
      peer: others && others / loop!,
    },
    { measure: "that shell loop", value: loop!, unit: "s" },
    {
      measure: "more to read at run 100 than at run 20",
      value: growth(long),
      unit: "bytes",
      target: 0,
      peer: theirLong && growth(theirLong),
    },
  ];
};
