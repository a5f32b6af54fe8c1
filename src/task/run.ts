import type { Change, CheckResult, PendingChange } from "./change.ts";
import type { Meter } from "./hold.ts";

export interface Tokens {
  input: number;
  cachedInput: number;
  output: number;
}

/** What Codex's sandbox lets a job do. */
export interface Access {
  canEdit: boolean;
  network: boolean;
}

/** What budgets count. */
export function billable(tokens: Tokens | null): number {
  return tokens === null ? 0 : tokens.input - tokens.cachedInput + tokens.output;
}

export const RUN_STATUSES = [
  "succeeded",
  "failed",
  "timed-out",
  "interrupted",
  "cancelled",
  "skipped",
  "limited",
  "blocked",
] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

export function isFailure(status: RunStatus | undefined): boolean {
  return status === "failed" || status === "timed-out";
}

/** Every way in which a run can end, and the status on its record. Those with none leave no record. */
export const STATUS_OF = {
  succeeded: "succeeded",
  /** The `--until` check passed. */
  "goal-met": "succeeded",
  failed: "failed",
  /** The `--until` check still fails, and the loop goes on. */
  "still-red": "failed",
  /** A fault that is not the job's own and is likely to pass. */
  "passing-fault": "failed",
  /** The job says, or its run shows, that it needs a person. */
  blocked: "blocked",
  /** The model was not called, because the job could not have done its work. */
  "cannot-run": "blocked",
  login: "limited",
  "gate-broke": "failed",
  /** The job did its part, so it is not run again for that. */
  "then-failed": "failed",
  /** Parallel Codex processes raced to refresh one login. */
  "login-race": "failed",
  "timed-out": "timed-out",
  limit: "limited",
  interrupted: "interrupted",
  /** The user stopped the runner, which says nothing about the task. */
  "runner-stopped": "interrupted",
  /** Nobody can tell whether the message arrived. */
  uncertain: "interrupted",
  cancelled: "cancelled",
  skipped: "skipped",
  "gate-closed": undefined,
  "not-started": undefined,
  "thread-gone": undefined,
  "thread-busy": undefined,
} as const satisfies Record<string, RunStatus | undefined>;

/** What every claimed run carries, whatever its action. */
export interface RunStart {
  id: string;
  dueAt: number;
  startedAt: number;
  /** It answers `run-now`. */
  requested?: boolean;
  /** It uses up the slot at `dueAt`. A run can be both this and requested. */
  scheduled?: boolean;
  missedSlots?: number;
  /** The hash of the `--on-change` output that this run acts on. */
  baseline?: string;
  note?: string;
  /** For a queue item: the worker process that follows the run, and the lease that it runs under. */
  supervisor?: string;
  leaseId?: string;
  /** The error that `workflow fail` gave for the item while this run was going. */
  reported?: string;
}

export interface Timeout {
  ms: number;
  /** When it began, on the machine's monotonic clock. A run from format 2 has only `at`, on the wall clock. */
  from?: number;
  at: number;
}

/** One process of a run. */
export interface Step {
  name: string;
  argv: string[];
  /** The directory in which it runs. */
  where: string;
  /** The earlier steps that must have exited 0. */
  runIf: string[];
  /** The user's command that it runs. */
  command?: string;
}

/** Codex and the steps around it, under a wrapper that outlives its runner. */
export interface ExecRun extends RunStart {
  kind: "exec";
  wrapper: string;
  directory: string;
  writes: boolean;
  /** Set when it is read-only although the user did not ask for that. */
  whyReadOnly?: string;
  steps: Step[];
  timeout?: Timeout;
  resumes?: string;
  codexHome?: string;
  /** Where this run's turn begins in the session file of the thread that it resumes. */
  sessionOffset?: number;
  /** As Codex described it beforehand. */
  sandbox?: Access;
  /** Its prompt held something to judge, so it can be quiet without calling a tool. */
  hadInput?: boolean;
}

