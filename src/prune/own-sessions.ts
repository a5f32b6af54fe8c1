// The Codex sessions that our own runs have left behind.
import { existsSync } from "node:fs";
import { Refusal } from "../base/errors.ts";
import { type SessionDeleter, withSessionDeleter } from "../codex/delete-session.ts";
import { cleanEnvironment, codexHome } from "../codex/environment.ts";
import { allocatedBytes, SessionIndex } from "../codex/session-index.ts";
import { createdAt, isDatedId, type SessionFile } from "../codex/session-files.ts";
import type { Config } from "../config/config.ts";
import { hostEnvironmentOf } from "../sandbox/environment.ts";
import { findCodex, hostEnvironment } from "../sandbox/writable.ts";
import { SECOND } from "../schedule/duration.ts";
import { recordsFromEnd } from "../store/history.ts";
import type { Store } from "../store/store.ts";
import { LineReader } from "../system/lines.ts";
import { realDirectory } from "../system/paths.ts";
import { elapsed } from "../system/time.ts";
import { forEachYielding } from "../system/yielding.ts";
import type { RunRecord } from "../task/run.ts";
import { followThreadsInUse, type Threads } from "./threads-in-use.ts";

/** An adopted run's end is a file's time, and those trail the clock by a tick. */
const CLOCK_SLACK_MS = 20;
const INDEX_LIFE_MS = SECOND;

interface Removal {
  store: Store;
  config: Config;
  codexBinary?: string;
  /** A thread goes only when this holds for every run in it. */
  mayGo: (record: RunRecord) => boolean;
  dryRun?: boolean;
  signal?: AbortSignal;
}

export interface Removed {
  sessions: number;
  sessionBytes: number;
  /** The threads that a task or a person is using now, and that may go another day. */
  inUse: Threads;
}

interface Span {
  from: number;
  to: number;
  mayGo: boolean;
}

/** The result is undefined for a run that sent a message into someone's live thread. */
export function ownThreadOf({ threadId, deliveryMode }: RunRecord): string | undefined {
  return threadId && deliveryMode === undefined && isDatedId(threadId) ? threadId : undefined;
}

/** Gives an index for each Codex home in which these threads may lie. */
export async function indexHomes(store: Store, config: Config, threads: Threads, ours: { has(id: string): boolean }) {
  const view = store.view();
  const tasks = [...new Set(threads.values())].flatMap((id) => view.find(id) ?? []);
  const oneOfEachShell = new Map(tasks.map((task) => [task.spec.shell, task]));
  const homes = [
    codexHome(),
    ...[...oneOfEachShell.values()].map((task) => codexHome(hostEnvironmentOf(task, { store, config }))),
  ];
  const since = [...threads.keys()].reduce((oldest, id) => Math.min(oldest, createdAt(id)), Date.now());
  const indexes = [...new Set(homes.map(realDirectory))].map((home) => ({
    home,
    index: new SessionIndex(home, since, ours),
  }));
  for (const { index } of indexes) await index.update();
  return indexes;
}

export async function removeSessions(removal: Removal, candidates: Threads): Promise<Removed> {
  const { store, config, dryRun, signal } = removal;
  const removed: Removed = { sessions: 0, sessionBytes: 0, inUse: new Map() };
  const isInUse = followThreadsInUse(store);
  const threads: Threads = new Map();
  for (const [threadId, taskId] of candidates) (isInUse(threadId) ? removed.inUse : threads).set(threadId, taskId);
  if (threads.size === 0 || signal?.aborted) return removed;
  const runs = await runsByThread(removal, threads);

  for (const { home, index } of await indexHomes(store, config, threads, runs)) {
    const here = [...threads].filter(([id]) => index.filesOf(id).length > 0 && runs.get(id)?.every((run) => run.mayGo));
    if (here.length === 0 || signal?.aborted) continue;
    await withSessionDeleter(codexOnHost(removal), home, async (deleter) => {
      let indexedAt = -Infinity;
      for (const [threadId, taskId] of here) {
        if (signal?.aborted) return;
        if (elapsed() - indexedAt > INDEX_LIFE_MS) indexedAt = await index.update().then(elapsed);
        const files = index.filesOf(threadId);
        if (!(await deleter.isUnclaimed(threadId)) || (await index.mayBeForked(files))) continue;
        if (!holdOnlyOurRuns(files, runs.get(threadId)!)) continue;
        const bytes = files.reduce((sum, { path }) => sum + allocatedBytes(path), 0);
        if (!isInUse(threadId) && (dryRun || (await deleteAll(deleter, files)))) {
          removed.sessions++;
          removed.sessionBytes += bytes;
        } else removed.inUse.set(threadId, taskId);
      }
    });
  }
  return removed;
}

function codexOnHost({ store, config, codexBinary }: Removal) {
  const env = hostEnvironment(cleanEnvironment(config.secrets()), store);
  const wanted = config.codexBinary(codexBinary);
  const binary = findCodex(wanted, env);
  if (binary !== undefined) return { binary, env };
  throw new Refusal(`${wanted} was not found; name it with: codex-loop config set codex.binary PATH`);
}

/** Codex deletes most subagents with their parent, but not a reviewer of approvals. */
async function deleteAll(deleter: SessionDeleter, [root, ...subagents]: SessionFile[]): Promise<boolean> {
  if (!(await deleter.delete(root!.threadId))) return false;
  for (const { path, threadId } of subagents) if (existsSync(path)) await deleter.delete(threadId);
  return true;
}

/** The runs in each thread, read back only as far as the first run in any of `threads`. */
async function runsByThread({ store, mayGo }: Removal, threads: Threads): Promise<Map<string, Span[]>> {
  const runs = new Map<string, Span[]>();
  const deliveredInto = new Set<string>();
  const unfinished = new Set(threads.keys());
  await forEachYielding(recordsFromEnd(store.root, store.read()), (record) => {
    const threadId = ownThreadOf(record);
    if (record.threadId && record.deliveryMode) deliveredInto.add(record.threadId);
    if (threadId === undefined) return true;
    const span = { from: Date.parse(record.startedAt), to: Date.parse(record.finishedAt), mayGo: mayGo(record) };
    if (!runs.get(threadId)?.push(span)) runs.set(threadId, [span]);
    if (span.from <= createdAt(threadId)) unfinished.delete(threadId);
    return unfinished.size > 0;
  });
  for (const threadId of deliveredInto) runs.delete(threadId);
  return runs;
}

/** Every line was written during one of our runs, and no run had a second turn. A line in an unknown form fails this. */
function holdOnlyOurRuns(files: readonly SessionFile[], runs: readonly Span[]): boolean {
  let [turns, lastRun] = [0, runs[0]];
  for (const file of files) {
    for (const block of new LineReader(file.path).blocks(true)) {
      for (const line of block.toString("latin1").trimEnd().split("\n")) {
        const at = Date.parse(/^\{"timestamp":"([^"]+)"/.exec(line)?.[1] ?? "");
        const covers = ({ from, to }: Span) => from <= at && at <= to + CLOCK_SLACK_MS;
        if (!lastRun || !covers(lastRun)) lastRun = runs.find(covers);
        if (!lastRun) return false;
        if (file === files[0] && line.includes('"type":"task_started"')) turns++;
      }
    }
  }
  return turns <= runs.length;
}
