// What a stored task must look like. State is outside input: ids become paths and strings become arguments.
import {
  type Fields,
  isBoolean,
  isInstant,
  isNumber,
  isPeriod,
  isString,
  listOf,
  nullable,
  oneOf,
  optional,
  shape,
  tagged,
} from "../base/shape.ts";
import { isChange, isPendingChange, isWorktree } from "./change.ts";
import type {
  ApprovalCondition,
  CommandCondition,
  Condition,
  GoalCondition,
  Milestone,
  StopCondition,
} from "./condition.ts";
import { OPTION_ROWS, type Options } from "./options.ts";
import {
  type Access,
  type Delivery,
  type ExecRun,
  type Run,
  RUN_STATUSES,
  type Step,
  type Timeout,
  type Tokens,
  type UnstartedRun,
} from "./run.ts";
import {
  type Answer,
  ENDED_PHASES,
  type KeptThread,
  type LastRun,
  type Lease,
  type Memory,
  type NotifyOn,
  type OpenGate,
  type Retry,
  type Spec,
  type Status,
  type Task,
  TASK_ID,
  type Trigger,
  type Waiting,
} from "./task.ts";

type TriggerOf<Kind> = Extract<Trigger, { kind: Kind }>;

const isId = (value: unknown): value is string => isString(value) && TASK_ID.test(value);
const text = optional(isString);
const number = optional(isNumber);
const flag = optional(isBoolean);
const instant = optional(isInstant);
const written = { text: isString, zone: isString };

const conditions = {
  approval: shape<ApprovalCondition>({ kind: oneOf("approval"), threadId: isString }),
  cmd: shape<CommandCondition>({ kind: oneOf("cmd"), argv: listOf(isString), timeoutMs: isPeriod }),
  stop: shape<StopCondition>({
    kind: oneOf("stop"),
    threadId: isString,
    repeat: flag,
    exact: flag,
    turnId: text,
    turnEnded: flag,
  }),
  goal: shape<GoalCondition>({
    kind: oneOf("goal"),
    threadId: isString,
    statuses: optional(listOf(isString)),
    tokensUsedGte: number,
    tokensLeftLte: number,
    timeUsedGteMs: number,
    milestone: optional(shape<Milestone>({ counter: oneOf("tokens", "time"), step: isPeriod })),
    goalCreatedAt: number,
    cleared: flag,
    milestonesPassed: number,
  }),
};

const isTrigger = tagged<Trigger, "kind">("kind", {
  interval: shape<TriggerOf<"interval">>({ kind: oneOf("interval"), everyMs: isPeriod }),
  once: shape<TriggerOf<"once">>({ kind: oneOf("once"), at: isInstant, ...written }),
  grid: shape<TriggerOf<"grid">>({
    kind: oneOf("grid"),
    everyMs: isPeriod,
    anchor: isInstant,
    wallAnchor: instant,
    ...written,
  }),
  calendar: shape<TriggerOf<"calendar">>({ kind: oneOf("calendar"), cron: isString, ...written }),
  queue: shape<TriggerOf<"queue">>({ kind: oneOf("queue") }),
  after: shape<TriggerOf<"after">>({ kind: oneOf("after") }),
  ...conditions,
});

export const optionChecks = Object.fromEntries(
  OPTION_ROWS.map(([name, { stored }]) => [name, optional(stored)]),
) as Fields<Options>;

const isSpec = shape<Spec>({
  ...optionChecks,
  prompt: isString,
  cwd: isString,
  trigger: isTrigger,
  wake: flag,
  shell: optional(isId),
  file: optional(shape<NonNullable<Spec["file"]>>({ path: isString, hash: isString })),
  notifyOn: optional(shape<NotifyOn>({ start: flag, success: flag, failure: flag })),
});

const runStart = {
  id: isId,
  dueAt: isInstant,
  startedAt: isInstant,
  requested: flag,
  scheduled: flag,
  missedSlots: number,
  baseline: text,
  note: text,
  supervisor: text,
  leaseId: text,
  reported: text,
};

const isRun = tagged<Run, "kind">("kind", {
  unstarted: shape<UnstartedRun>({ ...runStart, kind: oneOf("unstarted") }),
  exec: shape<ExecRun>({
    ...runStart,
    kind: oneOf("exec"),
    wrapper: isString,
    directory: isString,
    writes: isBoolean,
    whyReadOnly: text,
    timeout: optional(shape<Timeout>({ ms: isPeriod, at: isInstant, from: number })),
    resumes: text,
    codexHome: text,
    sessionOffset: number,
    sandbox: optional(shape<Access>({ canEdit: isBoolean, network: isBoolean })),
    hadInput: flag,
    steps: listOf(
      shape<Step>({ name: isId, argv: listOf(isString), where: isString, runIf: listOf(isId), command: text }),
    ),
  }),
  delivery: shape<Delivery>({
    ...runStart,
    kind: oneOf("delivery"),
    messageId: isString,
    mode: oneOf("queue", "start", "steer"),
    afterTurnId: text,
    acknowledged: flag,
    turnId: text,
  }),
});

const isTokens = shape<Tokens>({ input: isNumber, cachedInput: isNumber, output: isNumber });

const isEnding = shape<NonNullable<Answer["ending"]>>({ phase: oneOf(...ENDED_PHASES), reason: isString });

const isStatus = shape<Status>({
  phase: oneOf("active", "paused", "blocked", ...ENDED_PHASES),
  reason: text,
  stoppedShort: flag,
  dueAt: nullable(isInstant),
  createdAt: isInstant,
  updatedAt: isInstant,
  run: optional(isRun),
  lease: optional(shape<Lease>({ id: isString, workerId: isString, renewedAt: isInstant, expiresAt: isInstant })),
  requestedAt: instant,
  requestHeld: flag,
  retry: optional(shape<Retry>({ at: isInstant, tries: isNumber })),
  watch: optional(tagged<Condition, "kind">("kind", conditions)),
  last: optional(
    shape<LastRun>({ status: oneOf(...RUN_STATUSES), at: isInstant, reason: text, gateBroke: flag, asked: flag }),
  ),
  runCount: number,
  tokensUsed: number,
  failuresInARow: number,
  blockedInARow: number,
  idleInARow: number,
  checkStatus: number,
  continues: flag,
  cutOffChange: optional(isChange),
  gate: optional(shape<OpenGate>({ output: listOf(isString), baseline: text })),
  answer: optional(shape<Answer>({ text: isString, question: text, ending: optional(isEnding) })),
  inputs: optional(listOf(isString)),
  waiting: optional(shape<Waiting>({ since: isInstant, directory: isString, runner: isString })),
  gateSkips: number,
  attempts: number,
  lastError: text,
  baseline: text,
  askedBaseline: text,
  feedback: text,
  thread: optional(shape<KeptThread>({ id: isString, usage: isTokens })),
  lostThreadId: text,
  checkout: optional(isWorktree),
  pending: optional(isPendingChange),
  discarded: text,
  reviewer: text,
  memory: optional(
    listOf(shape<Memory>({ at: isInstant, kind: oneOf("result", "answer", "discarded"), text: isString })),
  ),
});

export const isTask = shape<Task>({ id: isId, spec: isSpec, status: isStatus });
