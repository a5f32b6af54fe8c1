import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/schedule/duration.ts";
import { saying } from "../../src/task/reasons/reason.ts";
import { type Next, whatFollows } from "../../src/task/what-follows.ts";

const SLOT = Date.parse("2030-01-01T09:00Z");
/** Each run ends ten seconds after its slot. */
const END = SLOT + 10 * SECOND;
const LEASE = { id: "lease", workerId: "worker", renewedAt: SLOT, expiresAt: SLOT + HOUR };

const KINDS = {
  loop: { trigger: { kind: "interval", everyMs: 5 * MINUTE } },
  daily: { trigger: { kind: "calendar", cron: "0 9 * * *", text: "daily 9:00", zone: "UTC" } },
  once: { trigger: { kind: "once", at: SLOT, text: "9:00", zone: "UTC" } },
  item: { trigger: { kind: "queue" } },
  follower: { trigger: { kind: "after" }, afterTask: "parent" },
  wake: { trigger: { kind: "cmd", argv: ["true"], timeoutMs: 1 }, wake: true, to: "thread" },
  goal: { trigger: { kind: "interval", everyMs: 5 * MINUTE }, until: "npm test" },
};

/** Times are counted from the run's end. This run's id puts the jitter of a retry at none. */
function describeNext(next: Next): string {
  if (next.action === "advance") return next.dueAt === null ? "wait" : `next in ${(next.dueAt - END) / SECOND}s`;
  if (next.action === "retry") return next.retry ? `retry in ${(next.retry.at - END) / SECOND}s` : "retry";
  return `${next.action === "end" ? next.phase : "blocked"}: ${next.reason.code}`;
}

function follow(kind: keyof typeof KINDS, cause: string, { spec = {}, status = {}, run = {}, outcome = {} } = {}) {
  const lease = kind === "item" ? LEASE : undefined;
  const task = {
    id: "a",
    spec: { prompt: "hi", cwd: "/work", ...KINDS[kind], ...spec },
    status: { phase: "active", dueAt: SLOT, createdAt: 0, updatedAt: 0, lease, ...status },
  };
  const steps = [{ name: "codex" }, { name: "until", command: "npm test" }];
  const started = { id: "run-i0", kind: "exec", dueAt: SLOT, startedAt: SLOT, scheduled: true, leaseId: lease?.id };
  const reason = cause === "succeeded" ? undefined : saying("why");
  return describeNext(whatFollows(task, { ...started, steps, ...run }, { cause, reason, finishedAt: END, ...outcome }));
}

const tried = (tries: number) => ({ status: { next: { retry: { at: SLOT, tries } } } });
const streak = (counts: object) => ({ status: { streak: counts } });
const replied = { answer: { text: "more", ending: { phase: "done", reason: { code: "goal-met" } } } };

const used = (replies: string[]) => ({
  status: { unread: { replies } },
  run: { hasParentReply: true },
  outcome: { exitCode: 0 },
});

