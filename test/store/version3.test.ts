import assert from "node:assert/strict";
import { it } from "node:test";
import { fromVersion3 } from "../../src/store/version3.ts";

const stored = (id: string, spec: object, phase = "active") => ({
  id,
  spec: { prompt: "hi", cwd: "/srv/app", trigger: { kind: "interval", everyMs: 60_000 }, ...spec },
  status: { phase, dueAt: 0, createdAt: 0, updatedAt: 0 },
});

it("a task of format 3 that could edit its checkout becomes --in-place, unless a host command shares that", () => {
  const probe = { trigger: { kind: "cmd", argv: ["true"], timeoutMs: 1 }, to: "thread" };
  const rows = [
    [{}, [], "in-place"],
    [{ until: "npm test" }, [], "in-place"],
    [{ trigger: { kind: "queue" } }, [], "in-place"],
    [{}, [stored("b", { if: "true", cwd: "/srv/other" })], "in-place"],
    [{}, [stored("b", { if: "true" }, "cancelled")], "in-place"],
    [{}, [stored("b", { dotenv: "/srv/app/.codex/env", cwd: "/srv/other" })], "in-place"],
    [{ onChange: "date" }, [], "no-edits"],
    [{}, [stored("b", { thenRun: "true", worktree: true }, "paused")], "no-edits"],
    [{}, [stored("b", { if: "true", cwd: "/srv/app/web" })], "no-edits"],
    [{}, [stored("b", probe)], "no-edits"],
    [{}, [stored("b", { dotenv: "/srv/app/.env", cwd: "/srv/other" })], "no-edits"],
    [{ worktree: true }, [], undefined],
    [{ readOnly: true }, [], undefined],
    [{ to: "thread" }, [], undefined],
  ] as const;
  for (const [flags, others, expected] of rows) {
    const [{ spec, status }] = fromVersion3([stored("a", flags), ...others]);
    const inPlace = expected === "in-place" || undefined;
    assert.deepEqual([status.upgraded, spec.inPlace], [expected, inPlace], JSON.stringify([flags, others]));
  }
});
