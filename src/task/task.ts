import { shellWord } from "../base/text.ts";
import type { Schedule } from "../schedule/schedule.ts";
import type { Change, PendingChange, Worktree } from "./change.ts";
import type { Condition } from "./condition.ts";
import type { Options } from "./options.ts";
import type { Run, RunStatus, Tokens } from "./run.ts";

export const TASK_ID = /^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$/;

/** `spec` is what a person asked for, and `status` what has come of it. Instants are epoch milliseconds. */
export interface Task {
  id: string;
  spec: Spec;
  status: Status;
}

export type Trigger =
  | { kind: "interval"; everyMs: number }
  | Schedule
  | Condition
  | { kind: "queue" }
  | { kind: "after" };

export interface NotifyOn {
  start?: boolean;
  success?: boolean;
  failure?: boolean;
}

export interface Spec extends Options {
  prompt: string;
  cwd: string;
  trigger: Trigger;
  /** Made by `add time`, `add goal` and the like. */
  wake?: boolean;
  notifyOn?: NotifyOn;
  /** Names what is kept of the shell that added it. */
  shell?: string;
  /** The task file that `apply` made it from, and a hash of what that held. */
  file?: { path: string; hash: string };
}

export const ENDED_PHASES = ["done", "failed", "cancelled", "uncertain", "superseded"] as const;
export type EndedPhase = (typeof ENDED_PHASES)[number];
export type Phase = "active" | "paused" | "blocked" | EndedPhase;

export interface Lease {
  id: string;
  workerId: string;
  renewedAt: number;
  expiresAt: number;
}

export interface Retry {
  at: number;
  /** How many tries have failed so far. */
  tries: number;
}

export interface LastRun {
  status: RunStatus;
  at: number;
  reason?: string;
  gateBroke?: boolean;
  /** It was blocked on the job's own word, so `reply` can answer it. */
  asked?: boolean;
}

export interface KeptThread {
  id: string;
  usage: Tokens;
}

export interface OpenGate {
  /** The sections that follow the prompt. */
  output: string[];
  baseline?: string;
}

export interface Answer {
  text: string;
  /** What it answers, for a thread that has not seen that. */
  question?: string;
  /** How a repeating task had ended, and ends again once it has answered. */
  ending?: { phase: EndedPhase; reason: string };
}

export interface Waiting {
  since: number;
  directory: string;
  /** The process that will start it. */
  runner: string;
}

export interface Memory {
  at: number;
  kind: "result" | "answer" | "discarded";
  text: string;
}

/** An absent count is zero. */
export interface Status {
  phase: Phase;
  /** Why it has ended or is blocked, or what an active task's condition or thread keeps it waiting for. */
  reason?: string;
  /** It is done, and the user may believe that it is still at work, or has run. */
  stoppedShort?: boolean;
  /** Its next slot. Null while a condition has yet to match. */
  dueAt: number | null;
  createdAt: number;
  updatedAt: number;
  /** In flight. A task in any phase can have one to settle. */
  run?: Run;
  lease?: Lease;
  /** When `run-now` asked for a run. */
  requestedAt?: number;
  /** The requested run met a usage limit, and no longer overrides the hold. */
  requestHeld?: boolean;
  retry?: Retry;
  /** A turn that had called a tool was cut off, so the next goes on in its thread. */
  continues?: boolean;
  /** What that turn had changed. It counts for the one that goes on. */
  cutOffChange?: Change;
  /** A gate may have drained what it printed, so that stays until a run has used it. */
  gate?: OpenGate;
  answer?: Answer;
  /** The replies of its `--after-task` that still have a run coming, oldest first. */
  inputs?: string[];
  /** Its place in the line for a directory. */
  waiting?: Waiting;
  /** The trigger's condition, with its cursor where the last look left it. */
  watch?: Condition;
  last?: LastRun;
  runCount?: number;
  tokensUsed?: number;
  failuresInARow?: number;
  blockedInARow?: number;
  /** Runs of an `--until` task that changed nothing and left it red. */
  idleInARow?: number;
  /** What its check last exited with. */
  checkStatus?: number;
  gateSkips?: number;
  attempts?: number;
  lastError?: string;
  /** The hash of the `--on-change` output that the last successful run saw. */
  baseline?: string;
  /** That of the output which a blocked run asked about. It counts as seen once the answer has been acted on. */
  askedBaseline?: string;
  /** A failed check's output, for the next prompt. */
  feedback?: string;
  /** That of its last run. */
  thread?: KeptThread;
  lostThreadId?: string;
  checkout?: Worktree;
  pending?: PendingChange;
  /** The user's reason, perhaps empty, for discarding a change that no run has been told of. */
  discarded?: string;
  /** The process that is accepting or discarding the change. No run starts while it lives. */
  reviewer?: string;
  memory?: Memory[];
}

export function withStatus(task: Task, changes: Partial<Status>): Task {
  return { ...task, status: { ...task.status, ...changes } };
}

