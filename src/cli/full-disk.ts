// The state root keeps a reserve file. Deleting it makes room for the commands that free a full disk.
import { SECOND } from "../schedule/duration.ts";
import { isDiskFull, restoreReserve, spendReserve } from "../store/reserve.ts";
import { isRunning } from "../system/identity.ts";
import { elapsed, sleep } from "../system/time.ts";
import type { Task } from "../task/task.ts";
import type { Session } from "./session.ts";

/** A worker that follows a run records it itself, at its next poll. */
const WORKER_RECORDS_MS = 10 * SECOND;
const POLL_MS = 100;

export async function evenOnFullDisk<T>(session: Session, work: () => Promise<T>): Promise<T> {
  const { store } = session;
  if (!isDiskFull(store.root)) return work();
  store.maySpendReserve = true;
  spendReserve(store.root);
  try {
    await recordEndedRuns(session);
    return await work();
  } finally {
    await recordEndedRuns(session);
    store.maySpendReserve = false;
    restoreReserve(store.root);
  }
}

/** A run that ended while there was no room is still in flight, which keeps its change and its logs from every command. */
async function recordEndedRuns(session: Session): Promise<void> {
  const isOver = ({ status: { run, phase } }: Task) =>
    run?.kind === "exec" && (phase === "cancelled" || !isRunning(run.wrapper));
  const ended = () => new Set(session.store.read().tasks.flatMap((task) => (isOver(task) ? task.id : [])));
  if (ended().size > 0) await session.stopRuns(ended());
  for (const end = elapsed() + WORKER_RECORDS_MS; ended().size > 0 && elapsed() < end;) await sleep(POLL_MS);
}
