// State roots of a given size, in this program's format and in the original runner's.
import { join } from "node:path";
import { DAY, MINUTE } from "../../src/schedule/duration.ts";
import { toIso } from "../../src/schedule/instant.ts";
import { Store } from "../../src/store/store.ts";
import { newRunId } from "../../src/system/ids.ts";
import { claim, planRun } from "../../src/task/claim.ts";
import { RUN_FILES, runStem } from "../../src/task/run.ts";
import type { Scratch } from "../support/scratch.ts";

export interface Seed {
  id: string;
  dueAt: number;
  cwd: string;
}

const PROMPT = "Check the CI status of the main branch and explain any failure";
const RUNS_PER_COMMIT = 500;

export function idleLoops(scratch: Scratch, count: number): Seed[] {
  return Array.from({ length: count }, (_, index) => ({
    id: `t_${index}`,
    dueAt: Date.now() + DAY + index * MINUTE,
    cwd: scratch.work,
  }));
}

/** The past runs go through the real transitions, spread over the last year. */
export function seedOurs(scratch: Scratch, name: string, seeds: Seed[], pastRuns = 0): string {
  let now = Date.now() - 365 * DAY;
  const store = new Store(join(scratch.directory, name), () => now);
  store.update((draft) => {
    for (const { id, cwd, dueAt } of seeds) {
      draft.add({ id, spec: { prompt: PROMPT, cwd, trigger: { kind: "interval", everyMs: DAY } }, dueAt });
    }
  });
  for (let done = 0; done < pastRuns; done += RUNS_PER_COMMIT) {
    now = Date.now() - Math.round((1 - (done + RUNS_PER_COMMIT) / pastRuns) * 365 * DAY);
    store.update((draft) => {
      for (let index = 0; index < RUNS_PER_COMMIT; index++) {
        const { id, cwd } = seeds[index % seeds.length]!;
        const { start } = planRun(draft.require(id), newRunId(now), now);
        draft.change(id, (task) =>
          claim(task, { run: { ...start, kind: "exec", wrapper: "", directory: cwd, writes: true, steps: [] } }),
        );
        const threadUsage = { input: 12_000, cachedInput: 8000, output: 300 };
        draft.settle(id, start.id, {
          cause: "succeeded",
          finishedAt: now,
          exitCode: 0,
          threadId: crypto.randomUUID(),
          threadUsage,
        });
      }
    });
  }
  // A commit keeps its events until the next, and no real one has 500 runs.
  store.update((draft) => draft.change(seeds[0]!.id, (task) => ({ ...task })));
  return store.root;
}

/** Gives a run the events of a short turn, for `logs` to render. */
export function seedLogs(scratch: Scratch, root: string, taskId: string, runId: string): void {
  const command = {
    type: "command_execution",
    command: "npm test",
    aggregated_output: "ok\n".repeat(50),
    exit_code: 0,
  };
  const items = [
    ...Array.from({ length: 10 }, (_, id) => ({ id, ...command })),
    { type: "agent_message", text: "CI is green." },
  ];
  const lines = items.map((item) => `${JSON.stringify({ type: "item.completed", item })}\n`);
  scratch.write(join(root, runStem(taskId, runId) + RUN_FILES.events), lines.join(""));
}

export function seedPeer(scratch: Scratch, name: string, seeds: Seed[], pastRuns = 0): string {
  const at = toIso(Date.now());
  const tasks = seeds.map(({ id, cwd, dueAt }) => {
    const stem = join(scratch.directory, name, "runs", id, at);
    const run = {
      startedAt: at,
      finishedAt: at,
      exitCode: 0,
      status: "succeeded",
      jsonlPath: `${stem}.jsonl`,
      lastMessagePath: `${stem}.last.txt`,
    };
    const runs = Array.from({ length: pastRuns / seeds.length }, (_, index) => ({ ...run, attempt: index + 1 }));
    return {
      id,
      kind: "loop",
      prompt: PROMPT,
      cwd,
      status: "active",
      intervalMs: DAY,
      createdAt: at,
      updatedAt: at,
      nextRunAt: toIso(dueAt),
      lastRunAt: null,
      runs,
    };
  });
  scratch.write(`${name}/tasks.json`, JSON.stringify({ version: 1, tasks }, null, 2));
  return join(scratch.directory, name);
}
