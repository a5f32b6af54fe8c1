// Format 3: a flat status, reasons as sentences, and tasks that could edit their checkout with no flag.
// What comes out is checked like any other stored task.
import { isWithin, overlaps } from "../base/paths.ts";
import { dig, isObject, isString } from "../base/shape.ts";
import { projectTop, realDirectory } from "../system/paths.ts";
import { type Reason, saying } from "../task/reasons/reason.ts";
import { isClosed, isGated, isItem, isTask, type Spec, type Task, withStatus } from "../task/task.ts";
import { Pinner } from "./pin.ts";

type Stored = Record<string, unknown>;

const KEPT_FIELDS = "phase dueAt createdAt updatedAt run lease reviewer watch lastError thread memory".split(" ");

/** The sentences that format 3 itself matched, with the codes that now stand for them. */
const SENTENCES: [RegExp, (found: string[]) => Reason][] = [
  [/^its task file was removed$/, () => ({ code: "file-removed" })],
  [/^no changes$/, () => ({ code: "no-changes" })],
  [/^no Codex app-server is listening at (.+); open/, ([, endpoint = ""]) => ({ code: "no-server", endpoint })],
  [/^thread (\S+) is not loaded/, ([, threadId = ""]) => ({ code: "thread-closed", threadId, stage: "unsent" })],
  [/^queued, but thread (\S+) is not/, ([, threadId = ""]) => ({ code: "thread-closed", threadId, stage: "queued" })],
  [/^it waits for ([\w.-]+)$/, ([, parentId = ""]) => ({ code: "waits-for-parent", parentId })],
];

export function fromVersion3(stored: readonly unknown[]): unknown[] {
  const tasks = stored.map(withGroupedStatus);
  const sound = tasks.filter(isTask);
  const hosting = sound.filter((task) => !isClosed(task) && runsOnHost(task.spec)).map(({ spec }) => spec.cwd);
  const dotenvFiles = sound.flatMap((task) => (isClosed(task) ? [] : (task.spec.dotenv ?? [])));
  const hostCheckouts = [...new Set(hosting)].map(checkoutOf);
  const shared = new Map<string, boolean>();
  const isShared = (cwd: string) =>
    hostCheckouts.some((checkout) => overlaps(checkout, checkoutOf(cwd))) ||
    dotenvFiles.some((file) => isWithin(file, cwd) && !isWithin(file, `${cwd}/.codex`));
  const pinner = new Pinner();
  return tasks.map((task) => {
    if (!isTask(task)) return task;
    const { cwd } = task.spec;
    if (!shared.has(cwd)) shared.set(cwd, isShared(cwd));
    return pinner.pin(withPlace(task, !shared.get(cwd) && !runsOnHost(task.spec)));
  });
}

/** Nothing says what shared an archived task's checkout, so it gets no consent that its user has not given. */
export function archivedFromVersion3(stored: unknown): unknown {
  const task = withGroupedStatus(stored);
  return isTask(task) ? withPlace(task, false) : undefined;
}

function runsOnHost(spec: Spec): boolean {
  return isGated(spec) || spec.thenRun !== undefined || spec.trigger.kind === "cmd";
}

function checkoutOf(cwd: string): string {
  return projectTop(realDirectory(cwd));
}

/** A task that could edit its checkout keeps doing so, unless the host may run what it writes there. */
function withPlace(task: Task, mayEdit: boolean): Task {
  const { to, worktree, readOnly, inPlace } = task.spec;
  if (to !== undefined || worktree || readOnly || inPlace) return task;
  // An item stays with the worktree that CODEX_LOOP_WORKTREE_ROOT gave it.
  if (isItem(task) && task.status.change?.worktree) return task;
  const placed = mayEdit ? { ...task, spec: { ...task.spec, inPlace: true } } : task;
  return withStatus(placed, { upgraded: mayEdit ? "in-place" : "no-edits" });
}

function withGroupedStatus(task: unknown): unknown {
  if (!isObject(task) || !isObject(task.status)) return undefined;
  const old = task.status;
  const { answer, last } = old;
  const ending = dig(answer, "ending");
  const status = {
    ...Object.fromEntries(KEPT_FIELDS.map((name) => [name, old[name]])),
    reason: reasonOf(old.reason),
    last: isObject(last) ? lastRunOf(last) : last,
    next: group({
      requestedAt: old.requestedAt,
      requestHeld: old.requestHeld,
      retry: old.retry,
      cutOff: old.continues ? { change: old.cutOffChange } : undefined,
      answer: isObject(ending)
        ? { ...(answer as Stored), ending: { ...ending, reason: reasonOf(ending.reason) } }
        : answer,
      waiting: old.waiting,
    }),
    unread: group({
      gate: old.gate,
      replies: old.inputs,
      feedback: old.feedback,
      discarded: old.discarded,
      lostThreadId: old.lostThreadId,
    }),
    streak: group({
      failures: old.failuresInARow,
      blocked: old.blockedInARow,
      idle: old.idleInARow,
      attempts: old.attempts,
      checkStatus: old.checkStatus,
    }),
    change: group({ worktree: old.checkout, pending: old.pending }),
    baseline: group({ seen: old.baseline, asked: old.askedBaseline }),
    totals: group({ runs: old.runCount, tokens: old.tokensUsed, gateSkips: old.gateSkips }),
  };
  return { ...task, status };
}

function lastRunOf({ status, at, reason, gateBroke, asked }: Stored): Stored {
  const question = asked && isString(reason) && { code: "question", text: reason };
  return { status, at, cause: gateBroke ? "gate-broke" : undefined, reason: question || reasonOf(reason) };
}

function reasonOf(sentence: unknown): unknown {
  if (!isString(sentence)) return sentence;
  for (const [pattern, toReason] of SENTENCES) {
    const found = pattern.exec(sentence);
    if (found) return toReason(found);
  }
  return saying(sentence);
}

function group(fields: Stored): Stored | undefined {
  return Object.values(fields).some((value) => value !== undefined) ? fields : undefined;
}
