// The work of the steps that a job in a worktree has.
import { errorMessage } from "../base/errors.ts";
import { redact } from "../base/redact.ts";
import { Branch } from "../changes/git/branch.ts";
import { REVIEWED_REF } from "../changes/git/commits.ts";
import { findPlace, planWorktree, type WorktreePlan } from "../changes/git/worktree.ts";
import { Store } from "../store/store.ts";
import { readEdge } from "../system/files.ts";
import { describeChange, pendingAfter, someOf } from "../task/change.ts";
import { asData } from "../task/prompt.ts";
import { EVIDENCE } from "../task/run.ts";
import type { Task } from "../task/task.ts";
import { dotenvSecrets } from "../sandbox/dotenv.ts";
import { addToPrompt, readFacts, recordFacts, type StepContext } from "./job.ts";
import { placeRequest } from "../changes/review.ts";
import * as worktree from "../changes/git/run.ts";

const REPLY_BYTES = 16 * 1024;
const MOST_CONFLICTS_NAMED = 100;

export function plan(task: Task, root: string, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<WorktreePlan> {
  return planWorktree(placeRequest(task, root, env, signal));
}

function branchOf({ job, env }: StepContext): Branch {
  return new Branch(job.worktree!, env);
}

function addNotes({ job }: StepContext, notes: readonly string[]): void {
  if (notes.length > 0)
    recordFacts(job.stem, { notes: [...new Set([...(readFacts(job.stem).notes ?? []), ...notes])] });
}

const short = (commit: string) => commit.slice(0, 7);

export async function create(context: StepContext): Promise<void> {
  const planned = context.job.worktree!;
  const { base, setup, path } = planned;
  const branch = branchOf(context);
  await worktree.create(branch, planned);
  context.say(`made ${path} at ${short(setup?.commit ?? base)}`);
  addNotes(context, branch.notes);
  if (setup && setup.commit !== base)
    addNotes(context, [
      `--setup runs on ${short(setup.commit)}, as the base holds a job's unreviewed commits. Once you have reviewed them: git update-ref ${REVIEWED_REF} ${short(base)}`,
    ]);
}

export async function catchUp(context: StepContext): Promise<void> {
  const { job, run, say } = context;
  const planned = job.worktree!;
  const branch = branchOf(context);
  const { span, conflicts } = await worktree.catchUp(branch, planned);
  const pending = pendingAfter(job.task.status.pending, await worktree.describePending(branch, span), run.startedAt);
  recordFacts(job.stem, { pending });
  const base = `${job.task.spec.base ?? "HEAD"} (${short(planned.base)})`;
  say(pending ? `laid the pending change on ${base}` : `starts afresh at ${base}`);
  addNotes(context, branch.notes);
  if (conflicts.length === 0) return;
  say(`conflicts in ${someOf(conflicts)}`);
  const request =
    "The base has moved on, and merging it into your earlier work left conflicts. Resolve them first, by editing the files: the first side of each is yours and the second is the base. Keep what both meant, and remove every marker. A file with no markers is binary or was deleted on one side, so decide whether it should stay as it is. This is the list of files, from the top of the repository.";
  addToPrompt(job, asData(request, conflicts.slice(0, MOST_CONFLICTS_NAMED).join("\n")));
}

export async function aroundCheck(context: StepContext, when: "before" | "after", check: () => Promise<number>) {
  const branch = branchOf(context);
  // The commit meets the same fault and reports it. It must not pass for the check's.
  if (when === "after") await worktree.stageWork(branch).catch(() => {});
  const exitCode = await check();
  await worktree.disownCheckOutput(branch, when === "after" && exitCode === 0).catch(() => {});
  return exitCode;
}

/** Says whether the tree is free of conflict markers. */
export async function commit(context: StepContext): Promise<boolean> {
  const { job, run, say } = context;
  const { readVerdict } = await import("./outcome.ts");
  const { exitCode, check } = await readVerdict(job.task, run, job.stem);
  const isFinished = exitCode === 0;
  const flaw = check?.after ? "check failed" : !isFinished || check?.after === null ? "unfinished" : undefined;
  // The message may be pushed.
  const secrets = dotenvSecrets(job.task, new Store(job.root));
  const reply = redact(readEdge(job.stem + EVIDENCE.lastMessage, "start", REPLY_BYTES), secrets);
  const made = await worktree.commitWork(branchOf(context), {
    reply,
    flaw,
    isFinished,
    continues: job.task.status.continues,
  });
  const earlier = readFacts(job.stem).pending ?? undefined;
  const pending = pendingAfter(earlier, made.pending, run.startedAt, check);
  recordFacts(job.stem, { change: made.change, pending });
  say(
    made.change
      ? `${short(made.change.commit!)} on ${job.worktree!.branch}: ${describeChange(made.change)}`
      : pending
        ? `nothing new; still pending: ${describeChange(pending)}`
        : "no changes",
  );
  addNotes(context, made.notes);
  if (made.unresolved.length > 0) say(`it left conflict markers in ${someOf(made.unresolved)}`);
  return made.unresolved.length === 0;
}

export async function notePush({ job, env, say }: StepContext): Promise<void> {
  try {
    const { base } = await findPlace(placeRequest(job.task, job.root, env));
    if (await worktree.noteIfPushed(new Branch({ ...job.worktree!, base }, env)))
      recordFacts(job.stem, { pending: null });
  } catch (error) {
    say(`could not tell whether the change has reached its base: ${errorMessage(error)}`);
  }
}
