import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { atOnce } from "../../src/schedule/when.ts";
import { applySpec } from "../../src/task/apply-spec.ts";
import { retry } from "../../src/task/retry.ts";
import type { Phase } from "../../src/task/status.ts";
import { nextRunAt, type Spec, withStatus } from "../../src/task/task.ts";

const NOW = Date.UTC(2030, 0, 1);
const THREAD = "00000000-0000-4000-8000-000000000001";
const KINDS = {
  loop: { trigger: { kind: "interval", everyMs: 600_000 } },
  "one-shot": { trigger: atOnce("UTC", NOW) },
  item: { trigger: { kind: "queue" } },
  follower: { trigger: { kind: "after" }, afterTask: "parent" },
  wake: { trigger: { kind: "cmd", argv: ["true"], timeoutMs: 1000 }, wake: true, to: THREAD },
} satisfies Record<string, Partial<Spec>>;
const LATER = NOW + 60_000;

function task(kind: keyof typeof KINDS, phase: Phase, hasRun = true) {
  const added = applySpec(undefined, { id: "a", spec: { prompt: "p", cwd: "/w", ...KINDS[kind] } }, NOW);
  const history = { last: { status: "failed", at: NOW }, streak: { failures: 3, attempts: 3 } } as const;
  return withStatus(added, { phase, ...(hasRun && history) });
}

describe("retry", () => {
  for (const kind of Object.keys(KINDS) as (keyof typeof KINDS)[])
    for (const phase of ["failed", "blocked", "done", "cancelled"] as const)
      it(`makes a ${phase} ${kind} due at once, with its failures forgiven`, () => {
        const again = retry(task(kind, phase), LATER);
        assert.deepEqual([again.status.phase, again.status.streak], ["active", undefined]);
        assert.ok((nextRunAt(again) ?? Infinity) <= LATER);
      });

  it("runs a paused loop once, and leaves it paused", () => {
    const again = retry(task("loop", "paused"), LATER);
    assert.deepEqual([again.status.phase, nextRunAt(again)], ["paused", LATER]);
  });

  it("sends no wake whose condition has never matched", () => {
    assert.throws(() => retry(task("wake", "active", false), LATER), /has not run yet/);
    assert.equal(nextRunAt(retry(task("wake", "cancelled", false), LATER)), null);
  });

  it("names the limit that a task has used up", () => {
    const spent = withStatus(task("loop", "done"), { totals: { runs: 2 } });
    assert.throws(() => retry({ ...spent, spec: { ...spent.spec, maxRuns: 2 } }, LATER), /--max-runs.*edit a/);
  });

  it("leaves a task that is running", () => {
    const running = withStatus(task("loop", "active"), {
      run: { kind: "unstarted", id: "r", dueAt: NOW, startedAt: NOW },
    });
    assert.throws(() => retry(running, LATER), /is running/);
  });
});
