// What only the machine and the other tasks can say about a spec. Each part is loaded only for a task that needs it.
import { Refusal } from "../../base/errors.ts";
import { readPlanFile } from "../../host/plan-file.ts";
import { readDotenv } from "../../sandbox/dotenv.ts";
import { hostEnvironment } from "../../sandbox/writable.ts";
import { isInRepository } from "../../system/paths.ts";
import { isItem, type Spec } from "../../task/task.ts";
import { hasWorktree } from "../../task/workspace.ts";
import { Session } from "../session.ts";
import { warn } from "../terminal.ts";

/** `earlier` is the spec that it replaces. */
export async function checkSpec(session: Session, spec: Spec, earlier?: Spec): Promise<void> {
  const thread = spec.to ?? spec.reportTo;
  const isNewThread = (["to", "reportTo", "endpoint"] as const).some((name) => spec[name] !== earlier?.[name]);
  if (thread !== undefined && isNewThread)
    await (await import("../../runner/wake/threads.ts")).checkTarget(spec.endpoint!, thread, warn);
  readDotenv({ spec }, session.store);
  if (spec.plan !== undefined && spec.plan !== earlier?.plan) requireOpenItem(spec.plan);
  const isNewWorktree = !earlier || !hasWorktree({ spec: earlier }) || spec.cwd !== earlier.cwd;
  if (isNewWorktree) requireRepositoryForWorktree(spec);
  // The Git that matters to a queue item is its worker's.
  if (isNewWorktree && hasWorktree({ spec }) && !isItem({ spec })) await requireRecentGit(session);
  if (spec.model !== earlier?.model || spec.effort !== earlier?.effort) await checkModelIfNamed(session, spec);
}

/** Asking Codex takes a moment, which a task that only inherits its project's model is spared. */
export async function checkModelIfNamed(session: Session, spec: Spec): Promise<void> {
  const namesModel = spec.model !== undefined && spec.model !== session.config.fromProject("codex.default_model");
  if (namesModel || spec.effort !== undefined) await (await import("./check-model.ts")).checkModel(session, spec);
}

/** An old Git would get through the night's work, and fail only at `accept`. */
export async function requireRecentGit({ store }: Session): Promise<void> {
  const { Git } = await import("../../changes/git/git.ts");
  const problem = await new Git("/", hostEnvironment(process.env, store)).whyUnfit();
  if (problem) throw new Refusal(`${problem} for a task with a worktree. Install that, and try again.`, "worktree");
}

function requireOpenItem(plan: string): void {
  if (!readPlanFile(plan).some(({ isOpen }) => isOpen))
    throw new Refusal(`Every item of ${plan} is ticked, so there is nothing to do.`, "plan");
}

export function requireRepositoryForWorktree(spec: Spec): void {
  if (!hasWorktree({ spec }) || isInRepository(spec.cwd)) return;
  throw new Refusal(
    `${spec.cwd} is not in a Git repository, so Codex can get no copy of it to edit. Run git init there and commit, or give --in-place to let Codex edit the folder itself, or --read-only.`,
    spec.worktree ? "worktree" : "until",
  );
}
