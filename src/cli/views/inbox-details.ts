// What `review` and the page show of a task beyond its row in the inbox. Each part is bounded.
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { redact } from "../../base/redact.ts";
import { counted, oneLine, truncate } from "../../base/text.ts";
import { wrapperProgress } from "../../run/wrapper.ts";
import { secretValues } from "../../sandbox/secrets.ts";
import { MINUTE } from "../../schedule/duration.ts";
import { newestRuns } from "../../store/history.ts";
import type { Store } from "../../store/store.ts";
import { readEdge } from "../../system/files.ts";
import { checksOf } from "../../task/checks.ts";
import type { InboxRow, InboxSection } from "../../task/inbox-rows.ts";
import { takeDirective } from "../../task/prompt.ts";
import { outputSuffix, type RunRecord, runStem } from "../../task/run.ts";
import type { Task } from "../../task/task.ts";
import type { Session } from "../session.ts";

const RUNS_PER_TASK = 300;
const RUNS_FOR_TRIES = 20;
const REPLY_LENGTH = 6000;
const OUTPUT_LINES = 30;
const OUTPUT_LINE_LENGTH = 300;
/** Text is masked before it is cut, since half of a secret would not be recognised. So more is read than is shown. */
const BYTES_READ = 48_000;

/** A function that masks secrets. */
export type Hide = (text: string) => string;

export interface RedCheck {
  command: string;
  exitCode: number;
  output: string;
}

export function secretHider({ config, store }: Session, tasks: readonly Task[]): Hide {
  const distinct = new Map(tasks.map((task) => [`${task.spec.cwd}\0${task.spec.dotenv}`, task]));
  const secrets = [
    ...new Set([...config.secrets(), ...[...distinct.values()].flatMap((task) => secretValues(task, store))]),
  ];
  return (text) => redact(text, secrets);
}

/** The runs come newest first. A task that has not run since then has its latest run. */
export function runsSince(store: Store, taskId: string, since: number): RunRecord[] {
  const runs = newestRuns(store.root, store.read(), RUNS_PER_TASK, taskId, { since });
  return runs.length > 0 ? runs : newestRuns(store.root, store.read(), 1, taskId);
}

/** A row that waits for a person can be older than the last `inbox clear`, which is `since`. */
export function runsBehind(store: Store, { taskId, at }: InboxRow, since = Infinity): RunRecord[] {
  return runsSince(store, taskId, Math.min(since, at - MINUTE));
}

/** The run that a row is about. */
export function featuredRun(runs: readonly RunRecord[], section: InboxSection, row: InboxRow): RunRecord | undefined {
  return (
    runs.find(({ id, change }) => id === row.runId || (section === "ready" && change)) ??
    runs.find((run) => run.outcome !== "quiet")
  );
}

export function replyOf(root: string, { spec }: Task, { lastMessagePath }: RunRecord, hide: Hide): string {
  const whole = lastMessagePath ? readEdge(join(root, lastMessagePath), "start", BYTES_READ) : "";
  const reply = takeDirective(hide(whole), spec).reply.trim();
  return reply.length > REPLY_LENGTH ? `${reply.slice(0, REPLY_LENGTH)}…\n\n(logs has the rest)` : reply;
}

/** The reply of `run`, after those of the tries that led to it: a later try says only how it repaired the check. */
export function accountOf(store: Store, task: Task, run: RunRecord, hide: Hide): string {
  const recent = task.spec.isHandedOver ? newestRuns(store.root, store.read(), RUNS_FOR_TRIES, task.id) : [];
  const tries = [run];
  for (const earlier of recent.slice(recent.findIndex(({ id }) => id === run.id) + 1)) {
    if (earlier.status === "succeeded" || earlier.threadId !== run.threadId) break;
    if (earlier.check?.after) tries.unshift(earlier);
  }
  const replies = tries.map((each) => replyOf(store.root, task, each, hide));
  return replies
    .flatMap((reply, index) => reply && (index === 0 ? reply : `Try ${index + 1}, after a red check: ${reply}`))
    .filter(Boolean)
    .join("\n\n");
}

/** The end of what a check printed, if it was red after the latest of `runs`. */
export function redCheckOf(root: string, task: Task, [latest]: readonly RunRecord[], hide: Hide): RedCheck | undefined {
  if (!latest?.check?.after || (latest.droppedRef && task.status.change?.pending)) return undefined;
  const stem = join(root, runStem(task.id, latest.id));
  const exits = new Map(wrapperProgress(stem).exits);
  const red = checksOf(task.spec).find(({ name }) => exits.get(name));
  if (!red) return undefined;
  const printed = hide(stripVTControlCharacters(readEdge(stem + outputSuffix(red.name), "end", BYTES_READ)));
  const lines = printed.trimEnd().split("\n");
  const cut = lines.length > OUTPUT_LINES ? [`… ${counted(lines.length - OUTPUT_LINES, "earlier line")}`] : [];
  const output = [...cut, ...lines.slice(-OUTPUT_LINES).map((line) => truncate(line, OUTPUT_LINE_LENGTH))].join("\n");
  return { command: hide(red.command), exitCode: exits.get(red.name)!, output: output || "(it printed nothing)" };
}

/** A finding's row is the start of its reply, unless it says how the task ended or what a run changed. */
export function repeatsReply(section: InboxSection, { text }: InboxRow, reply: string): boolean {
  return section === "findings" && oneLine(reply).startsWith(text.slice(0, 40).replace(/…$/, ""));
}
