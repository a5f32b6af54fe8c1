import {
  type Checked,
  isBoolean,
  isInstant,
  isNumber,
  isPeriod,
  isString,
  listOf,
  maybeFlag,
  maybeNumber,
  maybeText,
  oneOf,
  optional,
  shape,
  tagged,
} from "../base/shape.ts";
import type { Change, CheckResult, PendingChange } from "./change.ts";
import type { Edits } from "./edits.ts";
import type { Meter } from "./hold.ts";
import { isId } from "./id.ts";
import type { Measured } from "./metric/metric.ts";
import type { Reason } from "./reasons/reason.ts";

export const isTokens = shape({ input: isNumber, cachedInput: isNumber, output: isNumber });
export type Tokens = Checked<typeof isTokens>;

const isAccess = shape({ canEdit: isBoolean, network: isBoolean });
/** What the sandbox lets Codex do. */
export type Access = Checked<typeof isAccess>;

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
  /** The work did no harm, and is dropped because the metric is no better for it. */
  "no-gain": "succeeded",
  failed: "failed",
  /** The `--until` check still fails, and the loop goes on. */
  "still-red": "failed",
  /** A fault that is not the task's own and is likely to pass. */
  transient: "failed",
  /** Codex says, or the run shows, that the task needs a person. */
  blocked: "blocked",
  /** The model was not called, because it could not have done the work. */
  "cannot-run": "blocked",
  login: "limited",
  "gate-broke": "failed",
  /** Codex did its part, so it is not run again for that. */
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

export type Cause = keyof typeof STATUS_OF;
export const isCause = (value: unknown): value is Cause => isString(value) && Object.hasOwn(STATUS_OF, value);

/** What every claimed run carries, whatever its action. */
const RUN_START = {
  id: isId,
  dueAt: isInstant,
  startedAt: isInstant,
  /** The run answers `run-now` or `reply`. */
  requested: maybeFlag,
  /** The run uses up the slot at `dueAt`. It can be both this and requested. */
  scheduled: maybeFlag,
  missedSlots: maybeNumber,
  /** The run is for the first of its parent's replies. */
  hasParentReply: maybeFlag,
  /** How many of the user's notes its prompt holds. More may come while it goes. */
  notesRead: maybeNumber,
  /** The hash of the `--on-change` output that this run acts on. */
  baseline: maybeText,
  note: maybeText,
  /** For a queue item: the worker process that follows the run, and the lease that it runs under. */
  supervisor: maybeText,
  leaseId: maybeText,
  /** The error that `workflow fail` gave for the item while this run was going. */
  reported: maybeText,
};

/** `name` is the step's entry in `run/steps.ts`, and `command` the user's command that it runs. */
const isStep = shape({ name: isId, command: maybeText });

const RUN_SHAPES = {
  /** Codex and the steps around it, under a wrapper that outlives its runner. */
  exec: shape({
    ...RUN_START,
    kind: oneOf("exec"),
    wrapper: isString,
    directory: isString,
    writes: isBoolean,
    steps: listOf(isStep),
    /** `from` is the start on the machine's monotonic clock. A run from format 2 has only `at`, on the wall clock. */
    timeout: optional(shape({ ms: isPeriod, at: isInstant, from: maybeNumber })),
    resumes: maybeText,
    codexHome: maybeText,
    /** Where this run's turn begins in the session file of the thread that it resumes. */
    sessionOffset: maybeNumber,
    /** The sandbox as Codex described it beforehand. */
    sandbox: optional(isAccess),
    /** The prompt held something to judge, so Codex can know the answer without calling a tool. */
    hadInput: maybeFlag,
  }),
  /** A message on its way into a live thread. */
  delivery: shape({
    ...RUN_START,
    kind: oneOf("delivery"),
    messageId: isString,
    mode: oneOf("queue", "start", "steer", "goal"),
    /** The newest turn that had ended before sending. The message can only be in a later one. */
    afterTurnId: maybeText,
    acknowledged: maybeFlag,
    /** Set once the message has been seen in the thread's history. */
    turnId: maybeText,
  }),
  /** A run that is settled in the transaction that claims it: a skipped slot, or a failure before anything started. */
  unstarted: shape({ ...RUN_START, kind: oneOf("unstarted") }),
};

