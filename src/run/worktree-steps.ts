// The steps that prepare a task's worktree.
import { errorMessage } from "../base/errors.ts";
import { lastLine } from "../base/text.ts";
import { Branch } from "../changes/git/branch.ts";
import { catchUp, noteIfPushed } from "../changes/git/catch-up.ts";
import { disownCheckOutput, prepareForCheck } from "../changes/git/check-files.ts";
import { measurePending } from "../changes/git/commit-work.ts";
import { REVIEWED_REF } from "../changes/git/unreviewed.ts";
import { bringBack } from "../changes/git/kept.ts";
import { findPlace } from "../changes/git/place.ts";
import { create } from "../changes/git/prepare.ts";
import { showToOwnGit } from "../changes/git/worktree.ts";
import { placeRequest } from "../changes/review.ts";
import { copyingInstalls } from "../sandbox/caches.ts";
import { prepareForSetup } from "../sandbox/venv.ts";
import { pendingAfter, someOf } from "../task/change.ts";
import { asData, continuesThread } from "../task/prompt.ts";
import { keepsOrDrops } from "../task/repeat.ts";
import { addNotes, recordFacts } from "./facts.ts";
import { addToPrompt } from "./run-plan.ts";
import type { StepContext, StepKind } from "./step.ts";

const MOST_CONFLICTS_NAMED = 100;

const short = (commit: string) => commit.slice(0, 7);

export function branchIn({ plan, git }: StepContext): Branch {
  return new Branch(plan.worktree!, git);
}

export const WORKTREE: StepKind = {
  wanted: ({ worktree }) => worktree?.isNew,
  async perform(context) {
    const { plan, say } = context;
    const { base, setup, path } = plan.worktree!;
    const branch = branchIn(context);
    await create(branch, plan.worktree!);
    say(`made ${path} at ${short(setup?.commit ?? base)}`);
    addNotes(plan.stem, branch.notes);
    if (setup && setup.commit !== base)
      addNotes(plan.stem, [
        `--setup runs on ${short(setup.commit)}, as the base holds unreviewed commits of Codex. Once you have reviewed them: git update-ref ${REVIEWED_REF} ${short(base)}`,
      ]);
  },
};

export const SETUP: StepKind = {
  wanted: ({ worktree }) => worktree?.isNew && worktree.setup?.command,
  async perform({ plan: { worktree, directory, variables }, env, exec }) {
    const own = await prepareForSetup({ ...env, ...variables }, directory, (argv) => exec(argv, directory));
    return exec(["/bin/sh", "-c", worktree!.setup!.command], directory, { ...own, ...copyingInstalls(directory) });
  },
  judge: ({ exitCode, output }, { result }) =>
    exitCode === 0 ? result : { cause: "failed", reason: { code: "setup-failed", exitCode, detail: lastLine(output) } },
};

export const CATCH_UP: StepKind = {
  wanted: ({ worktree }) => worktree !== undefined,
  async perform(context) {
    const { plan, task, run, say } = context;
    const branch = branchIn(context);
    const trial = { isOnTrial: keepsOrDrops(task), keepsAttempt: continuesThread(task) };
    const { span, conflicts } = await catchUp(branch, plan.worktree!, trial);
    const [found] = await Promise.all([measurePending(branch, span), showToOwnGit(branch)]);
    const pending = pendingAfter(task.status.change?.pending, found, run.startedAt);
    recordFacts(plan.stem, { pending, tips: { before: span.tip, after: span.tip } });
    const base = `${plan.worktree!.baseName} (${short(plan.worktree!.base)})`;
    say(pending ? `laid the pending change on ${base}` : `starts afresh at ${base}`);
    bringBack(branch);
    addNotes(plan.stem, branch.notes);
    if (conflicts.length === 0) return;
    say(`conflicts in ${someOf(conflicts)}`);
    const request =
      "The base has moved on, and merging it into your earlier work left conflicts. Resolve them first, by editing the files: the first side of each is yours and the second is the base. Keep what both meant, and remove every marker. Where a side is binary or has no such file, a line between the markers says how to take it. This is the list of files, from the top of the repository.";
    addToPrompt(plan, asData(request, conflicts.slice(0, MOST_CONFLICTS_NAMED).join("\n")));
  },
};

/** Runs a check on the files that the commit will have, and so that those which it writes do not count as Codex's change. */
export async function apartFromChange(context: StepContext, when: "before" | "after", check: () => Promise<number>) {
  const branch = branchIn(context);
  const before = await prepareForCheck(branch);
  const exitCode = await check();
  await disownCheckOutput(branch, before, when === "after" && exitCode === 0);
  if (when === "before") bringBack(branch);
  else if (exitCode !== 0 && before.hidden.length > 0)
    context.say(`The check ran without ${someOf(before.hidden)}, which the commit cannot hold.`);
  addNotes(context.plan.stem, branch.notes);
  return exitCode;
}

/** Follows `--then`, which may have pushed the change into its base. */
export async function notePush({ plan, task, env, git, say }: StepContext): Promise<void> {
  try {
    const { base } = await findPlace(placeRequest(task, plan.root, env));
    if (await noteIfPushed(new Branch({ ...plan.worktree!, base }, git))) recordFacts(plan.stem, { pending: null });
  } catch (error) {
    say(`could not tell whether the change has reached its base: ${errorMessage(error)}`);
  }
}
