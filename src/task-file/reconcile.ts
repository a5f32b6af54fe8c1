// Makes a folder's tasks match its files, within one transaction.
import { Refusal } from "../base/errors.ts";
import { isWithin } from "../base/paths.ts";
import { quoted } from "../base/text.ts";
import type { Draft } from "../store/draft.ts";
import { applySpec, type Definition } from "../task/apply-spec.ts";
import { OPTION_ROWS } from "../task/options.ts";
import { halt, isEnded, type Spec, type Task } from "../task/task.ts";
import { blaming } from "./blame.ts";
import { type Folder, nameOf } from "./folder.ts";
import { isMadeBy, possibleIds, taskOf } from "./ownership.ts";
import type { TaskFile } from "./task-file.ts";

export interface Declared extends Pick<Definition, "spec" | "dueAt"> {
  file: TaskFile;
}

export interface Applied {
  verb: "added" | "updated" | "removed" | "unchanged";
  task: Task;
  /** The task before an update. */
  before?: Task;
}

/** What a file decides. The rest of a spec comes from the shell, and another shell is no change. */
const DECLARED_FIELDS: (keyof Spec)[] = [
  "prompt",
  "cwd",
  "trigger",
  "notifyOn",
  "file",
  ...OPTION_ROWS.map(([name]) => name),
];

export function changedFields(before: Spec, after: Spec): (keyof Spec)[] {
  return DECLARED_FIELDS.filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]));
}

/** `typedAt` is what the files' relative times were counted from. */
export function reconcile(draft: Draft, folder: Folder, files: readonly Declared[], typedAt: number): Applied[] {
  const earlier = new Map(files.map((entry) => [entry, taskOf(draft, folder, entry.file)]));
  const kept = new Set([...earlier.values()].map((task) => task?.id));
  const removed = draft.state.tasks
    .filter((task) => isMadeBy(folder, task) && !isEnded(task) && !kept.has(task.id))
    .map(({ id }): Applied => {
      return { verb: "removed", task: draft.change(id, (task) => halt(task, "cancelled", { code: "file-removed" })) };
    });

  const applied = new Map<Declared, Applied | undefined>();
  const applyOnce = (entry: Declared): Applied => {
    if (!applied.has(entry)) {
      applied.set(entry, undefined);
      const { afterTask } = entry.spec;
      const spec = afterTask === undefined ? entry.spec : { ...entry.spec, afterTask: parentId(entry, afterTask) };
      const define = () => declare(draft, folder, { ...entry, spec }, earlier.get(entry), typedAt);
      applied.set(entry, blaming(entry.file, define));
    }
    return (
      applied.get(entry) ??
      refuseParent(entry, "leads back to this file, so none of these tasks would run. Give one a schedule.")
    );
  };
  // The file of that name comes first, since its task's id may be longer and the plain one another project's.
  const parentId = (entry: Declared, name: string): string => {
    const sibling = files.find(({ file }) => nameOf(file.path).toLowerCase() === name.toLowerCase());
    if (sibling) return applyOnce(sibling).task.id;
    const other = draft.find(name);
    if (other && !isMadeBy(folder, other) && isWithin(other.spec.cwd, folder.project)) return other.id;
    return refuseParent(
      entry,
      `${quoted(name)} is neither a file in this folder nor a task of this project. Name one of those.`,
    );
  };
  return [...files.map(applyOnce), ...removed];
}

function refuseParent({ file }: Declared, problem: string): never {
  return blaming(file, () => {
    throw new Refusal(`--after-task ${problem}`, "after-task");
  });
}

function declare(draft: Draft, folder: Folder, entry: Declared, before: Task | undefined, typedAt: number): Applied {
  const { spec, dueAt, file } = entry;
  if (!before) {
    const ids = possibleIds(folder, file.path);
    const id = ids.find((candidate) => !draft.has(candidate)) ?? ids[0]!;
    return { verb: "added", task: draft.add({ id, spec, dueAt }, typedAt) };
  }
  if (before.status.phase === "cancelled")
    return { verb: "added", task: draft.redefine({ id: before.id, spec, dueAt, revives: true }) };
  const definition = { id: before.id, spec, dueAt, declared: true };
  if (changedFields(before.spec, applySpec(before, definition, draft.now).spec).length === 0)
    return { verb: "unchanged", task: before };
  const task = draft.redefine(definition);
  draft.emit({ type: "task.edited" }, task);
  return { verb: "updated", task, before };
}
