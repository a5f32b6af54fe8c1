// What tasks.json holds: a line with what all tasks share, then one task to a line.
import { errorMessage, Refusal } from "../base/errors.ts";
import {
  dig,
  isInstant,
  isNumber,
  isObject,
  isString,
  listOf,
  oneOf,
  optional,
  recordOf,
  shape,
} from "../base/shape.ts";
import { oneLine } from "../base/text.ts";
import { decodeText } from "../system/files.ts";
import type { EventLog, LoopEvent } from "../task/event.ts";
import type { Limit, Meter, PlanWindow } from "../task/hold.ts";
import { type Inbox, isInbox } from "../task/inbox.ts";
import type { Streak } from "../task/lease.ts";
import type { DayUsage, Ledger, Spending } from "../task/ledger.ts";
import type { Options } from "../task/options.ts";
import { isCursor } from "../task/owed.ts";
import type { RunRecord } from "../task/run.ts";
import { isTask, optionChecks } from "../task/task-shape.ts";
import type { Task } from "../task/task.ts";
import { FORMAT } from "./root.ts";
import { fromVersion1 } from "./version1.ts";
import { fromVersion2 } from "./version2.ts";

/** Well under the longest string that Node can read back. */
const LIMIT_BYTES = 256 * 1024 * 1024;

export interface State extends Ledger {
  tasks: readonly Task[];
  log: EventLog;
  inbox?: Inbox;
  /** Set while the daemon works through the queue. */
  queue?: QueueDuty;
  /** How many tasks have moved to the archive, by `archiveKey`. */
  archived?: Record<string, number>;
  /** Set while the file is in an earlier format. Format 1 has its run history inline. */
  older?: { version: number; runs?: RunRecord[] };
}

/** The flags of `workflow work --detach`. */
export interface QueueDuty {
  defaults: Options;
  concurrency: number;
  ttlMs: number;
  workerId?: string;
  codexBinary?: string;
  streak?: Streak;
}

export const EMPTY: State = { tasks: [], log: { count: 0, events: [], cursors: {} } };

export const isDayUsage = shape<DayUsage>({
  day: (value): value is string => isString(value) && /^\d{4}-\d\d-\d\d$/.test(value),
  tasks: recordOf(shape<Spending>({ runs: isNumber, tokens: isNumber, saved: isNumber, partial: optional(isNumber) })),
});

const text = optional(isString);
const isLimit = shape<Limit>({
  cause: oneOf("usage-limit", "login"),
  since: isInstant,
  until: isInstant,
  message: text,
  models: optional(listOf(isString)),
});
const isWindow = shape<PlanWindow>({
  usedPercent: isNumber,
  minutes: optional(isNumber),
  resetsAt: optional(isInstant),
});
const isQueueDuty = shape<QueueDuty>({
  defaults: shape<Options>(optionChecks),
  concurrency: isNumber,
  ttlMs: isNumber,
  workerId: text,
  codexBinary: text,
  streak: optional(shape<Streak>({ signature: isString, count: isNumber })),
});

const isHeader = shape<Omit<State, "tasks" | "older">>({
  limits: optional(listOf(isLimit)),
  meter: optional(shape<Meter>({ readAt: isInstant, windows: listOf(isWindow) })),
  queue: optional(isQueueDuty),
  usage: optional(isDayUsage),
  archived: optional(recordOf(isNumber)),
  inbox: optional(isInbox),
  log: shape<EventLog>({
    count: isNumber,
    events: listOf((event): event is LoopEvent => isObject(event) && isNumber(event.number) && isString(event.type)),
    cursors: recordOf(isCursor),
    registry: optional(shape<NonNullable<EventLog["registry"]>>({ read: isNumber, bytes: isNumber })),
  }),
});

export function parseState(path: string, bytes: Uint8Array): State {
  const damaged = (problem: string) =>
    new Refusal(
      `The state file ${path} is damaged: ${problem}. It was left untouched. Repair it or restore it from a backup, or move it away to start with no tasks.`,
    );
  let file: unknown;
  try {
    file = JSON.parse(decodeText(bytes));
  } catch (error) {
    throw damaged(`it is not valid JSON${/ at position \d+/.exec(errorMessage(error))?.[0] ?? ""}`);
  }
  const version = dig(file, "version");
  if (isNumber(version) && version > FORMAT) {
    throw new Refusal(
      `The state file ${path} has format version ${version}, which is newer than this codex-loop reads (${FORMAT}). It was left untouched. Upgrade codex-loop.`,
    );
  }
  if (!isObject(file) || !Array.isArray(file.tasks)) throw damaged("it has no list of tasks");
  if (version !== 1 && version !== 2 && version !== FORMAT) throw damaged("it has no format version");

  const stored: unknown[] = file.tasks;
  const converted = version === 1 ? fromVersion1(stored) : version === 2 ? fromVersion2(stored, file.hold) : undefined;
  const state: object = converted ? { ...EMPTY, ...file, ...converted } : { ...file, older: undefined };
  const problem = problemIn(converted?.tasks ?? stored, stored);
  if (problem !== undefined) throw damaged(problem);
  if (!isHeader(state)) throw damaged("its usage, hold, events or archive counts are malformed");
  return state as State;
}

function problemIn(tasks: readonly unknown[], asStored: readonly unknown[]): string | undefined {
  const index = tasks.findIndex((task) => !isTask(task));
  if (index >= 0) {
    const id = dig(asStored[index], "id");
    return `task number ${index + 1}${isString(id) ? ` (${oneLine(id, 70)})` : ""} has a missing or wrong field`;
  }
  const ids = new Set<string>();
  const repeated = (tasks as Task[]).find((task) => ids.size === ids.add(task.id.toLowerCase()).size);
  return repeated && `two tasks have the id ${repeated.id}`;
}

export function formatState({ tasks, limits, meter, usage, queue, archived, inbox, log }: State): Buffer {
  const header = JSON.stringify({ version: FORMAT, limits, meter, usage, queue, archived, inbox, log }).slice(0, -1);
  // No string holds an unescaped quote, so this breaks lines only between values.
  const lines = JSON.stringify(tasks).slice(1, -1).replaceAll(',{"id":', ',\n{"id":');
  const bytes = Buffer.from(`${header},"tasks":[\n${lines}\n]}\n`);
  if (bytes.length <= LIMIT_BYTES) return bytes;
  throw new Refusal(
    "The live tasks would pass the limit of 256 MiB in all. Cancel some, or keep long prompts in files.",
  );
}
