// All that a run has left on the disk, read into plain data. Any runner reads the same from it.
import { statSync, writeFileSync } from "node:fs";
import { formatBytes } from "../base/text.ts";
import { summariseTurn, type TurnSummary } from "../codex/events.ts";
import { readSessionTurn, type SessionTurn } from "../codex/session.ts";
import { readEdge, readTextIfPresent } from "../system/files.ts";
import { takeDirective } from "../task/prompt.ts";
import { type Directive, outputSuffix, type Result, RUN_FILES } from "../task/run.ts";
import type { Task } from "../task/task.ts";
import { type Facts, readFacts, recordFacts } from "./facts.ts";
import { joinMessages } from "./reply.ts";
import type { StepRun } from "./run-plan.ts";
import { wrapperProgress } from "./wrapper.ts";

export const EXCERPT_BYTES = 8192;
/** Up to 100 replies wait in the state for each follower. */
const REPLY_BYTES = 32 * 1024;

export interface StepLog {
  exitCode: number;
  /** The end of what the step printed. */
  output: string;
}

export interface RunLogs {
  /** The steps that have ended, in order. */
  steps: Map<string, StepLog>;
  facts: Facts;
  turn: TurnLog;
}

/** What Codex's events, its session file and its reply say about its turn. */
export interface TurnLog
  extends
    TurnSummary,
    Pick<SessionTurn, "model" | "questions" | "errorInfo">,
    Pick<Result, "sandbox" | "tokens" | "tokensPartial" | "meter"> {
  stderr: string;
  /** The reply as a follower gets it, and its start. */
  reply: string;
  summary: string;
  /** Of a reply that joins several messages, the one that describes the work. A turn that was cut off has none. */
  closing?: string;
  /** The messages that Codex sent to the user while its turn was still going, or after it had asked a question. */
  sent?: string[];
  directive?: Directive;
  /** The sandbox denied a shell command a write. */
  wasDeniedWrite?: boolean;
  /** When Codex printed its last line, which dates a time of day in that line. */
  endedAt: number;
}

export const NO_TURN: TurnLog = { calledTool: false, stderr: "", reply: "", summary: "", endedAt: 0 };

export function readSteps(stem: string): Map<string, StepLog> {
  const { exits } = wrapperProgress(stem);
  return new Map([...exits].map(([name, exitCode]) => [name, { exitCode, output: endOf(stem, outputSuffix(name)) }]));
}

export async function readLogs(task: Task, run: StepRun, stem: string): Promise<RunLogs> {
  const steps = readSteps(stem);
  const turn = await readTurn(task, run, stem, steps.get("codex")?.exitCode);
  return { steps, facts: readFacts(stem), turn };
}

export async function readTurn(task: Task, run: StepRun, stem: string, exitCode: number | undefined): Promise<TurnLog> {
  const events = await summariseTurn(stem + RUN_FILES.events);
  const { threadId, usage, finalMessages } = events;
  const session =
    threadId && run.codexHome
      ? await readSessionTurn(run.codexHome, threadId, { offset: run.sessionOffset })
      : undefined;
  const joined = finalMessages && joinMessages(finalMessages, task.spec);
  // The events are its source, so after a crash here the next reading writes it again.
  if (joined) writeFileSync(stem + RUN_FILES.lastMessage, joined.text);
  const directive = exitCode !== 0 ? undefined : joined ? joined.directive : withdrawDirective(task, stem);
  // A turn goes on after a question, so its closing message may hold a finding too.
  const sentMessages = exitCode === 0 && !session?.questions ? finalMessages?.slice(0, -1) : finalMessages;
  return {
    ...events,
    // A command that the sandbox denies at once shows only in the session file.
    calledTool: events.calledTool || session?.calledTool === true,
    wasDeniedWrite: session?.wasDeniedWrite,
    sandbox: run.sandbox ?? session?.sandbox,
    model: session?.model,
    questions: session?.questions,
    errorInfo: session?.errorInfo,
    tokens: session?.tokens,
    tokensPartial: threadId !== undefined && !(session?.isComplete && (session.tokens || !usage)),
    meter: session?.meter,
    stderr: endOf(stem, RUN_FILES.stderr),
    reply: readReply(stem + RUN_FILES.lastMessage),
    summary: readEdge(stem + RUN_FILES.lastMessage, "start", 1000),
    closing: joined && (exitCode === 0 ? joined.closing : ""),
    sent: sentMessages && joinMessages(sentMessages, task.spec).news,
    directive,
    endedAt: statSync(stem + RUN_FILES.events, { throwIfNoEntry: false })?.mtimeMs ?? Date.now(),
  };
}

function readReply(path: string): string {
  const surplus = (statSync(path, { throwIfNoEntry: false })?.size ?? 0) - REPLY_BYTES;
  if (surplus <= 0) return readEdge(path, "start", REPLY_BYTES);
  const start = readEdge(path, "start", REPLY_BYTES / 2).replace(/\uFFFD$/, "");
  const end = readEdge(path, "end", REPLY_BYTES / 2).replace(/^\uFFFD+/, "");
  return `${start}\n[… ${formatBytes(surplus)} left out. The whole reply is in ${path}]\n${end}`;
}

export function endOf(stem: string, suffix: string): string {
  return readEdge(stem + suffix, "end", EXCERPT_BYTES);
}

/** The line is for us, and not for those who read the reply. It is noted first, so a crash here cannot lose it. */
function withdrawDirective(task: Task, stem: string): Directive | undefined {
  const path = stem + RUN_FILES.lastMessage;
  const noted = readFacts(stem).directive;
  const { directive } = takeDirective(endOf(stem, RUN_FILES.lastMessage), task.spec);
  if (!directive || (noted && JSON.stringify(noted) !== JSON.stringify(directive))) return noted;
  recordFacts(stem, { directive });
  writeFileSync(path, takeDirective(readTextIfPresent(path) ?? "", task.spec).reply);
  return directive;
}
