// What runs have done to the user's own checkout, and how to take it back.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { printable } from "../../base/text.ts";
import { sizeOf } from "../../changes/git/commits.ts";
import { Git } from "../../changes/git/git.ts";
import { compareWithSnapshot, hasSnapshot, undoCommand } from "../../changes/git/snapshot.ts";
import { hostEnvironmentOf } from "../../sandbox/environment.ts";
import { newestRuns } from "../../store/history.ts";
import { describeChange } from "../../task/change.ts";
import { describeUncopied, EDIT_FILES, editsOf } from "../../task/edits.ts";
import { type RunRecord, runStem, withAbsolutePaths } from "../../task/run.ts";
import type { Task } from "../../task/task.ts";
import { isWorkspaceHere } from "../flags/here.ts";
import { page } from "../review/programs.ts";
import type { Session } from "../session.ts";
import { isTerminal, paint, print, printJson, warn } from "../terminal.ts";
import { paintPatch } from "./patch-view.ts";
import { localTime } from "./text-layout.ts";

/** The lines that encode a binary file, which only `git apply` reads. */
const BINARY_DATA = /^GIT binary patch\n(?:(?:literal|delta) \d+\n(?:.+\n)*\n)+/gm;

/** The task's runs that edited the checkout and whose logs are still kept, newest first. */
export function editingRuns({ store }: Session, id: string): RunRecord[] {
  return newestRuns(store.root, store.read(), Infinity, id)
    .map((record) => withAbsolutePaths(store.root, record))
    .filter((record) => {
      const { edits, status, jsonlPath } = record;
      if (edits) return existsSync(edits.patchPath ?? jsonlPath!);
      return status !== "succeeded" && hasSnapshot(stemOf(store.root, record) + EDIT_FILES.snapshot);
    });
}

function stemOf(root: string, { taskId, id }: RunRecord): string {
  return join(root, runStem(taskId, id));
}

/** A run that could not measure its edits, as on a full disk, has left its snapshot. That is compared with today's files. */
async function measureNow({ store, config }: Session, record: RunRecord) {
  const stem = stemOf(store.root, record);
  const patch = stem + EDIT_FILES.patch;
  const env = hostEnvironmentOf(store.require(record.taskId), { store, config });
  const found = await compareWithSnapshot(stem + EDIT_FILES.snapshot, patch, env);
  const change = sizeOf(found?.files ?? [], null);
  return { change, edits: found && editsOf(found.top, change && patch, found.uncopied) };
}

/** The tasks of this project whose edits the inbox marks. */
export function editedHere({ store }: Session): string[] {
  const isHere = isWorkspaceHere();
  const findings = store.read().inbox?.findings ?? [];
  return findings.flatMap(({ taskId, cwd, edited }) => (edited && isHere(cwd) ? taskId : []));
}

async function readEdits(session: Session, id: string, stat: boolean, latest = Infinity) {
  const runs = [];
  for (const record of editingRuns(session, id).slice(0, latest)) {
    const { id: runId, startedAt } = record;
    const isUpToNow = record.edits === undefined;
    const { change = null, edits } = isUpToNow ? await measureNow(session, record) : record;
    if (!edits) continue;
    const { directory, patchPath } = edits;
    const undo = patchPath && undoCommand(directory, patchPath);
    const diff = patchPath ? await readPatch(patchPath, stat) : "";
    runs.push({ runId, startedAt, isUpToNow, change, ...edits, undo, diff });
  }
  return runs;
}

export async function showEdits(session: Session, { id, spec, status }: Task, stat: boolean): Promise<void> {
  const runs = await readEdits(session, id, stat);
  if (session.json)
    return printJson({ taskId: id, pending: null, diff: runs.map(({ diff }) => diff).join(""), edits: runs });
  if (status.run) warn(`a run of ${id} is in flight, and its edits are not shown yet`);
  if (isTerminal(1)) page(describeEdits(id, runs), spec.cwd);
  else print(describeEdits(id, runs));
}

/** The edits that the inbox marks, as `review` shows them. The text is empty when there are none. */
export async function unreadEdits(session: Session, id: string): Promise<string> {
  const count = session.store.read().inbox?.findings.find(({ taskId }) => taskId === id)?.edited;
  return count ? describeEdits(id, await readEdits(session, id, false, count)) : "";
}

function describeEdits(id: string, runs: Awaited<ReturnType<typeof readEdits>>): string {
  const sections = runs.map(({ startedAt, isUpToNow, change, uncopied, undo, diff }) => {
    const size = change ? `: ${describeChange(change)}` : "";
    return [
      `${paint("bold", id)} edited your files at ${localTime(Date.parse(startedAt))}${size}`,
      ...(isUpToNow
        ? [
            paint(
              "yellow",
              "That run's edits were never recorded, so this shows every edit since it started, including yours.",
            ),
          ]
        : []),
      ...(undo ? ["To take that back:", `  ${paint("cyan", printable(undo))}`] : []),
      ...(uncopied ? [paint("yellow", `It ${printable(describeUncopied(uncopied))}`)] : []),
      ...(diff ? ["", paintPatch(diff.replace(/\n$/, ""))] : []),
    ].join("\n");
  });
  const order = runs.length > 1 ? ["The newest run comes first. Take them back in this order."] : [];
  return [...order, ...sections].join("\n\n") || `${id}: your files are as they were before its run.`;
}

async function readPatch(path: string, stat: boolean): Promise<string> {
  if (!stat) return readFileSync(path, "utf8").replace(BINARY_DATA, "Binary files differ\n");
  return `${await new Git("/", process.env).text(["apply", "--stat", "--summary", path])}\n`;
}
