import assert from "node:assert/strict";
import { describe, test } from "node:test";
import type { EventDetail } from "../../src/task/event.ts";
import type { Outcome, RunRecord } from "../../src/task/run.ts";
import { withBot } from "./bot.ts";

function finished(cause: Outcome["cause"], fields: Partial<RunRecord>, retried = false): EventDetail {
  const [startedAt, finishedAt] = ["2030-01-01T00:00:00Z", "2030-01-01T00:02:05Z"];
  const record = { id: "r", taskId: "job", reason: "why", startedAt, finishedAt, ...fields } as RunRecord;
  return { type: "run.finished", record, cause, retried };
}

const blocked: EventDetail = { type: "task.blocked", status: "blocked", reason: "Which mode?" };
const change = { commit: "abc", files: 2, insertions: 14, deletions: 3 };

const ROWS: [what: string, events: EventDetail[], texts: string[]][] = [
  [
    "a try that is made again, a red run, a quiet one and a blocked one say nothing",
    [
      finished("passing-fault", { status: "failed" }, true),
      finished("still-red", { status: "failed" }),
      finished("blocked", { status: "blocked" }),
      finished("succeeded", { status: "succeeded", outcome: "quiet" }),
    ],
    [],
  ],
  [
    "a question is one alert that ends with reply",
    [finished("blocked", { status: "blocked" }), blocked],
    ["job is blocked\n\nWhich mode?\n\ncodex-loop reply job '…'"],
  ],
  [
    "a job that could not start has nobody to reply to",
    [finished("cannot-run", { status: "blocked" }), blocked],
    ["job is blocked\n\nWhich mode?\n\ncodex-loop resume job"],
  ],
  [
    "a commit is ready",
    [finished("succeeded", { status: "succeeded", outcome: "changed", change, check: { before: 1, after: 0 } })],
    [
      "job is ready for review after 2m5s\n\n2 files +14 −3, check red → green\n\ncodex-loop diff job\ncodex-loop accept job",
    ],
  ],
  [
    "a task that fires once and ends red says failed",
    [
      finished("still-red", { status: "failed" }),
      { type: "task.ended", status: "failed", reason: "red", byItsRun: true },
    ],
    ["job ended as failed\n\nred\n\ncodex-loop show job"],
  ],
  [
    "a hold says what to do",
    [{ type: "hold.started", hold: { cause: "login", until: 0, reason: "Log in with: codex login" } }],
    ["Codex runs are on hold\n\nLog in with: codex login\n\ncodex-loop status"],
  ],
];

describe("what a notification says", { concurrency: true }, () => {
  for (const [what, events, texts] of ROWS)
    test(what, async (t) => {
      const { scratch, bot } = await withBot(t);
      await scratch.ok("add", "--id", "job", "--when", "in 1h", "--prompt", "x");
      scratch.store.update((draft) => {
        draft.setCursors({ telegram: { read: draft.state.log.count } });
        for (const event of events) draft.emit(event, draft.require("job"));
      });
      await scratch.ok("run-due");
      assert.deepEqual(bot.texts, texts);
    });
});
