import assert from "node:assert/strict";
import { test } from "node:test";
import { Refusal } from "../../src/base/errors.ts";
import { isDue } from "../../src/task/claim.ts";
import { expireLease, holdsLease, renew, report } from "../../src/task/lease.ts";
import { cancel } from "../../src/task/manage.ts";
import { settle } from "../../src/task/settle.ts";
import { amend, isClosed, isEnded, isItem, isSeries, isTask, nextRunAt } from "../../src/task/task.ts";
import { repeats } from "../../src/task/trigger.ts";
import { whyNotNow } from "../../src/task/why-not-now.ts";
import { LEASE_MS, lives, roundTrip, seeded, type Step } from "../support/arbitraries.ts";
import fc from "fast-check";

const sampled = fc.sample(lives, seeded(1500));
const FOREVER = 8e15;

/** Checks each step that `applies` to, and fails if there are too few of them to mean anything. */
function always(name: string, applies: (step: Step) => unknown, check: (step: Step) => void): void {
  test(name, () => {
    let checked = 0;
    for (const life of sampled) {
      for (const [index, step] of life.entries()) {
        if (!applies(step)) continue;
        checked++;
        try {
          check(step);
        } catch (cause) {
          const path = life.slice(0, index + 1).filter(({ before, after }) => before !== after);
          throw new Error(`After ${path.map((taken) => taken.name).join(", ")}: ${JSON.stringify(step)}`, { cause });
        }
      }
    }
    assert.ok(checked >= 10, `only ${checked} steps were checked`);
  });
}

const did = (name: Step["name"]) => (step: Step) => step.name === name && step.after !== step.before;
const started = (step: Step) => did("claim")(step) && !step.before.status.run && step.after.status.run;
const counted = (step: Step) =>
  did("settle")(step) && !settle(step.before, step.before.status.run!.id, step.outcome)!.retried;

always(
  "every reachable task is accepted when it is read back",
  ({ before, after }) => before !== after,
  ({ after }) => assert.ok(isTask(roundTrip(after))),
);

always(
  "settle needs the id of the run in flight",
  ({ after }) => after.status.run,
  ({ after, outcome }) => {
    assert.equal(settle(after, "another-run", outcome), undefined);
  },
);

always("a run is settled once, and recorded under its own id", did("settle"), ({ before, after, outcome }) => {
  const { id } = before.status.run!;
  assert.equal(settle(before, id, outcome)!.run.id, id);
  assert.equal(after.status.run, undefined);
  assert.equal(settle(after, id, outcome), undefined);
});

always(
  "only settle takes a run off its task, and it is not due meanwhile",
  ({ name, before }) => before.status.run && name !== "settle",
  ({ before, after }) => {
    assert.equal(after.status.run?.id, before.status.run!.id);
    assert.equal(isDue(after, FOREVER) || isClosed(after), false);
  },
);

always(
  "only resume revives a cancelled task",
  ({ name, before }) => before.status.phase === "cancelled" && name !== "resume",
  ({ before, after }) => {
    assert.deepEqual([after.status.phase, after.status.lease], [before.status.phase, before.status.lease]);
    assert.equal(isDue(after, FOREVER), false);
    assert.equal(cancel(after), after);
  },
);

always(
  "only a person reopens a task that has ended",
  ({ name, before }) => isEnded(before) && !["resume", "requestRun", "editTime", "requeue"].includes(name),
  ({ after }) => assert.ok(isEnded(after)),
);

always(
  "only resume makes a paused task active, or a run-now that keeps a one-shot open",
  ({ name, before }) =>
    before.status.phase === "paused" &&
    name !== "resume" &&
    (repeats(before.spec.trigger) || !before.status.next?.requestedAt),
  ({ after }) => assert.notEqual(after.status.phase, "active"),
);

always("a task that has just been paused is not due", did("pause"), ({ after }) =>
  assert.equal(isDue(after, FOREVER), false),
);

always("a run that never started leaves its task due, with no attempt used", started, ({ before, after, now }) => {
  const released = settle(after, after.status.run!.id, { cause: "not-started", finishedAt: now })!.task;
  assert.ok(isDue(released, now));
  assert.equal(released.status.streak?.attempts ?? 0, before.status.streak?.attempts ?? 0);
});

always(
  "a slot that a run has used is not due again",
  (step) => counted(step) && step.before.status.run!.scheduled && !isItem(step.before),
  ({ before, after }) =>
    assert.ok((nextRunAt(amend(after, { next: { requestedAt: undefined } })) ?? Infinity) > before.status.run!.dueAt),
);

always(
  "a run-now that comes during a run gets a run of its own, unless a limit or a stop condition ends the task",
  ({ name, before, outcome }) =>
    name === "settle" &&
    before.status.run &&
    before.status.next?.requestedAt !== undefined &&
    !isEnded(before) &&
    !before.status.next?.retry &&
    !(before.spec.maxRuns ?? before.spec.maxFailures ?? before.spec.expires) &&
    !["uncertain", "login-race", "transient", "gate-broke", "thread-busy", "blocked", "cannot-run"].includes(
      outcome.cause,
    ) &&
    !outcome.directive,
  ({ after, now }) => assert.ok(isDue(after, now)),
);

always(
  "a repeating task that is active always has a next run",
  ({ after }) => isSeries(after) && after.status.phase === "active" && !after.status.run,
  ({ after }) => assert.notEqual(nextRunAt(after), null),
);

always(
  "an edit of the prompt changes nothing else",
  (step) => did("editPrompt")(step) && !step.before.spec.expires && step.before.status.phase !== "blocked",
  ({ before, after }) =>
    assert.deepEqual(roundTrip({ ...after, spec: { ...after.spec, prompt: before.spec.prompt } }), roundTrip(before)),
);

always(
  "no task runs more often than --max-runs",
  ({ after }) => after.spec.maxRuns,
  ({ after }) => assert.ok((after.status.totals?.runs ?? 0) <= after.spec.maxRuns!),
);

always(
  "a task that waits for the clock never waits for a time in the past",
  ({ after }) => !after.status.run,
  ({ after, now }) => {
    const world = {
      now,
      holds: [],
      waiters: [],
      isAlive: () => false,
      writers: [],
      freeSlots: 1,
      directoryOf: () => undefined,
    };
    assert.ok((whyNotNow(after, world)?.until ?? Infinity) > now);
  },
);

always(
  "an item is claimed at most --max-attempts times",
  ({ after }) => isItem(after),
  ({ after: { spec, status } }) => {
    const attempts = status.streak?.attempts ?? 0;
    assert.ok(attempts >= 0 && attempts <= spec.maxAttempts!);
  },
);

always(
  "a lease answers only to its holder, and is stale from the instant that it expires",
  ({ after }) => after.status.lease,
  ({ after, now }) => {
    const lease = after.status.lease!;
    for (const stranger of [{ workerId: "stranger" }, { workerId: lease.workerId, leaseId: "an-older-lease" }]) {
      assert.throws(() => renew(after, stranger, LEASE_MS, now), Refusal);
      assert.throws(() => report(after, stranger, { kind: "complete" }), Refusal);
    }
    assert.equal(expireLease(after, lease.expiresAt - 1), after);
    assert.equal(expireLease(after, lease.expiresAt).status.lease, undefined);
  },
);

always(
  "a run whose lease was lost does not decide its item's fate",
  (step) =>
    did("settle")(step) &&
    isItem(step.before) &&
    !step.before.spec.expires &&
    !holdsLease(step.before, step.before.status.run!),
  ({ before, after }) =>
    assert.deepEqual([after.status.phase, after.status.lease], [before.status.phase, before.status.lease]),
);