const OWED_NOTHING = {
  retry: undefined,
  answer: undefined,
  waiting: undefined,
  continues: undefined,
  cutOffChange: undefined,
};

/** Ends or blocks a task, which drops its lease and whatever run it was owed. */
export function halt(task: Task, phase: EndedPhase | "blocked", reason: string, stoppedShort?: boolean): Task {
  return withStatus(task, { phase, reason, stoppedShort, lease: undefined, requestedAt: undefined, ...OWED_NOTHING });
}

export type TaskKind = "loop" | "schedule" | "once" | "wake" | "item" | "after";

export function kindOf({ spec: { trigger, wake } }: Pick<Task, "spec">): TaskKind {
  if (wake) return "wake";
  if (trigger.kind === "queue") return "item";
  if (trigger.kind === "after") return "after";
  return trigger.kind === "interval" ? "loop" : trigger.kind === "once" ? "once" : "schedule";
}

export function isItem({ spec }: Pick<Task, "spec">): boolean {
  return spec.trigger.kind === "queue";
}

/** A loop or a calendar schedule, where the next slot follows whatever became of this one. */
export function isSeries({ spec }: Task): boolean {
  return repeats(spec.trigger) && !spec.wake;
}

/** A wake, or a reminder into a live thread. It must not be late, so no hold keeps it back. */
export function isNotice({ spec }: Task): boolean {
  return spec.wake === true || (spec.to !== undefined && spec.trigger.kind === "once");
}

export function isEnded({ status: { phase } }: Task): boolean {
  return phase !== "active" && phase !== "paused" && phase !== "blocked";
}

/** Ended with nothing left for a runner or a person to do, so it can leave the live file. */
export function isClosed(task: Task): boolean {
  const { phase, run, pending } = task.status;
  return isEnded(task) && !run && !pending && phase !== "uncertain" && !(phase === "failed" && isItem(task));
}

export function isSchedule(trigger: Trigger): trigger is Schedule {
  return trigger.kind === "once" || trigger.kind === "grid" || trigger.kind === "calendar";
}

export function isCondition(trigger: Trigger): trigger is Condition {
  return trigger.kind === "goal" || trigger.kind === "stop" || trigger.kind === "approval" || trigger.kind === "cmd";
}

export function conditionOf({ spec: { trigger }, status }: Task): Condition | undefined {
  return isCondition(trigger) ? (status.watch ?? trigger) : undefined;
}

/** A wake whose condition has yet to match. */
export function isWatching({ spec, status }: Task): boolean {
  return status.dueAt === null && status.phase === "active" && !status.run && isCondition(spec.trigger);
}

export function isGated(options: Options): boolean {
  return options.if !== undefined || options.onChange !== undefined;
}

/** It runs a command of the user's on the host, in the user's own checkout. */
export function hasHostCommand(options: Options): boolean {
  return isGated(options) || options.thenRun !== undefined;
}

/** Its gates, `--then` and a wake's probe, all of which run on the host in its workspace. */
export function hostCommandsOf({ if: gate, onChange, thenRun, trigger }: Spec): string[] {
  const probe = trigger.kind === "cmd" ? trigger.argv.map(shellWord).join(" ") : undefined;
  return [gate, onChange, thenRun, probe].filter((command) => command !== undefined);
}

/** Its gates have yet to be asked. A reply needs none. */
export function needsGate({ spec, status }: Task): boolean {
  return isGated(spec) && !status.gate && !status.answer;
}

export function hasCheck({ verify, until }: Options): boolean {
  return verify !== undefined || until !== undefined;
}

export function repeats(trigger: Trigger): boolean {
  if (trigger.kind === "goal") return trigger.milestone !== undefined;
  if (trigger.kind === "stop") return trigger.repeat === true;
  return (
    trigger.kind === "interval" || trigger.kind === "grid" || trigger.kind === "calendar" || trigger.kind === "after"
  );
}

/**
 * Where a task's runs happen, and whether its own settings let them write there. `guardsHostCommand`: they may not, because its gate
 * or `--then` runs on the host in that same directory, where the job could rewrite what that runs.
 */
export function workspaceOf({ spec }: Pick<Task, "spec">) {
  const place = spec.to !== undefined ? "thread" : spec.worktree ? "worktree" : "checkout";
  const guardsHostCommand = place === "checkout" && hasHostCommand(spec) && !spec.inPlace && !spec.readOnly;
  return { place, guardsHostCommand, writes: place !== "thread" && !spec.readOnly && !guardsHostCommand } as const;
}

/** When the task's next run is or was due, or null when none is in sight. */
export function nextRunAt(task: Task): number | null {
  const { phase, dueAt, requestedAt, run, lease, retry } = task.status;
  if (isEnded(task)) return null;
  const slot = phase === "active" && !(run?.scheduled && run.dueAt === dueAt) ? dueAt : null;
  if (lease) return phase === "active" ? lease.expiresAt : null;
  const next = requestedAt === undefined ? slot : Math.min(requestedAt, slot ?? Infinity);
  return next !== null && retry && !run ? Math.max(next, retry.at) : next;
}
