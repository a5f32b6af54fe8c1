// One run's logs, read as they grow.
import { join } from "node:path";
import { isObject, isString, tryParseJson } from "../../base/shape.ts";
import { readSessionTurn } from "../../codex/session.ts";
import { LineReader } from "../../system/lines.ts";
import { billable, type Run, RUN_FILES, type RunRecord, runStem } from "../../task/run.ts";
import type { Task } from "../../task/task.ts";
import { CodexEventView } from "./codex-event-view.ts";
import { closingLines, StepView } from "./log-frame.ts";

/** The events in a block of whole lines from `codex exec --json`. */
export function eventsIn(block: Buffer): Record<string, unknown>[] {
  const lines = block.toString().split("\n");
  return lines
    .filter((line) => line.startsWith("{"))
    .map(tryParseJson)
    .filter(isObject);
}

export class LiveRun {
  readonly id: string;
  readonly #root: string;
  readonly #reader: LineReader;
  readonly #events: CodexEventView;
  readonly #steps: StepView;
  #threadId: string | undefined;

  constructor(root: string, { id, spec, status }: Task, runId: string) {
    const stem = join(root, runStem(id, runId));
    this.id = runId;
    this.#root = root;
    this.#reader = new LineReader(stem + RUN_FILES.events);
    this.#events = new CodexEventView(status.change?.worktree?.path ?? spec.cwd, spec);
    this.#steps = new StepView(stem);
  }

  /** The lines that have not been given yet. */
  news(isLast = false): string[] {
    const events = [...this.#reader.blocks(isLast)].flatMap(eventsIn);
    this.#threadId ??= events.map((event) => event.thread_id).find(isString);
    return [...this.#steps.before(), ...events.flatMap((event) => this.#events.lines(event))];
  }

  rest(record: RunRecord): string[] {
    return [...this.news(true), ...this.#steps.rest(), ...closingLines(this.#root, record, this.#events.error)];
  }

  /** Codex's events give a count only when the turn ends, while its session file has one for each answer. */
  async tokens(run: Run): Promise<number> {
    if (run.kind !== "exec" || run.codexHome === undefined || this.#threadId === undefined) return 0;
    const turn = await readSessionTurn(run.codexHome, this.#threadId, { offset: run.sessionOffset });
    return billable(turn?.tokens ?? null);
  }
}