export type DeliveryMode = "queue" | "start" | "steer";

/** A message on its way into a live thread. */
export interface Delivery extends RunStart {
  kind: "delivery";
  messageId: string;
  mode: DeliveryMode;
  /** The newest turn that had ended before sending. The message can only be in a later one. */
  afterTurnId?: string;
  acknowledged?: boolean;
  /** Set once the message has been seen in the thread's history. */
  turnId?: string;
}

/** A run that is settled in the transaction that claims it: a skipped slot, or a failure before anything started. */
export interface UnstartedRun extends RunStart {
  kind: "unstarted";
}

export type Run = ExecRun | Delivery | UnstartedRun;

/** The last line of a reply. */
export type Directive =
  | { kind: "done" }
  | { kind: "quiet" }
  | { kind: "next"; delayMs: number }
  | { kind: "blocked"; reason: string };

/** How a run ended, as its action saw it. */
export interface Outcome {
  cause: keyof typeof STATUS_OF;
  reason: string | null;
  finishedAt: number;
  exitCode?: number;
  threadId?: string;
  /** As Codex reports it: cumulative for the thread. */
  threadUsage?: Tokens;
  /** This run's own, from the session file. */
  tokens?: Tokens;
  tokensPartial?: boolean;
  limit?: { resetsAt?: number; models?: string[] };
  meter?: Meter;
  sandbox?: Access;
  calledTool?: boolean;
  madeNoProgress?: boolean;
  /** It is blocked on the job's own word, so a reply can answer it. */
  byTheJob?: boolean;
  outcome?: RunRecord["outcome"];
  /** The end of the reply, and its start. */
  reply?: string;
  summary?: string;
  check?: CheckResult;
  change?: Change | null;
  pending?: PendingChange | null;
  notes?: string[];
  /** A failed check's output, for the next prompt. */
  feedback?: string;
  directive?: Directive;
}

/** An outcome that has yet to be given its time. */
export type Result = Omit<Outcome, "finishedAt">;

/** A line of the run history. Paths are relative to the state root. */
export interface RunRecord {
  id: string;
  taskId: string;
  status: RunStatus;
  reason: string | null;
  dueAt: string;
  startedAt: string;
  finishedAt: string;
  exitCode: number | null;
  tokens: Tokens | null;
  threadId: string | null;
  jsonlPath: string | null;
  lastMessagePath: string | null;
  missedSlots?: number;
  note?: string;
  deliveryMode?: DeliveryMode;
  attempt?: number;
  /** Set when it succeeded. */
  outcome?: "changed" | "reported" | "quiet";
  sandbox?: Access;
  retryAt?: string;
  /** Null when it was measured and nothing had changed. */
  change?: Change | null;
  check?: CheckResult;
  /** Codex's session file could not be read, so `tokens` may be short. */
  tokensPartial?: boolean;
}

export function withAbsolutePaths(root: string, record: RunRecord): RunRecord {
  const absolute = (path: string | null) => path && `${root}/${path}`;
  return { ...record, jsonlPath: absolute(record.jsonlPath), lastMessagePath: absolute(record.lastMessagePath) };
}

/** The path, relative to the state root, that a run's evidence files share before their suffix. */
export function evidenceStem(taskId: string, runId: string): string {
  return `runs/${taskId}/${runId}`;
}

export const EVIDENCE = {
  events: ".jsonl",
  lastMessage: ".last.txt",
  stderr: ".stderr.txt",
  exit: ".exit",
  prompt: ".prompt",
  plan: ".plan",
  facts: ".facts",
  nextFacts: ".facts-next",
  gate: ".gate.txt",
  notifyError: ".notify.txt",
} as const;

/** The suffix of the file that holds a step's output. Codex's own goes to `events` and `stderr`. */
export function outputSuffix(stepName: string): string {
  return `.${stepName}.txt`;
}

/** In a task's directory under `runs`: what its gates said at their last check. */
export const LAST_GATE_FILE = "gate.txt";
