import { Refusal, UsageError } from "../../../base/errors.ts";
import { counted, printable } from "../../../base/text.ts";
import { TASK_ID_VARIABLE } from "../../../codex/environment.ts";
import type { Worker } from "../../../runner/context.ts";
import { serve, type ServeOptions } from "../../../runner/serve.ts";
import { toIso, toIsoOrNull } from "../../../schedule/instant.ts";
import { servingDaemon } from "../../../store/standby.ts";
import { findExecutable } from "../../../system/paths.ts";
import { STOP_SIGNALS } from "../../../system/signals.ts";
import { canGoOnAnyway } from "../../../task/after-task.ts";
import { requireApplicable } from "../../../task/apply-spec.ts";
import type { LoopEvent } from "../../../task/event.ts";
import { EQUAL_FAILURES_BEFORE_STOPPING, itemStatus, type Streak, streakAfter } from "../../../task/lease.ts";
import { type Options, optionsSet } from "../../../task/options.ts";
import { describeReason } from "../../../task/reasons/reason.ts";
import { isItem, type Task } from "../../../task/task.ts";
import { defineCommand } from "../../command.ts";
import { withItemDefaults } from "../../../task/effective.ts";
import { hasWorktree } from "../../../task/workspace.ts";
import { checkModelIfNamed, requireRecentGit } from "../../flags/check-spec.ts";
import { MAX_RUNS_FLAG, NOW_FLAG, RUNNER_FLAGS, runnerOptions } from "../../flags/runner.ts";
import { optionFlags, readOptions, surroundings, withEndpoint } from "../../flags/task.ts";
import { atMostOne } from "../../flags/values.ts";
import type { Session } from "../../session.ts";
import { printJson, warn, write } from "../../terminal.ts";
import { eventLine } from "../../views/event-view.ts";
import { holdJson } from "../../views/hold-view.ts";
import { itemCounts } from "../../views/item-view.ts";
import { readTtl, TTL_FLAG } from "./flags.ts";

export const work = defineCommand({
  about:
    "A worker can run beside a daemon and other workers. Each item gets a worktree, unless it has --in-place or --read-only. A task flag that you give here is the default for items that do not set it.",
  flags: {
    detach: { help: "hand the queue to the daemon, which also waits out usage limits and transient faults" },
    ...optionFlags("schedule", "thread", "repeats", "goes-on", "starts-once", "queue", "parent", "on-change"),
    ...RUNNER_FLAGS,
    concurrency: { value: "N", help: "how many items run at once (default 1)" },
    ...MAX_RUNS_FLAG,
    worker: { value: "NAME", help: "the worker's name, which its leases carry (default: work-<pid>)" },
    ...TTL_FLAG,
    ...NOW_FLAG,
  },
  examples: ["workflow work", "workflow work --detach --concurrency 4 --setup 'npm ci' --verify 'npm test'"],
  async run({ flags, session }) {
    const options = runnerOptions(session, flags);
    const defaults = withEndpoint(readOptions({ ...flags, "max-runs": undefined }, surroundings(session)));
    if (defaults.afterTask !== undefined)
      throw new UsageError("--after-task cannot apply to a worker. Give it to workflow enqueue.");
    requireApplicable({ ...defaults, prompt: "", cwd: "", trigger: { kind: "queue" } });
    const { concurrency = 1, codexBinary } = options;
    const workerId = flags.worker?.trim();
    const duty = { ttlMs: readTtl(flags), defaults, concurrency, codexBinary };
    const next = session.store.read().tasks.find((task) => isItem(task) && itemStatus(task) === "queued");
    if (next) requireCodex(session.config.codexBinary(codexBinary));
    if (next && hasWorktree(withItemDefaults(next, defaults))) await requireRecentGit(session);
    // A runner's --codex-arg may name the model, and another binary may list other models.
    if (next && codexBinary === undefined && !options.codexArguments?.length)
      await checkModelIfNamed(session, { ...next.spec, model: defaults.model, effort: defaults.effort });
    warnOfOwnFlags(session, defaults);
    if (!flags.detach)
      return workInForeground(session, { ...options, worker: { ...duty, id: workerId ?? `work-${process.pid}` } });
    atMostOne(flags, ["detach", "max-runs", "now"]);
    const turnedOff = (["setup", "verify"] as const).find((name) => name in defaults && defaults[name] === undefined);
    if (turnedOff && session.store.read().tasks.some(({ spec }) => isItem({ spec }) && spec[turnedOff] !== undefined))
      warn(`with --detach, --${turnedOff} none changes no item. Give it to enqueue or edit.`);
    const model = defaults.model ?? options.codexArguments?.at(-1)?.replace(/^(--model|-m)=/, "");
    return handToDaemon(session, { ...duty, defaults: { ...defaults, model } }, workerId);
  },
});

