// Takes secrets out of what a gate or a run has said, before the state holds it.
import { redact, withoutSecrets } from "../base/redact.ts";
import { oneLine, truncate } from "../base/text.ts";
import { secretValues } from "../sandbox/secrets.ts";
import { mapTexts } from "../task/reasons/reason.ts";
import type { Result } from "../task/run.ts";
import type { Task } from "../task/task.ts";
import type { Context } from "./context.ts";

/** The limit for a question or a finding that Codex has written for the user. */
const LONGEST_MESSAGE = 2000;
const LONGEST_DETAIL = 500;

/** Masks the secrets that we know. A gate's output is otherwise the model's to read as it is. */
export function masker({ config, store }: Context, task: Task): (text: string) => string {
  const secrets = [...config().secrets(), ...secretValues(task, store)];
  return (text) => withoutSecrets(text, secrets);
}

/** The result as it may be stored. */
export function masked<T extends Result>(context: Context, task: Task, result: T): T {
  const mask = masker(context, task);
  const clean = (text: string) => redact(mask(text));
  const { reason, feedback, reply, summary, sentFinding, stack } = result;
  const limit = reason?.code === "question" ? LONGEST_MESSAGE : LONGEST_DETAIL;
  return {
    ...result,
    reason: reason && mapTexts(reason, (text) => oneLine(clean(text.slice(0, 4000)), limit)),
    stack: stack && truncate(clean(stack), 4000),
    feedback: feedback && clean(feedback),
    reply: reply && clean(reply),
    summary: summary ? oneLine(clean(summary)) : undefined,
    sentFinding: sentFinding && truncate(clean(sentFinding), LONGEST_MESSAGE),
  };
}