export const isRun = tagged("kind", RUN_SHAPES);

export type Run = Checked<typeof isRun>;
export type RunStart = Omit<Checked<typeof RUN_SHAPES.unstarted>, "kind">;
export type ExecRun = Checked<typeof RUN_SHAPES.exec>;
export type Delivery = Checked<typeof RUN_SHAPES.delivery>;
export type DeliveryMode = Delivery["mode"];
export type Step = Checked<typeof isStep>;

/** Where the task's branch stood before and after a run, so that the run's own commits can be told apart. */
export interface Tips {
  before: string;
  after: string;
}

/** Work that was taken out of the worktree, and is kept under `ref`. */
export interface Dropped {
  ref: string;
  /** The run was another try, and added nothing to the one before it. */
  isAsBefore: boolean;
}

/** The last line of a reply. */
export type Directive =
  | { kind: "done" }
  | { kind: "quiet" }
  | { kind: "next"; delayMs: number }
  | { kind: "blocked"; reason: string };

/** How a run ended, as its action saw it. */
export interface Outcome {
  cause: Cause;
  reason?: Reason;
  finishedAt: number;
  exitCode?: number;
  threadId?: string;
  /** The tokens as Codex reports them, which is for the whole thread. */
  threadUsage?: Tokens;
  /** This run's own tokens, from the session file. */
  tokens?: Tokens;
  tokensPartial?: boolean;
  limit?: { resetsAt?: number; models?: string[] };
  meter?: Meter;
  sandbox?: Access;
  calledTool?: boolean;
  madeNoProgress?: boolean;
  outcome?: RunRecord["outcome"];
  /** The end of the reply, and its start. */
  reply?: string;
  summary?: string;
  /** What Codex sent to the user in mid-turn. It is a finding however the run ends. */
  sentFinding?: string;
  /** Codex asked through its own tool for questions, so no later run can succeed in place of an answer. */
  awaitsAnswer?: boolean;
  check?: CheckResult;
  change?: Change | null;
  pending?: PendingChange | null;
  notes?: string[];
  /** A failed check's output, for the next prompt. */
  feedback?: string;
  directive?: Directive;
  dropped?: Dropped;
  /** In place: the tests, settings and scripts of the checks that the work has edited. */
  editedChecks?: string[];
  /** The names of the protected files whose edits were undone. */
  undone?: string;
  measured?: Measured;
  tips?: Tips;
  edits?: Edits;
  stack?: string;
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
  /** Records of earlier releases have none. */
  promptPath?: string | null;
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
  /** Set only under `--repeat`. It is null while another try or an answer may yet decide. */
  kept?: boolean | null;
  /** The metric on the kept files and on this run's, and how many measurements that took. */
  metric?: { before: number; after: number; samples: number };
  /** The ref that keeps work which was taken out of the worktree. */
  droppedRef?: string;
  tips?: Tips;
  edits?: Edits;
  /** The stack trace of an error that codex-loop did not expect. */
  stack?: string;
}

export function withAbsolutePaths(root: string, record: RunRecord): RunRecord {
  const absolute = (path: string | null) => path && `${root}/${path}`;
  const { jsonlPath, lastMessagePath, promptPath = null } = record;
  return {
    ...record,
    jsonlPath: absolute(jsonlPath),
    lastMessagePath: absolute(lastMessagePath),
    promptPath: absolute(promptPath),
    edits: record.edits && { ...record.edits, patchPath: absolute(record.edits.patchPath) },
  };
}

/** The path, relative to the state root, that a run's files share before their suffix. */
export function runStem(taskId: string, runId: string): string {
  return `runs/${taskId}/${runId}`;
}

export const RUN_FILES = {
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
