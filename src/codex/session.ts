// What Codex's session file says about one turn. It is not a documented interface, so any of it may be missing.
import { dig, entriesAt, isString } from "../base/shape.ts";
import type { Meter } from "../task/hold.ts";
import type { Access, Tokens } from "../task/run.ts";
import { linesWith, readTokens } from "./events.ts";
import { meterFromSession } from "./meter.ts";
import { sessionPath, subagentFiles } from "./session-files.ts";

/** What the system tells a command that writes where Codex's sandbox on Linux lets it only read. */
const DENIED_WRITE = "Read-only file system";
/** These tools only speak to the user, so a call of one has neither looked at anything nor changed it. */
const MESSAGE_TOOLS: unknown[] = ["send_message_to_user_async", "request_user_input_async"];

export interface SessionTurn {
  /** The turn's own and its subagents'. Undefined when the file does not say. */
  tokens?: Tokens;
  sandbox?: Access;
  model?: string;
  calledTool: boolean;
  wasDeniedWrite?: boolean;
  meter?: Meter;
  /** What the model asked through Codex's own tool for questions. */
  questions?: string[];
  /** Codex's code for the turn's failure. */
  errorInfo?: unknown;
}

/** The turn with that id, or else the first that starts after the byte `offset`. Undefined when it cannot be read. */
export async function readSessionTurn(home: string, threadId: string, which: { turnId?: string; offset?: number }) {
  const path = sessionPath(home, threadId);
  if (path === undefined) return undefined;
  const turn: SessionTurn = { calledTool: false };
  let { turnId } = which;
  let [isInTurn, wasFound, hadUsage] = [false, false, false];
  const count = (payload: unknown, ownThreadId: string) => {
    // A subagent's file may begin with a copy of its parent's.
    if (dig(payload, "root_turn_id") !== turnId || dig(payload, "thread_id") !== ownThreadId) return;
    const [more, sum] = [readTokens(dig(payload, "usage")), turn.tokens ?? readTokens({})];
    turn.tokens = {
      input: sum.input + more.input,
      cachedInput: sum.cachedInput + more.cachedInput,
      output: sum.output + more.output,
    };
  };
  try {
    const markers = [
      '"task_started"',
      '"turn_context"',
      '"token_usage_record"',
      '"token_count"',
      '_call"',
      '"questions":[',
      '"codex_error_info"',
      DENIED_WRITE,
    ];
    for await (const line of linesWith(path, markers, which.offset)) {
      const payload = dig(line, "payload");
      const type = dig(payload, "type") ?? dig(line, "type");
      if (type === "task_started") {
        const started = dig(payload, "turn_id");
        isInTurn = isString(started) && started === (turnId ??= started);
        wasFound ||= isInTurn;
      }
      if (!isInTurn) continue;
      if (type === "turn_context") Object.assign(turn, readContext(payload));
      else if (type === "token_usage_record") count(payload, threadId);
      else if (isString(type) && type.endsWith("_call"))
        turn.calledTool ||= !MESSAGE_TOOLS.includes(dig(payload, "name"));
      else if (type === "task_complete") turn.errorInfo = dig(payload, "error", "codex_error_info");
      else if (type === "item_completed" && dig(payload, "item", "questions"))
        (turn.questions ??= []).push(textOf(dig(payload, "item")));
      else if (isString(type) && type.endsWith("_call_output"))
        turn.wasDeniedWrite ||= JSON.stringify(payload).includes(DENIED_WRITE);
      else if (type === "token_count") {
        hadUsage ||= Boolean(dig(payload, "info")) && which.turnId === undefined && !which.offset;
        turn.meter =
          meterFromSession(dig(payload, "rate_limits"), Date.parse(String(dig(line, "timestamp")))) ?? turn.meter;
      }
    }
    if (!wasFound) return undefined;
    for (const file of turn.calledTool ? subagentFiles(home, threadId) : [])
      for await (const line of linesWith(file.path, ['"token_usage_record"']))
        count(dig(line, "payload"), file.threadId);
  } catch {
    return undefined;
  }
  // A turn that got no answer has no record of usage. One that got an answer and has none is in another format.
  return { ...turn, isComplete: turn.tokens !== undefined || !(hadUsage || turn.calledTool) };
}

function textOf(message: unknown): string {
  return entriesAt(message, "content")
    .map(([, part]) => dig(part, "text"))
    .filter(isString)
    .join("\n");
}

function readContext(context: unknown): Pick<SessionTurn, "sandbox" | "model"> {
  const [type, model] = [dig(context, "sandbox_policy", "type"), dig(context, "model")];
  const network =
    dig(context, "permission_profile", "network") === "enabled" ||
    dig(context, "sandbox_policy", "network_access") === true;
  const canEdit = type !== "read-only" && dig(context, "approval_policy") !== "untrusted";
  return {
    sandbox: isString(type) ? { canEdit, network: network || type === "danger-full-access" } : undefined,
    model: isString(model) ? model : undefined,
  };
}
