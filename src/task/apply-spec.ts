// The one way to define a task or to change its definition.
import { Refusal, UsageError } from "../base/errors.ts";
import { toIso } from "../schedule/instant.ts";
import { anchoredAt } from "../schedule/schedule.ts";
import { requireFutureSlot } from "../schedule/when.ts";
import { enforceBudget, spentBudget } from "./budget.ts";
import { CHECK_NAMES } from "./checks.ts";
import { reopen, requireNotCancelled } from "./manage.ts";
import { type Need, optionsSet } from "./options.ts";
import { withImpliedRepeat } from "./repeat.ts";
import { amend, hasAsked, isEnded, isGated, isItem, kindOf, type Spec, type Task, withStatus } from "./task.ts";
import { isCondition, isSchedule, repeats, type Trigger } from "./trigger.ts";
import { hasWorktree } from "./workspace.ts";

export interface Definition {
  id: string;
  spec: Spec;
  /** When it runs next, in place of the trigger's own first slot. */
  dueAt?: number;
  /** It may be said again and again, as by `--upsert`, so what it says as before does not count from now. */
  declared?: boolean;
  /** It brings back a task that was cancelled. */
  revives?: boolean;
  /** It takes what is checked out now as its base, even where `--base` says what it said before. */
  repins?: boolean;
}

const THREAD_DECIDES =
  "cannot apply with --to: the live thread runs the turn under its own settings. Leave one of them out.";
const RUNS_ONCE = "cannot apply to a task that runs once. Leave it out, or use a repeating schedule.";

const NEEDS: Record<Need, [isMet: (spec: Spec) => boolean, refusal: string]> = {
  spawn: [(spec) => spec.to === undefined, THREAD_DECIDES],
  process: [(spec) => spec.to === undefined || isGated(spec), THREAD_DECIDES],
  "no-wake": [(spec) => !spec.wake, "cannot apply to a wake, whose turns are not counted."],
  thread: [(spec) => spec.to !== undefined, "applies only with --to THREAD."],
  repeats: [(spec) => repeats(spec.trigger), RUNS_ONCE],
  "goes-on": [
    ({ trigger, repeat }) => repeats(trigger) || repeat === true,
    "cannot apply to a task that runs once. Leave it out, or use a repeating schedule or --repeat.",
  ],
  "several-runs": [
    ({ trigger, isHandedOver, repeat }) =>
      repeats(trigger) || trigger.kind === "queue" || Boolean(isHandedOver || repeat),
    RUNS_ONCE,
  ],
  "starts-once": [
    ({ trigger, wake }) => trigger.kind === "once" && !wake,
    "goes with a task that starts once, and not with an interval, a calendar or the queue. Use do, with --at for a later start.",
  ],
  "own-copy": [
    (spec) => hasWorktree({ spec }) && !spec.readOnly,
    "keeps or drops each run in a worktree, so it applies with neither --in-place nor --read-only.",
  ],
  "one-metric": [
    ({ lower, higher }) => lower === undefined || higher === undefined,
    "cannot apply beside --higher, since a task has one metric. Leave one of them out.",
  ],
  "undoes-edits": [
    (spec) => hasWorktree({ spec }),
    "undoes edits, which is never done in your checkout. Use it with --worktree, and without --in-place.",
  ],
  server: [(spec) => (spec.to ?? spec.reportTo) !== undefined, "applies only with --to THREAD or --report-to THREAD."],
  // A worker's flags may yet give an item its worktree.
  worktree: [(spec) => hasWorktree({ spec }) || spec.trigger.kind === "queue", "applies only with --worktree."],
  checkout: [(spec) => !spec.worktree && !spec.readOnly, "applies with neither --worktree nor --read-only."],
  "on-change": [(spec) => spec.onChange !== undefined, "applies only with --on-change."],
  parent: [
    ({ trigger }) => trigger.kind === "after" || trigger.kind === "queue",
    "is a trigger, and cannot apply beside a schedule. Leave one of them out.",
  ],
  queue: [(spec) => spec.trigger.kind === "queue", "applies only to a queue item. Leave it out."],
  schedule: [(spec) => spec.trigger.kind !== "queue", "cannot apply to a queue item. Leave it out."],
};

