// The steps that give a job its worktree and record what it changed. Git's code is loaded only by a job that has them.
import { errorMessage, Refusal } from "../base/errors.ts";
import { afterColon, lastLine } from "../base/text.ts";
import type { WorktreePlan } from "../changes/git/worktree.ts";
import { isInRepository } from "../system/paths.ts";
import type { Worktree } from "../task/change.ts";
import { type Result, STATUS_OF } from "../task/run.ts";
import { hasCheck, isItem, type Task, workspaceOf } from "../task/task.ts";
import { sharedWorktreeRoot } from "../runner/world.ts";
import type { EndedStep, Job, StepContext, StepKind } from "./job.ts";

const UNRESOLVED = 3;
const inWorktree = () => import("./worktree-steps.ts");
const inPlace = () => import("./in-place-steps.ts");

export interface Placement {
  directory: string;
  checkout?: Worktree;
  worktree?: WorktreePlan;
  /** Why it runs in the workspace, although CODEX_LOOP_WORKTREE_ROOT asks for a worktree. */
  note?: string;
}

/** Where the job will run. It comes before the claim, and so changes nothing. */
export async function placeJob(
  task: Task,
  root: string,
  host: () => NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<Placement> {
  // An item's earlier attempt left its work there, so the next must not go on in the user's own checkout.
  const required = workspaceOf(task).place === "worktree" || (isItem(task) && task.status.checkout !== undefined);
  if (!required && sharedWorktreeRoot() === undefined) return { directory: task.spec.cwd };
  const env = host();
  try {
    const worktree = await (await inWorktree()).plan(task, root, env, signal);
    return { directory: worktree.directory, checkout: { path: worktree.path, branch: worktree.branch }, worktree };
  } catch (error) {
    const problem = `no worktree could be set up (${errorMessage(error)})`;
    if (required || signal.aborted) throw new Refusal(problem);
    return { directory: task.spec.cwd, note: `${problem}, so it ran in ${task.spec.cwd}` };
  }
}

const needsSetup = ({ worktree }: Job) => worktree?.isNew === true && worktree.setup !== undefined;
/** The job's directory may not be there yet, or no longer. */
const inRoot = (job: Job) => job.root;

function isMeasuredInPlace({ worktree, readOnly, task, directory }: Job): boolean {
  return !worktree && !readOnly && hasCheck(task.spec) && isInRepository(directory);
}

function problemOf({ output, exitCode }: EndedStep): string {
  return lastLine(output) || `status ${exitCode}`;
}

function judgeWorktree(ended: EndedStep, result: Result): Result {
  return ended.exitCode === 0
    ? result
    : { cause: "failed", reason: `no worktree could be set up (${problemOf(ended)})` };
}

export const BEFORE_CODEX: Record<string, StepKind> = {
  worktree: {
    wanted: (job) => job.worktree !== undefined,
    where: inRoot,
    async perform(context) {
      const steps = await inWorktree();
      if (context.job.worktree!.isNew) await steps.create(context);
      if (!needsSetup(context.job)) await steps.catchUp(context);
    },
    judge: judgeWorktree,
  },
  setup: {
    wanted: (job) => needsSetup(job) && job.task.spec.setup,
    runIf: ["worktree"],
    perform: ({ job, env, exec }) => exec(["/bin/sh", "-c", job.task.spec.setup!], { ...env, ...job.variables }),
    judge: (ended, result) =>
      ended.exitCode === 0
        ? result
        : {
            cause: "failed",
            reason: `the --setup command exited with status ${ended.exitCode}, so the model was not called${afterColon(lastLine(ended.output))}`,
          },
  },
  "catch-up": {
    wanted: needsSetup,
    where: inRoot,
    runIf: ["worktree", "setup"],
    perform: async (context) => (await inWorktree()).catchUp(context),
    judge: judgeWorktree,
  },
  snapshot: { wanted: isMeasuredInPlace, perform: async (context) => (await inPlace()).snapshot(context) },
};

export const AFTER_CODEX: Record<string, StepKind> = {
  commit: {
    wanted: (job) => job.worktree !== undefined,
    where: inRoot,
    alsoAfterStop: true,
    perform: async (context) => ((await (await inWorktree()).commit(context)) ? 0 : UNRESOLVED),
    judge(ended, result) {
      if (ended.exitCode === 0 || (STATUS_OF[result.cause] !== "succeeded" && result.cause !== "still-red"))
        return result;
      const reason =
        ended.exitCode === UNRESOLVED ? problemOf(ended) : `its work could not be committed (${problemOf(ended)})`;
      return { ...result, cause: "failed", reason, directive: undefined };
    },
  },
  measure: {
    wanted: isMeasuredInPlace,
    alsoAfterStop: true,
    perform: async (context) => (await inPlace()).measure(context),
  },
};

/** Runs a check so that the files it writes do not count as the job's change. */
export async function apartFromChange(
  context: StepContext,
  when: "before" | "after",
  check: () => Promise<number>,
): Promise<number> {
  const { job } = context;
  if (job.worktree) return (await inWorktree()).aroundCheck(context, when, check);
  return isMeasuredInPlace(job) ? (await inPlace()).aroundCheck(context, when, check) : check();
}

/** Follows `--then`, which may have pushed the change into its base. */
export async function afterThen(context: StepContext): Promise<void> {
  if (context.job.worktree) await (await inWorktree()).notePush(context);
}
