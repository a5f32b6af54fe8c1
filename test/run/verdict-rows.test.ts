import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { NO_TURN } from "../../src/run/logs.ts";
import { readVerdict } from "../../src/run/verdict.ts";

const READS = { canEdit: false, network: false };
const TIMED_OUT = { cause: "timed-out", reason: { code: "timed-out", ms: 1000 } };
const CANCELLED = { cause: "cancelled", reason: { code: "called-off" } };
const CHANGE = { commit: "abc", files: 1, insertions: 1, deletions: 0 };

/** `steps` has each planned step, with `=N` after those that ended. `steps=N` is the engine's own end. */
function judge(steps: string, { spec = {}, run = {}, turn = {}, facts = {}, stop } = {}): string {
  const planned = steps.split(" ").map((word) => word.split("="));
  const ended = planned.flatMap(([name, status]) => (status ? [[name, { exitCode: Number(status), output: "" }]] : []));
  const task = {
    id: "a",
    spec: { prompt: "hi", cwd: "/work", trigger: { kind: "interval", everyMs: 60_000 }, ...spec },
    status: { phase: "active", dueAt: 0, createdAt: 0, updatedAt: 0 },
  };
  const said = { reply: "Done.", summary: turn.reply ?? "Done.", threadId: "thread", calledTool: true, ...turn };
  const { cause, reason, outcome } = readVerdict(
    task,
    { steps: planned.flatMap(([name]) => (name === "steps" ? [] : { name })), startedAt: 0, ...run },
    { steps: new Map(ended), facts, turn: { ...NO_TURN, ...said } },
    stop,
  );
  return `${cause}: ${reason?.code ?? outcome ?? "-"}`;
}

const says = (reply: string, more = {}) => ({ turn: { reply, calledTool: false, ...more } });
const threw = (step: string, cause = "failed") => ({ facts: { errors: { [step]: { message: "boom", cause } } } });
const QUIET = { directive: { kind: "quiet" } };
const ASKS = { directive: { kind: "blocked", reason: "Which one?" } };

const ROWS: Record<string, [steps: string, expected: string, given?: object][]> = {
  "a run succeeds when every step has": [
    ["codex=0", "succeeded: reported"],
    ["codex=0", "succeeded: quiet", { turn: QUIET }],
    ["codex=0", "succeeded: changed", { turn: { ...QUIET, madeEdit: true } }],
    ["catch-up=0 codex=0 verify=0 commit=0 then=0", "succeeded: changed", { facts: { change: CHANGE } }],
    ["codex=0 then", "succeeded: quiet", { turn: QUIET }],
  ],
  "a step that fails, throws, dies or never starts fails the run": [
    ["worktree=1 setup catch-up codex commit", "failed: step-failed"],
    ["worktree=0 setup=2 catch-up codex commit", "failed: setup-failed"],
    ["snapshot=1 codex measure", "failed: step-failed"],
    ["snapshot=0 codex=0 measure=1", "failed: step-failed"],
    ["before=1 codex verify", "failed: step-failed"],
    ["codex=0 commit=1 then", "failed: step-failed"],
    ["codex=0 commit=3 then", "failed: conflict-markers"],
    ["codex=0 until=1 commit=1", "failed: step-failed"],
    ["codex=0 until=1", "failed: step-failed", threw("until")],
    ["codex=1 verify", "transient: step-failed", threw("codex", "transient")],
    ["before codex verify steps=1", "failed: step-unfinished"],
    ["codex=0 verify steps=0", "failed: step-unfinished"],
    ["codex=0 verify steps=137", "interrupted: killed"],
    ["codex=0 then=1", "then-failed: then-failed"],
    ["codex=0 then steps=137", "then-failed: then-cut-off"],
  ],
  "the first failure stands": [
    ["codex=9 verify commit=1", "failed: codex-exited"],
    ["codex=0 verify=1 until commit=1", "failed: check-red"],
    ["codex=0 verify=1", "blocked: question", { turn: ASKS }],
  ],
  "the checks have the last word on a turn": [
    ["codex=0 verify=1 until then", "failed: check-red"],
    ["codex=0 verify=127", "blocked: check-cannot-run"],
    ["codex=0 verify=0 until=1 then", "still-red: check-red"],
    ["codex=0 until=0", "goal-met: reported"],
    ["codex=0 until=0", "goal-met: reported", { turn: ASKS }],
    ["before=3 codex until commit then", "goal-met: already-passes"],
    ["before=4 codex until commit", "cannot-run: check-not-installed"],
  ],
  "a failed turn is told by whose fault it is": [
    ["codex=0", "failed: said", { turn: { failure: "the request was malformed" } }],
    ["codex=1", "transient: said", { turn: { failure: "unexpected status 503" } }],
    ["codex=1", "limit: said", { turn: { failure: "You've hit your usage limit." } }],
    ["codex=1", "login: said", { turn: { stderr: "Error: please log in again" } }],
    [
      "codex=1",
      "thread-gone: -",
      { run: { resumes: "old" }, turn: { threadId: undefined, stderr: "no rollout found for thread id old" } },
    ],
  ],
  "a turn with no reply is tried again": [
    ["codex=0", "transient: no-reply", says("")],
    ["codex=0", "transient: no-reply", says("\n", { calledTool: true })],
    ["codex=0", "succeeded: quiet", says("", { ...QUIET, calledTool: true })],
  ],
  "a turn that looked at nothing earns neither quiet nor a success for giving up": [
    ["codex=0", "failed: quiet-unearned", says("", QUIET)],
    ["codex=0", "succeeded: reported", says("All green.", QUIET)],
    ["codex=0", "succeeded: quiet", { ...says("All green.", QUIET), run: { hadInput: true } }],
    ["codex=0", "blocked: question", says("I cannot reach GitHub.")],
    ["codex=0", "blocked: question", says("Sorry, I don’t have network access here.")],
    ["codex=0", "succeeded: reported", says("Time to stretch. I cannot stress this enough.")],
    ["codex=0", "succeeded: reported", says("I cannot find any failure.", { calledTool: true })],
    ["codex=0", "succeeded: reported", { ...says("I cannot reach GitHub."), spec: { bare: true } }],
  ],
  "a refused edit blocks, and says what would allow it": [
    ["codex=0", "blocked: edit-not-allowed", { turn: { failedEdit: true, sandbox: READS } }],
    ["codex=0", "blocked: edit-not-trusted", { turn: { failedEdit: true, sandbox: READS }, spec: { inPlace: true } }],
    ["codex=0", "succeeded: reported", { turn: { failedEdit: true, sandbox: READS }, spec: { readOnly: true } }],
    ["codex=0", "blocked: edit-outside", { turn: { stderr: "error=patch rejected", sandbox: { canEdit: true } } }],
  ],
  "a stop is the result, unless Codex's part was over": [
    ["codex", "timed-out: timed-out", { stop: TIMED_OUT }],
    ["codex", "transient: offline", { stop: TIMED_OUT, turn: { isOffline: true } }],
    ["codex=0 verify", "timed-out: timed-out", { stop: TIMED_OUT }],
    ["codex=0 then", "then-failed: then-cut-off", { stop: TIMED_OUT }],
    ["codex=0 then", "cancelled: called-off", { stop: CANCELLED }],
    ["codex=0 then=0", "succeeded: reported", { stop: TIMED_OUT }],
  ],
};

describe("the verdict on a run's logs", () => {
  for (const [claim, rows] of Object.entries(ROWS)) {
    it(claim, () => {
      for (const [steps, expected, given] of rows)
        assert.equal(judge(steps, given), expected, `${steps}, ${JSON.stringify(given)}`);
    });
  }
});
