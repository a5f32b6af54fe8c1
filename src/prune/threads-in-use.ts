// The threads that a task may yet resume, watch or write to. Their sessions must stay.
import type { Store } from "../store/store.ts";
import { hasAsked, isClosed, type Task } from "../task/task.ts";

/** Thread ids, each with the id of the task that ran in it. */
export type Threads = Map<string, string>;

function threadsUsedBy(task: Task): (string | undefined)[] {
  const { spec, status } = task;
  const { run, thread, phase, change, next } = status;
  const mayResume = spec.session || phase === "blocked" || hasAsked(task) || change?.pending || next || run;
  const watched = "threadId" in spec.trigger ? spec.trigger.threadId : undefined;
  return [
    mayResume ? thread?.id : undefined,
    run?.kind === "exec" ? run.resumes : undefined,
    spec.to,
    spec.reportTo,
    watched,
  ];
}

/** A sweep can be long, so each answer comes from the state as it is then. */
export function followThreadsInUse(store: Store): (threadId: string) => boolean {
  let known: { tasks: readonly Task[]; threads: Set<string | undefined> } | undefined;
  return (threadId) => {
    const { tasks } = store.read();
    if (known?.tasks !== tasks)
      known = { tasks, threads: new Set(tasks.filter((task) => !isClosed(task)).flatMap(threadsUsedBy)) };
    return known.threads.has(threadId);
  };
}

/**
 * Takes each task's latest thread out of `threads`, since `reply` goes on there even after the task has ended.
 * Gives those of them that a later run may yet replace.
 */
export function takeLatestThreads(store: Store, threads: Threads): Threads {
  const view = store.view();
  const replaceable: Threads = new Map();
  for (const taskId of new Set(threads.values())) {
    const task = view.find(taskId);
    const thread = task?.status.thread;
    if (thread && threads.delete(thread.id) && !isClosed(task)) replaceable.set(thread.id, taskId);
  }
  return replaceable;
}
