// `diff --commits`: the commits of a change, numbered as `accept --through` counts them.
import { oneLine, printable } from "../../base/text.ts";
import type { Branch } from "../../changes/git/branch.ts";
import { withoutGrownTests } from "../../changes/git/check-edits.ts";
import { changedFiles, sizeOf, type Span } from "../../changes/git/commits.ts";
import { joinCommitMessages, stagesToLand } from "../../changes/git/landing-commits.ts";
import { noteShown } from "../../changes/git/shown.ts";
import { notesOn } from "../../task/change-notes.ts";
import { type Change, describeChange } from "../../task/change.ts";
import { warningsInMessage } from "../../task/commit-message.ts";
import type { Task } from "../../task/task.ts";
import type { Session } from "../session.ts";
import { type Column, grid } from "./grid.ts";

const COLUMNS: Column[] = [
  { title: "N", holds: "number" },
  { title: "COMMIT" },
  { title: "SIZE" },
  { title: "SUBJECT" },
];

export async function showCommits(
  session: Session,
  { id }: Task,
  branch: Branch,
  span: Span,
  [from, to]: [string, string],
) {
  const { git } = branch;
  const stages = await stagesToLand(branch, span, from, await git.treeOf(to));
  const commits: { number: number; subject: string; change: Change; notes: string[] }[] = [];
  for (const [index, stage] of stages.entries()) {
    const before = stages[index - 1]?.tree ?? from;
    const files = await changedFiles(git, before, stage.tree);
    const notable = await withoutGrownTests(git, before, stage.tree, files);
    const commit = stage.commits[0]!;
    const change = sizeOf(files, commit) ?? { commit, files: 0, insertions: 0, deletions: 0 };
    const subject = joinCommitMessages(stage.messages, id).split("\n", 1)[0]!;
    commits.push({
      number: index + 1,
      subject,
      change,
      notes: [...stage.messages.flatMap(warningsInMessage), ...notesOn(notable)],
    });
  }
  noteShown(branch, span);
  const rows = commits.map(({ number, subject, change, notes }) => ({
    cells: [String(number), change.commit!.slice(0, 7), describeChange(change), oneLine(subject)],
    note: printable(notes.join(", ")),
  }));
  session.show(
    () => ({ taskId: id, commits }),
    () => grid(COLUMNS, rows),
  );
}
