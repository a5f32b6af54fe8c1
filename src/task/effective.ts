// A task as a runner will run it: its own spec, with what the runner adds.
import { type Options, optionsSet } from "./options.ts";
import { isItem, type Spec, type Task } from "./task.ts";
import { workspaceOf } from "./workspace.ts";

export interface Additions {
  /** A worker's task flags, which stand in for those that an item lacks. */
  itemDefaults?: Options;
  /** CODEX_LOOP_WORKTREE_ROOT is set, which gives every task a worktree. */
  worktreeForAll?: boolean;
}

export function effectiveTask(task: Task, { itemDefaults, worktreeForAll }: Additions): Task {
  const own = isItem(task) ? withItemDefaults(task, itemDefaults) : task;
  const isOffered = worktreeForAll && workspaceOf(own).place === "checkout";
  return isOffered ? { ...own, spec: { ...own.spec, isOfferedWorktree: true } } : own;
}

/** The claim stores an item's defaults, so that later attempts keep them. */
export function withItemDefaults(item: Task, defaults: Options = {}): Task {
  if (Object.keys(defaults).length === 0 && !item.status.change) return item;
  const own = Object.fromEntries(optionsSet(item.spec).map(({ name, value }) => [name, value]));
  const spec: Spec = { ...item.spec, ...defaults, ...own };
  // The project's commands are defaults too, and weaker than a worker's.
  if (spec.isProjectSetup && "setup" in defaults)
    Object.assign(spec, { setup: defaults.setup, isProjectSetup: undefined });
  if (spec.isProjectCheck && "verify" in defaults)
    Object.assign(spec, { verify: defaults.verify, isProjectCheck: undefined });
  // An earlier attempt left its work in a worktree, so the next goes on there.
  if (item.status.change?.worktree) spec.worktree = true;
  // Where the item and the worker name different places, the one that writes less wins.
  if (spec.worktree || spec.readOnly || spec.protect) spec.inPlace = undefined;
  return { ...item, spec };
}

/** The effective task as it runs where the offered worktree cannot be made. Only `--in-place` lets it write there. */
export function withoutOfferedWorktree(task: Task): Task {
  return { ...task, spec: { ...task.spec, isOfferedWorktree: undefined } };
}