const ROWS: Record<string, [kind: keyof typeof KINDS, cause: string, expected: string, given?: object][]> = {
  "a run that never reached the model uses up nothing": [
    ["loop", "not-started", "retry"],
    ["once", "thread-gone", "retry"],
    ["item", "limit", "retry"],
    ["daily", "login", "retry"],
    ["item", "runner-stopped", "retry"],
  ],
  "a transient fault is tried again, four times and never past the next slot": [
    ["once", "transient", "retry in 30s"],
    ["once", "transient", "retry in 1800s", tried(3)],
    ["once", "transient", "failed: run-ended", tried(4)],
    ["loop", "transient", "retry in 300s", tried(2)],
    ["loop", "transient", "next in 300s", tried(4)],
    ["once", "login-race", "retry in 3.5s"],
    ["loop", "thread-busy", "retry in 30s", tried(4)],
  ],
  "a repeating task goes on to its next slot, and backs off from the third failure": [
    ["loop", "succeeded", "next in 300s"],
    ["loop", "runner-stopped", "next in 300s"],
    ["loop", "uncertain", "next in 300s"],
    ["loop", "failed", "next in 300s", streak({ failures: 1 })],
    ["loop", "failed", "next in 600s", streak({ failures: 2 })],
    ["loop", "timed-out", "next in 3600s", streak({ failures: 20 })],
    ["loop", "gate-closed", "next in 300s", streak({ failures: 20 })],
    ["daily", "succeeded", `next in ${DAY / SECOND - 10}s`],
    ["loop", "succeeded", "next in 50s", { status: { dueAt: END + 50 * SECOND }, run: { scheduled: false } }],
  ],
  "a task that needs a person blocks, and a repeating one first tries three times": [
    ["once", "blocked", "blocked: said"],
    ["item", "blocked", "blocked: said"],
    ["loop", "cannot-run", "blocked: said"],
    ["loop", "blocked", "next in 300s", streak({ blocked: 1 })],
    ["loop", "blocked", "blocked: said", streak({ blocked: 2 })],
    ["wake", "uncertain", "uncertain: may-not-have-arrived"],
  ],
  "a task that fires once ends as its run did": [
    ["once", "succeeded", "done: run-succeeded"],
    ["once", "failed", "failed: run-ended"],
    ["once", "interrupted", "failed: run-ended"],
    ["once", "skipped", "done: was-skipped"],
    ["once", "gate-closed", "done: gate-was-closed"],
    ["once", "succeeded", "next in -1s", { status: { next: { requestedAt: END - SECOND } } }],
  ],
  "an item ends with a success, or with its last attempt": [
    ["item", "succeeded", "done: completed"],
    ["item", "succeeded", "done: no-changes", { outcome: { change: null } }],
    ["item", "failed", "next in -10s", streak({ attempts: 2 })],
    ["item", "failed", "failed: said", streak({ attempts: 3 })],
    ["item", "then-failed", "failed: said", streak({ attempts: 1 })],
    ["item", "gate-closed", "retry in 300s"],
  ],
  "whoever ended the task or took its lease during the run has the last word": [
    ["item", "succeeded", "next in -10s", { run: { leaseId: "an older lease" } }],
    ["loop", "blocked", "next in -10s", { status: { phase: "cancelled", streak: { blocked: 2 } } }],
  ],
  "a goal ends its task when it is met": [
    ["goal", "goal-met", "done: goal-met", { outcome: { exitCode: 0 } }],
    ["goal", "goal-met", "done: already-passes"],
    ["goal", "goal-met", "next in 300s", { spec: { until: "edited meanwhile" } }],
    ["goal", "then-failed", "failed: then-failed-at-goal"],
    ["goal", "still-red", "next in 300s", streak({ idle: 2 })],
    ["goal", "still-red", "blocked: no-progress", { ...streak({ idle: 2 }), outcome: { madeNoProgress: true } }],
  ],
  "a reply's last line steers an adaptive loop": [
    ["loop", "succeeded", "done: said-done", { spec: { adaptive: true }, outcome: { directive: { kind: "done" } } }],
    ["loop", "succeeded", "next in 60s", { outcome: { directive: { kind: "next", delayMs: MINUTE } } }],
  ],
  "a task that had ended ends again once it has answered": [
    ["loop", "succeeded", "done: goal-met", { status: { next: replied } }],
    ["loop", "blocked", "blocked: said", { status: { next: replied } }],
    ["goal", "still-red", "next in 300s", { status: { next: replied } }],
  ],
  "a follower runs once for each reply of its parent": [
    ["follower", "succeeded", "wait", used(["one"])],
    ["follower", "succeeded", "next in 0s", used(["one", "two"])],
  ],
};

describe("what follows a run", () => {
  for (const [claim, rows] of Object.entries(ROWS)) {
    it(claim, () => {
      for (const [kind, cause, expected, given] of rows)
        assert.equal(follow(kind, cause, given), expected, `${kind}, ${cause}, ${JSON.stringify(given)}`);
    });
  }
});
