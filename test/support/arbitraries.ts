// Tasks as the product can reach them: a new one, and then any sequence of transitions.
import { Refusal } from "../../src/base/errors.ts";
import { MINUTE } from "../../src/schedule/duration.ts";
import { applySpec } from "../../src/task/apply-spec.ts";
import { enforceBudget, spentBudget } from "../../src/task/budget.ts";
import { claim, isDue, observe, planRun } from "../../src/task/claim.ts";
import { expireLease, itemStatus, newLease, renew, report, requeue } from "../../src/task/lease.ts";
import { cancel, pause, requestRun, resume } from "../../src/task/manage.ts";
import { type Outcome, type Result, type Run, STATUS_OF } from "../../src/task/run.ts";
import { saying } from "../../src/task/reasons/reason.ts";
import { settle } from "../../src/task/settle.ts";
import { conditionOf, isItem, isWatching, type Spec, type Task } from "../../src/task/task.ts";
import { isCondition, repeats } from "../../src/task/trigger.ts";
import fc from "fast-check";

/** Every run tries the same inputs. SEED=n tries others. */
export const seeded = (numRuns: number) => ({ numRuns, seed: Number(process.env.SEED ?? 1) });

const START = Date.UTC(2030, 0, 1);
export const LEASE_MS = 10 * MINUTE;
const written = { text: "as typed", zone: "UTC" };
const wake = { wake: true, to: "thread", endpoint: "unix://" };

const KINDS: Omit<Spec, "prompt" | "cwd">[] = [
  { trigger: { kind: "interval", everyMs: MINUTE }, adaptive: true },
  { trigger: { kind: "grid", everyMs: 5 * MINUTE, anchor: START, ...written } },
  { trigger: { kind: "calendar", cron: "0 * * * *", ...written } },
  { trigger: { kind: "once", at: START + MINUTE, ...written } },
  { trigger: { kind: "stop", threadId: "watched", repeat: true }, ...wake },
  { trigger: { kind: "approval", threadId: "watched" }, ...wake },
  { trigger: { kind: "queue" }, maxAttempts: 1 },
  { trigger: { kind: "queue" }, maxAttempts: 3 },
];

const rarely = <T>(arbitrary: fc.Arbitrary<T>) =>
  fc.oneof({ arbitrary, weight: 1 }, { arbitrary: fc.constant(undefined), weight: 5 });

const newTask = fc
  .tuple(
    fc.constantFrom(...KINDS),
    fc.string({ unit: "binary", maxLength: 8 }),
    fc.record({
      maxRuns: rarely(fc.integer({ min: 1, max: 3 })),
      maxFailures: rarely(fc.integer({ min: 1, max: 3 })),
      expires: rarely(fc.constant({ at: START + 120 * MINUTE })),
    }),
  )
  .map(([base, prompt, limits]) => {
    const spec = { cwd: "/work", prompt, ...base, ...(repeats(base.trigger) ? limits : { expires: limits.expires }) };
    return applySpec(undefined, { id: "task", spec }, START);
  });

const result = fc.record({
  cause: fc.oneof(
    fc.constantFrom("succeeded", "failed"),
    fc.constantFrom(...(Object.keys(STATUS_OF) as Result["cause"][])),
  ),
  reason: fc.constantFrom(undefined, saying("why")),
  threadUsage: rarely(fc.constant({ input: 100, cachedInput: 40, output: 10 })),
  directive: rarely(fc.constantFrom({ kind: "done" }, { kind: "quiet" }, { kind: "next", delayMs: MINUTE })),
}) satisfies fc.Arbitrary<Result>;

/** As a runner claims: only what is due and within its budget, and an item under a lease. */
function startRun(before: Task, now: number): Task {
  const task = expireLease(before, now);
  if (!isDue(task, now) || spentBudget(task, now)) return task;
  const lease = isItem(task) ? newLease(`lease-${now}`, "worker", LEASE_MS, now) : undefined;
  const { start } = planRun(task, `run-${now}`, now);
  const run: Run = {
    ...start,
    kind: "exec",
    wrapper: "1",
    directory: "/work",
    writes: true,
    steps: [],
    leaseId: lease?.id,
  };
  return claim(task, { run, lease });
}

type Transition = (task: Task, now: number, outcome: Outcome) => Task;
const onItems =
  (transition: Transition): Transition =>
  (task, ...rest) =>
    isItem(task) ? transition(task, ...rest) : task;

const TRANSITIONS = {
  claim: startRun,
  settle: (task, _, outcome) => (task.status.run ? settle(task, task.status.run.id, outcome)!.task : task),
  match: (task, now) =>
    isWatching(task)
      ? observe(task, { status: "ready", reason: saying("it matched"), condition: conditionOf(task)! }, now)
      : task,
  enforceBudget,
  cancel,
  pause,
  resume,
  requestRun,
  editPrompt: (task, now) => applySpec(task, { id: task.id, spec: { ...task.spec, prompt: `edited at ${now}` } }, now),
  editTime: (task, now) =>
    isCondition(task.spec.trigger) || isItem(task) ? task : applySpec(task, { ...task, dueAt: now + MINUTE }, now),
  lease: onItems((task, now) =>
    itemStatus(task) === "queued" ? claim(task, { lease: newLease(`lease-${now}`, "other", LEASE_MS, now) }) : task,
  ),
  renew: (task, now) => renew(task, {}, LEASE_MS, now),
  expireLease,
  complete: onItems((task) => report(task, {}, { kind: "complete" })),
  fail: onItems((task) => report(task, {}, { kind: "fail", reason: "no good" })),
  block: onItems((task) => report(task, {}, { kind: "block", reason: "needs help" })),
  requeue: onItems(requeue),
} satisfies Record<string, Transition>;

export interface Step {
  name: keyof typeof TRANSITIONS;
  before: Task;
  after: Task;
  now: number;
  outcome: Outcome;
}

const move = fc.record({
  name: fc.oneof(
    fc.constantFrom("claim", "claim", "settle", "settle", "requestRun"),
    fc.constantFrom(...(Object.keys(TRANSITIONS) as Step["name"][])),
  ),
  waitMs: fc.constantFrom(1, MINUTE, LEASE_MS, 61 * MINUTE),
  result,
});

/** One task's life. A refused transition changes nothing; any other error fails the test. */
export const lives: fc.Arbitrary<Step[]> = fc
  .tuple(newTask, fc.array(move, { minLength: 1, maxLength: 30, size: "max" }))
  .map(([first, moves]) => {
    let [task, now] = [first, START];
    return moves.map(({ name, waitMs, result: found }) => {
      now += waitMs;
      const before = task;
      const outcome = { ...found, directive: task.spec.adaptive ? found.directive : undefined, finishedAt: now };
      try {
        task = (TRANSITIONS[name] as Transition)(deepFreeze(before), now, outcome);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
      return { name, before, after: task, now, outcome };
    });
  });

/** The store shares tasks between drafts, so a transition that wrote to its input would corrupt it. */
function deepFreeze<T>(value: T): T {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

export const reachableTasks = lives.map((steps) => steps.at(-1)!.after);

export function roundTrip<T>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}