/** An item keeps the flags of the worker that first claimed it, a mistyped one too. */
function warnOfOwnFlags(session: Session, defaults: Options): void {
  const tried = session.store
    .read()
    .tasks.filter((task) => isItem(task) && itemStatus(task) === "queued" && task.status.last);
  for (const { name, option, value } of optionsSet(defaults).filter((set) => typeof set.value === "string")) {
    const [first, ...others] = tried.filter(({ spec }) => spec[name] !== undefined && spec[name] !== value);
    const more = others.length > 0 ? `, as do ${counted(others.length, "other item")}` : "";
    if (first)
      warn(
        `${first.id} keeps the --${option.flag} that it first ran with${more}. Change it with: ${session.command(`edit ${first.id} --${option.flag} …`)}`,
      );
  }
}

async function workInForeground(session: Session, options: Omit<ServeOptions, "once" | "onEvent">): Promise<number> {
  const { store } = session;
  let runs = 0;
  const stopped = { done: new Set<string>(), failed: new Set<string>(), blocked: new Set<string>() };
  let streak: Streak | undefined;
  const hasHadEnough = () => (streak?.count ?? 0) >= EQUAL_FAILURES_BEFORE_STOPPING;
  const onEvent = (event: LoopEvent) => {
    if (event.type === "run.finished") runs++;
    // Codex may have ended its own item, and then only the state tells.
    const item = event.type === "run.finished" || event.type === "task.ended" ? store.require(event.taskId) : undefined;
    const ids = item && stopped[item.status.phase as keyof typeof stopped];
    if (ids?.has(item!.id) === false && ids.add(item!.id) && !hasHadEnough()) streak = streakAfter(streak, item!);
    const line = eventLine(event);
    if (line !== undefined) write(2, `${line}\n`);
  };
  let interrupted = false;
  for (const signal of STOP_SIGNALS) process.on(signal, () => (interrupted = true));
  const { errors, heldBy } = await serve({ ...options, serves: isItem, once: true, hasHadEnough, onEvent });

  const left = store.read().tasks.filter((task) => isItem(task) && itemStatus(task) === "queued");
  const unable = left.filter(
    ({ status }) => status.reason !== undefined && status.dueAt !== null && !status.next?.retry,
  );
  const followers = left.filter(({ status: { reason } }) => reason?.code === "waits-for-parent" && reason.state);
  const stuck = followers.filter(canGoOnAnyway);
  const retryAt = left.reduce((first, { status }) => Math.min(first, status.next?.retry?.at ?? Infinity), Infinity);
  const alone = `Nothing will resume by itself. Run this again then, or hand the queue to the daemon: ${session.command("workflow work --detach")}`;
  if (hasHadEnough())
    warn(
      `stopped, because ${streak?.count} items in a row failed in the same way. Fix the cause, then run this again.`,
    );
  warnOfItemsLeft(unable);
  warnOfItemsLeft([...new Set([...stuck, ...followers])]);
  if (heldBy) warn(`items are left in the queue: ${heldBy.reason}. ${alone}`);
  else if (retryAt < Infinity)
    warn(`items that met a transient fault or a closed gate can be tried again from ${toIso(retryAt)}. ${alone}`);
  const troubles = {
    failed: stopped.failed.size + errors,
    interrupted,
    blocked: stopped.blocked.size + unable.length + stuck.length,
  };
  const [trouble] = Object.entries(troubles).find(([, found]) => found) ?? [];
  printJson({
    status: trouble ?? (heldBy || retryAt < Infinity ? "held" : "ok"),
    runs,
    completed: [...stopped.done],
    failed: [...stopped.failed],
    counts: itemCounts(store.read()),
    hold: holdJson(heldBy),
    retryAt: retryAt < Infinity ? toIsoOrNull(retryAt) : undefined,
  });
  return trouble ? 1 : 0;
}

function warnOfItemsLeft(items: readonly Task[]): void {
  const [first] = items;
  if (first)
    warn(`${counted(items.length, "item")} left in the queue. ${first.id}: ${describeReason(first.status.reason)}`);
}

async function handToDaemon(session: Session, flags: Omit<Worker, "id">, workerId: string | undefined): Promise<void> {
  const { store } = session;
  if (process.env[TASK_ID_VARIABLE])
    throw new Refusal("--detach is refused inside a codex-loop run, which may not start a daemon. Leave it out.");
  const { queued, running = 0 } = itemCounts(store.read());
  if (queued + running === 0) return printJson({ status: "ok", counts: itemCounts(store.read()) });
  const { detachDaemon, requireDaemonCanOutlive } = await import("../../../runner/detach.ts");
  if (!servingDaemon(store.root)) requireDaemonCanOutlive();
  store.update((draft) => draft.setQueueDuty({ ...flags, workerId }));
  const { pid } = servingDaemon(store.root) ?? (await detachDaemon(session.scope, ["--after-run-due"], true));
  write(
    2,
    printable(
      `The daemon (pid ${pid}) works through the queue. See what came of it with: ${session.command("inbox")}\n`,
    ),
  );
  printJson({ status: "detached", pid, counts: itemCounts(store.read()) });
}

/** Without this check, a wrong PATH would use up every attempt of every item within seconds. */
function requireCodex(binary: string): void {
  if (findExecutable(binary) !== undefined) return;
  throw new Refusal(
    `Codex was not found at ${binary}, so no item was claimed. Install it, or name it with --codex-bin.`,
  );
}
