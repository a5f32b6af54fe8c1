// Format 2: each task as one flat record. What comes out is format 3.
import { dig, isObject, isString } from "../base/shape.ts";

const SPEC_FIELDS =
  `prompt cwd trigger notifyOn model readOnly timeoutMs chatId skipIfLateMs onChange verify until adaptive
  worktree maxRuns maxTokens maxFailures`.split(/\s+/);
const STATUS_FIELDS =
  `createdAt updatedAt requestedAt requestHeld last runCount tokensUsed failuresInARow gateSkips attempts
  lastError baseline feedback thread lostThreadId checkout`.split(/\s+/);

export function fromVersion2(tasks: unknown[], hold: unknown) {
  const alerts = tasks.filter((task) => dig(task, "alerted")).map((task) => [dig(task, "id"), dig(task, "alerted")]);
  // A runner drops the cursor of a channel that is not set up.
  const cursor = { read: 0, alerted: Object.fromEntries(alerts) as unknown };
  const log = { count: 0, events: [], cursors: alerts.length > 0 ? { telegram: cursor, command: cursor } : {} };
  return {
    tasks: tasks.map(taskFromVersion2),
    limits: isObject(hold) ? [{ ...hold, cause: "usage-limit" }] : undefined,
    log,
    older: { version: 2 },
  };
}

export function taskFromVersion2(old: unknown): unknown {
  if (!isObject(old) || !isObject(old.state)) return undefined;
  const { state, expiresAt, createdAt } = old;
  const pick = (names: string[]) => Object.fromEntries(names.map((name) => [name, old[name]]));
  const spec = {
    ...pick(SPEC_FIELDS),
    wake: old.kind === "wake" || undefined,
    to: dig(old.target, "threadId"),
    endpoint: dig(old.target, "endpoint"),
    allowActive: dig(old.target, "allowActive"),
    session: old.resume ? "resume" : undefined,
    if: old.onlyIf,
    expires: expiresAt === undefined ? undefined : { at: expiresAt, afterMs: Number(expiresAt) - Number(createdAt) },
    ...(old.kind === "item" && {
      trigger: { kind: "queue" },
      priority: dig(old.trigger, "priority"),
      maxAttempts: dig(old.trigger, "maxAttempts"),
      worktree: old.checkout === undefined ? undefined : true,
    }),
  };
  const status = {
    ...pick(STATUS_FIELDS),
    phase: state.status === "leased" ? "active" : state.status,
    reason: state.reason ?? state.waiting,
    dueAt: state.status === "active" || state.status === "paused" ? state.dueAt : createdAt,
    lease: state.lease,
    run: isObject(old.run) && old.run.kind === "exec" ? withSteps(old.run) : old.run,
  };
  return { id: old.id, spec, status };
}

/** The run's wrapper is already at work, so a step needs only its name and the command that it stands for. */
function withSteps({ verify, until, ...run }: Record<string, unknown>) {
  const commands = Object.entries({ codex: "codex", verify, until }).filter(([, command]) => isString(command));
  return {
    ...run,
    steps: commands.map(([name, command]) => ({ name, command })),
  };
}
