// Which base each task is pinned to, and whether that is still there.
import { Git } from "../changes/git/git.ts";
import { resolveBase } from "../changes/git/place.ts";
import { hostEnvironmentOf } from "../sandbox/environment.ts";
import { isDirectory } from "../system/files.ts";
import { repositoryTop } from "../system/paths.ts";
import { baseOf, shortName } from "../task/base.ts";
import { someOf } from "../task/change.ts";
import { isEnded, type Task } from "../task/task.ts";
import { hasWorktree } from "../task/workspace.ts";
import { type Diagnosis, failure, ok, type Subject, warning } from "./diagnosis.ts";

export function checkBases(subject: Subject): Promise<Diagnosis[]> {
  const groups = new Map<string, Task[]>();
  for (const task of subject.store.read().tasks) {
    const usesBase = task.status.change?.pending !== undefined || (hasWorktree(task) && !isEnded(task));
    const key = `${task.spec.cwd}\0${baseOf(task)}`;
    if (usesBase && !groups.get(key)?.push(task)) groups.set(key, [task]);
  }
  // A checkout that is gone has a diagnosis of its own.
  const found = [...groups.values()].filter(([task]) => isDirectory(task!.spec.cwd) && repositoryTop(task!.spec.cwd));
  return Promise.all(found.map((tasks) => checkBase(subject, tasks)));
}

async function checkBase(subject: Subject, tasks: readonly Task[]): Promise<Diagnosis> {
  const task = tasks[0]!;
  const { cwd } = task.spec;
  const found = await resolveBase(new Git(cwd, hostEnvironmentOf(task, subject)), baseOf(task));
  const ids = someOf(tasks.map(({ id }) => id));
  const message = `the base of ${ids} is ${shortName(found?.ref ?? baseOf(task))} in ${cwd}`;
  if (found) return ok("base", message);
  // A gate may yet fetch a base that the user has named.
  const problem = tasks.some((one) => !isEnded(one) && one.spec.base === undefined) ? failure : warning;
  const fix = "Fetch that branch or make its first commit, or choose another base:";
  return problem("base", `${message}, which names no commit`, fix, subject.command(`edit ${task.id} --base BRANCH`));
}
