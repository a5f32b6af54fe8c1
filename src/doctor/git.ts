import { Git } from "../changes/git/git.ts";
import { hostEnvironment } from "../sandbox/writable.ts";
import type { Task } from "../task/task.ts";
import { hasWorktree } from "../task/workspace.ts";
import { type Diagnosis, failure, type Subject, warning } from "./diagnosis.ts";

export async function checkGit({ store }: Subject, tasks: readonly Task[]): Promise<Diagnosis[]> {
  const problem = await new Git("/", hostEnvironment(process.env, store)).whyUnfit();
  const level = tasks.some(hasWorktree) ? failure : warning;
  return problem === undefined ? [] : [level("git", problem, "Install a newer Git. Only tasks that edit need it.")];
}
