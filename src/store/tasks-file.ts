// What tasks.json holds: a line with what all tasks share, then one task to a line.
import { errorMessage, Refusal } from "../base/errors.ts";
import {
  type Checked,
  dig,
  isNumber,
  isObject,
  isString,
  listOf,
  maybeText,
  optional,
  recordOf,
  shape,
} from "../base/shape.ts";
import { oneLine } from "../base/text.ts";
import { decodeText } from "../system/files.ts";
import { isEventLog } from "../task/event.ts";
import { isLimit, isMeter } from "../task/hold.ts";
import { isInbox } from "../task/inbox.ts";
import { isStreak } from "../task/lease.ts";
import { isDayUsage } from "../task/ledger.ts";
import { OPTION_SHAPES } from "../task/options.ts";
import type { RunRecord } from "../task/run.ts";
import { isTask, type Task } from "../task/task.ts";
import { FORMAT } from "./root.ts";
import { fromVersion1 } from "./version1.ts";
import { fromVersion2 } from "./version2.ts";
import { logFromVersion3 } from "./version3-cursors.ts";
import { fromVersion3 } from "./version3.ts";

/** The limit is well under the longest string that Node can read back. */
const LIMIT_BYTES = 256 * 1024 * 1024;
const TASKS_PER_BLOCK = 50;

/** Each block is kept under its first task. */
const blocks = new WeakMap<Task, { tasks: readonly Task[]; bytes: Buffer }>();

/** The flags of `workflow work --detach`. */
const isQueueDuty = shape({
  defaults: shape(OPTION_SHAPES),
  concurrency: isNumber,
  ttlMs: isNumber,
  workerId: maybeText,
  codexBinary: maybeText,
  streak: optional(isStreak),
});

const isHeader = shape({
  limits: optional(listOf(isLimit)),
  meter: optional(isMeter),
  usage: optional(isDayUsage),
  /** This is set while the daemon works through the queue. */
  queue: optional(isQueueDuty),
  /** How many tasks have moved to the archive, by `archiveKey`. */
  archived: optional(recordOf(isNumber)),
  inbox: optional(isInbox),
  log: isEventLog,
});

export type QueueDuty = Checked<typeof isQueueDuty>;

export interface State extends Checked<typeof isHeader> {
  tasks: readonly Task[];
  /** This is set while the file is in an earlier format. Format 1 has its run history inline. */
  older?: { version: number; runs?: RunRecord[] };
}

export const EMPTY: State = { tasks: [], log: { count: 0, events: [], cursors: {} } };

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
  if (version !== 1 && version !== 2 && version !== 3 && version !== FORMAT) throw damaged("it has no format version");

  const stored: unknown[] = file.tasks;
  const state = version === FORMAT ? { ...file, tasks: stored, older: undefined } : converted(version, file, stored);
  const problem = problemIn(state.tasks, stored);
  if (problem !== undefined) throw damaged(problem);
  if (!isHeader(state)) throw damaged("its usage, hold, events or archive counts are malformed");
  return state as State;
}

/** Formats 1 and 2 come by way of format 3. A malformed task stays in its place, to be reported by its number. */
function converted(version: number, file: Record<string, unknown>, stored: unknown[]) {
  const earlier = version === 1 ? fromVersion1(stored) : version === 2 ? fromVersion2(stored, file.hold) : undefined;
  const state = earlier ? { ...EMPTY, ...file, ...earlier } : { ...file, tasks: stored, older: { version } };
  return { ...state, tasks: fromVersion3(state.tasks), log: logFromVersion3(dig(state, "log")) };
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
  const pieces: Buffer[] = [Buffer.from(`${header},"tasks":[\n`)];
  for (let start = 0; start < tasks.length; start += TASKS_PER_BLOCK) {
    if (start > 0) pieces.push(Buffer.from(",\n"));
    pieces.push(formatBlock(tasks.slice(start, start + TASKS_PER_BLOCK)));
  }
  const bytes = Buffer.concat([...pieces, Buffer.from("\n]}\n")]);
  if (bytes.length <= LIMIT_BYTES) return bytes;
  throw new Refusal(
    "The live tasks would pass the limit of 256 MiB in all. Cancel some, or keep long prompts in files.",
  );
}

/** Tasks are never changed in place, so a runner formats again only the blocks in which its commit has replaced one. */
function formatBlock(tasks: readonly Task[]): Buffer {
  const known = blocks.get(tasks[0]!);
  if (known?.tasks.length === tasks.length && known.tasks.every((task, index) => task === tasks[index]))
    return known.bytes;
  // No string holds an unescaped quote, so this breaks lines only between values.
  const bytes = Buffer.from(JSON.stringify(tasks).slice(1, -1).replaceAll(',{"id":', ',\n{"id":'));
  blocks.set(tasks[0]!, { tasks, bytes });
  return bytes;
}