/** A flag that could have no effect is refused, so that nobody relies on it. */
export function requireApplicable(spec: Spec): void {
  if (spec.trigger.kind === "after" && spec.afterTask === undefined)
    throw new UsageError("Without --after-task it would never run. Give it a schedule in the same command.");
  for (const { option } of optionsSet(spec)) {
    const unmet = option.needs?.find((need) => !NEEDS[need][0](withImpliedRepeat(spec)));
    if (unmet) throw new UsageError(`--${option.flag} ${NEEDS[unmet][1]}`, option.flag);
  }
}

/** The task that a definition makes. An existing one keeps its history, and its place unless its timing changed. */
export function applySpec(existing: Task | undefined, definition: Definition, now: number): Task {
  const keepsPlace = existing !== undefined && sameTiming(existing.spec.trigger, definition.spec.trigger);
  const merged = existing ? merge(existing, definition, keepsPlace) : definition.spec;
  const chosen = keepsPlace && definition.declared ? undefined : definition.dueAt;
  const timed =
    chosen !== undefined && merged.trigger.kind === "grid"
      ? { ...merged, trigger: anchoredAt(merged.trigger, chosen) }
      : merged;
  requireApplicable(timed);
  const spec = withImpliedRepeat(timed);
  const dueAt = chosen ?? (keepsPlace ? undefined : firstDueAt(spec, now));
  // `edit --expires now` is a way to end a task.
  const endsNow = existing !== undefined && spec.expires?.afterMs === 0;
  if (dueAt !== undefined || (spec.expires?.at !== existing?.spec.expires?.at && !endsNow))
    requireRunBeforeExpiry(spec, dueAt, now);
  if (!existing) {
    return {
      id: definition.id,
      spec,
      // The store fills in `pinned`. A copy that gains a key is slow enough to show in an ingest of thousands.
      status: { phase: "active", dueAt: dueAt ?? null, createdAt: now, updatedAt: now, pinned: undefined },
    };
  }

  const task = withoutOutdated({ ...existing, spec }, existing.spec);
  if (definition.revives && task.status.phase === "cancelled") return reopen(task, dueAt ?? firstDueAt(spec, now), now);
  // A change of its definition is what a blocked task is likely to have been waiting for. An item's reason is a worker's.
  const isUnblocked =
    task.status.phase === "blocked" &&
    !hasAsked(task) &&
    task.status.last?.status === "blocked" &&
    differs(existing.spec, spec);
  if (isUnblocked && !spentBudget(task, now)) return reopen(task, dueAt ?? now, now);
  if (isItem(task) && spec.afterTask !== existing.spec.afterTask)
    return withStatus(task, { dueAt: firstDueAt(spec, now), reason: undefined });
  if (dueAt === undefined) return enforceBudget(task, now);
  if (isEnded(task)) return reopen(task, dueAt, now);
  return enforceBudget(amend(withStatus(task, { dueAt }), { next: { retry: undefined } }), now);
}

