// The steps that record what Codex changed in the user's own checkout, and keep the way back.
import { relative } from "node:path";
import { findCheckEdits } from "../changes/git/check-edits.ts";
import { sizeOf } from "../changes/git/commits.ts";
import {
  type Comparison,
  compareWithSnapshot,
  dropSnapshot,
  takeSnapshot,
  undoCommand,
} from "../changes/git/snapshot.ts";
import { codexHome } from "../codex/environment.ts";
import { realPath } from "../system/paths.ts";
import { notesOn } from "../task/change-notes.ts";
import { describeChange } from "../task/change.ts";
import { checksOf } from "../task/checks.ts";
import { describeUncopied, EDIT_FILES, editsOf } from "../task/edits.ts";
import type { Task } from "../task/task.ts";
import { addNotes, recordFacts } from "./facts.ts";
import type { RunPlan } from "./run-plan.ts";
import { hasCodexRun, type StepKind } from "./step.ts";

function writesCheckout({ worktree, writes }: RunPlan): boolean {
  return !worktree && writes;
}

export const SNAPSHOT: StepKind = {
  wanted: writesCheckout,
  perform({ plan: { directory, stem, root }, env }) {
    // A task's directory such as the home directory holds the files of the run itself.
    const skipped = [root, codexHome(env)].map(realPath);
    return takeSnapshot({ directory, store: stem + EDIT_FILES.snapshot, env, skipped });
  },
};

async function checkFilesEdited({ spec }: Task, { trees }: Comparison): Promise<string[] | undefined> {
  const commands = checksOf(spec).map(({ command }) => command);
  if (commands.length === 0) return undefined;
  const { git, before, after, folder } = trees;
  return (await findCheckEdits(git, { base: before, folder, commands }, after)).edited.map(({ path }) => path);
}

/** A failure here leaves the snapshot beside the run's logs, where it stays for as long as they do. */
export const MEASURE: StepKind = {
  wanted: writesCheckout,
  runsIf: hasCodexRun,
  alsoAfterStop: true,
  async perform({ plan: { stem, root }, task, env, say }) {
    const [store, patch] = [stem + EDIT_FILES.snapshot, stem + EDIT_FILES.patch];
    const found = await compareWithSnapshot(store, patch, env);
    if (!found) return;
    const { top, files, uncopied, isComplete } = found;
    const size = sizeOf(files, null);
    const edits = editsOf(top, size && relative(root, patch), uncopied);
    // A null change says that nothing has changed, so it must hold for the files with no copy too.
    const change = size ?? (edits || !isComplete ? undefined : null);
    recordFacts(stem, { change, edits, editedChecks: size ? await checkFilesEdited(task, found) : undefined });
    const notes = edits?.uncopied ? [describeUncopied(edits.uncopied)] : [];
    addNotes(stem, [...notesOn(files), ...notes]);
    if (change !== undefined) say(describeChange(change));
    if (size) say(`To take that back: ${undoCommand(top, patch)}`);
    for (const note of notes) say(note);
    if (!isComplete) say("there are too many ignored files to tell whether any has changed");
    dropSnapshot(store);
  },
};
