import { spawn } from "node:child_process";
import { once } from "node:events";
import { errorMessage, Refusal } from "../../base/errors.ts";
import { printable } from "../../base/text.ts";
import type { Branch } from "../../changes/git/branch.ts";
import type { Span } from "../../changes/git/commits.ts";
import { noteShown, type Shown, toShow } from "../../changes/git/shown.ts";
import { branchOf, exclusively, nothingPending, refresh, whyBusy } from "../../changes/review.ts";
import { mayBeInSandbox } from "../../system/sandbox.ts";
import { describeChange, someOf } from "../../task/change.ts";
import type { Task } from "../../task/task.ts";
import { defineCommand } from "../command.ts";
import type { Session } from "../session.ts";
import { isTerminal, paint, print, printJson, usesColour, warn } from "../terminal.ts";
import { showCommits } from "../views/commits-view.ts";
import { editedHere, editingRuns, showEdits } from "../views/edits-view.ts";
import { chosenIds } from "./each-change.ts";

export const diff = defineCommand({
  usage: "[ID] [--stat] [--commits]",
  about:
    "diff shows everything that accept would commit, through Git's pager. You need no id when exactly one change waits in this project. For a task with --in-place, diff shows each run's edits and the command that undoes them.",
  onlyReads: true,
  words: [0, 1],
  flags: {
    stat: { help: "show only the files, and how many lines changed in each" },
    commits: { help: "list the change's commits, numbered for accept --through" },
  },
  examples: ["diff deps", "diff deps --stat", "diff plan --commits"],
  async run({ flags, words, session }) {
    if (words.length === 0) await session.lookForMerges();
    const [typed = ""] = chosenIds(session, words, "diff", editedHere(session));
    return showDiff(session, session.store.require(typed).id, flags);
  },
});

/** Shows a task's change, through the pager on a terminal. */
async function showDiff(session: Session, id: string, { stat = false, commits = false }): Promise<void> {
  const found = await findChange(session, session.store.require(id));
  const task = session.store.require(id);
  const { change, run } = task.status;
  const pending = change?.pending;
  if (!found || !pending) {
    if (editingRuns(session, id).length > 0) return showEdits(session, task, stat);
    const line = `${id}: ${errorMessage(nothingPending(task))}`;
    return session.show(
      () => ({ taskId: id, pending: null, diff: "" }),
      () => [line],
    );
  }
  const conflict = describeConflict(found);
  if (conflict) warn(`it ${conflict}. Have Codex resolve that: ${session.command(`retry ${id}`)}`);
  if (commits) return showCommits(session, task, found.branch, found, found.range);
  const { git } = found.branch;
  const form = stat ? ["--stat", "--summary"] : [];
  const args = ["diff", "--no-ext-diff", "--no-textconv", "--no-relative", "--submodule=short", "-M", ...form];
  const range = [...found.range, "--"];
  const isPiped = !session.json && !isTerminal(1);
  const text = isPiped ? "" : await git.text([...args, "--no-color", ...range]);
  if (!isPiped) noteShown(found.branch, found);
  if (session.json) return printJson({ taskId: id, pending, diff: `${text}\n` });
  if (run) warn(`a run of ${id} is in flight, and may add to this`);
  print(`${paint("bold", id)}: ${printable(describeChange(pending, pending.check, pending.notes))}`);
  // A pager lets some escape sequences through, and with them Codex could hide lines.
  const safe = printable(text);
  if (safe !== text.replaceAll("\r\n", "\n")) {
    print(safe);
    return warn("this change contains control characters, which are shown above as escape codes");
  }
  const { argv, cwd, env } = git.command([...args, ...(usesColour() ? [] : ["--no-color"]), ...range]);
  const [exitCode] = await once(spawn(argv[0]!, argv.slice(1), { cwd, env, stdio: "inherit" }), "exit");
  // Leaving the pager early ends Git with a signal.
  if (exitCode !== null && exitCode !== 0 && exitCode !== 141)
    throw new Refusal(`git diff exited with status ${exitCode}. Git's own message above says why.`);
  if (isPiped) noteShown(found.branch, found);
}

interface FoundChange extends Span, Shown {
  branch: Branch;
}

export function describeConflict({ branch, conflicts }: FoundChange): string | undefined {
  return conflicts.length > 0 ? `conflicts with ${branch.place.baseName} in ${someOf(conflicts)}` : undefined;
}

/** The change is brought up to date first, unless the task is in use or nothing can be written from here. */
export async function findChange(session: Session, task: Task): Promise<FoundChange | undefined> {
  if (!task.status.change?.worktree) return undefined;
  if (whyBusy(task) || mayBeInSandbox()) {
    const branch = await branchOf(session, task);
    const { base, tip } = branch.record ?? {};
    return base && tip ? { branch, base, tip, range: [base, tip], conflicts: [] } : undefined;
  }
  return exclusively(session, task.id, async (held) => {
    const branch = await branchOf(session, held);
    const span = await refresh(session, held, branch);
    if (!span && held.status.change?.pending)
      warn(`the change of ${task.id} has reached its base, so it counts as accepted`);
    return span && { branch, ...span, ...(await toShow(branch, span)) };
  });
}