function merge(existing: Task, { spec, declared, revives }: Definition, keepsPlace: boolean): Spec {
  const { id, spec: earlier, status } = existing;
  if (!revives) requireNotCancelled(existing);
  const kinds = [kindOf(existing), kindOf({ spec })];
  if (kinds[0] !== kinds[1] && kinds.some((kind) => kind === "wake" || kind === "item")) {
    const what = kinds[0] === "item" ? "queue item" : kinds[0];
    throw new Refusal(`The id ${id} belongs to a ${what}, which --upsert cannot replace. Choose another.`);
  }
  if (status.run && (["to", "endpoint", "allowActive"] as const).some((name) => spec[name] !== earlier[name])) {
    throw new Refusal(`${id} has a run in flight, so its thread cannot change yet. Pause it and let the run finish.`);
  }
  const [trigger, before] = [spec.trigger, earlier.trigger];
  const anchored =
    trigger.kind === "grid" && before.kind === "grid"
      ? { ...trigger, anchor: before.anchor, wallAnchor: before.wallAnchor }
      : trigger;
  // Otherwise a script that declares `--expires 7d` daily would never reach it.
  const keepsExpiry =
    declared && spec.expires?.afterMs !== undefined && spec.expires.afterMs === earlier.expires?.afterMs;
  return {
    ...spec,
    trigger: !keepsPlace ? trigger : declared ? before : anchored,
    expires: keepsExpiry ? earlier.expires : spec.expires,
    // Nothing loosens a sandbox, not even a new declaration that leaves the flag out.
    readOnly: earlier.readOnly ?? spec.readOnly,
  };
}

/** Drops what earlier runs have left behind and the new spec makes untrue. */
function withoutOutdated(task: Task, before: Spec): Task {
  const changed = (...names: (keyof Spec)[]) => names.some((name) => before[name] !== task.spec[name]);
  const { pending } = task.status.change ?? {};
  const hasOtherChecks = changed(...CHECK_NAMES);
  const current = withStatus(task, {
    ...(changed("cwd", "onChange") && { baseline: undefined }),
    ...(changed("memory") && { memory: undefined }),
    ...(changed("session") && { thread: undefined }),
    ...(changed("inPlace", "worktree", "readOnly") && { upgraded: undefined }),
    ...(changed("cwd") && !pending && { change: undefined }),
  });
  return amend(current, {
    next: {
      ...(changed("prompt", "cwd", "worktree", "inPlace", "base") && { cutOff: undefined }),
      ...(changed("plan") && { item: undefined }),
    },
    progress: { ...(changed("plan") && { plan: undefined }), ...(changed("lower", "higher") && { metric: undefined }) },
    unread: {
      ...(changed("cwd", "if", "onChange") && { gate: undefined }),
      ...(hasOtherChecks && { feedback: undefined }),
    },
    streak: hasOtherChecks ? { checkStatus: undefined } : {},
    change: hasOtherChecks && pending ? { pending: { ...pending, check: undefined } } : {},
  });
}

function differs(first: Spec, second: Spec): boolean {
  const names = Object.keys({ ...first, ...second }).filter((name) => name !== "shell") as (keyof Spec)[];
  return names.some((name) => JSON.stringify(first[name]) !== JSON.stringify(second[name]));
}

function firstDueAt({ trigger, afterTask }: Spec, now: number): number | null {
  if (isSchedule(trigger)) return requireFutureSlot(trigger, now);
  return isCondition(trigger) || afterTask !== undefined
    ? null
    : trigger.kind === "interval"
      ? now + trigger.everyMs
      : now;
}

function requireRunBeforeExpiry({ expires }: Spec, dueAt: number | null | undefined, now: number): void {
  if (expires === undefined || expires.at > (dueAt ?? now)) return;
  const late =
    typeof dueAt === "number" &&
    `The task would expire at ${toIso(expires.at)}, before its first run at ${toIso(dueAt)}`;
  throw new Refusal(`${late || "--expires is in the past"}. Choose a later --expires.`, "expires");
}

/** Whether two triggers ask for the same times. `in 5m` and `every 5m` do whenever they were typed. */
function sameTiming(first: Trigger, second: Trigger): boolean {
  if (first.kind === "grid" && second.kind === "grid" && second.wallAnchor !== undefined)
    return first.text === second.text && first.zone === second.zone;
  if ("everyMs" in first && "everyMs" in second) return first.kind === second.kind && first.everyMs === second.everyMs;
  if (first.kind === "calendar" && second.kind === "calendar")
    return first.cron === second.cron && first.zone === second.zone;
  if (first.kind !== "once" || second.kind !== "once") return first.kind === second.kind;
  return first.at === second.at || (first.text === second.text && first.zone === second.zone);
}
