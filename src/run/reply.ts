// One reply from all the final messages of a turn. Codex's own models send findings and questions before they finish.
import type { Options } from "../task/options.ts";
import { takeDirective } from "../task/prompt.ts";
import type { Directive } from "../task/run.ts";

export interface Reply {
  text: string;
  directive?: Directive;
  /** The last message that says anything, which is the one that describes the work. */
  closing: string;
  /** The messages that say something and do not call it quiet, in order. */
  news: string[];
}

/** A `LOOP:` line speaks for its own message, so a quiet ending cannot take back a finding that was sent before it. */
export function joinMessages(messages: readonly string[], options: Options): Reply {
  const parts = messages.map((message) => takeDirective(message, options));
  const texts = parts.map(({ reply }) => reply.trimEnd()).filter((text) => text !== "");
  const news = parts.flatMap(({ reply, directive }) => (directive?.kind !== "quiet" && reply.trim()) || []);
  const blocked = parts.findLast(({ directive }) => directive?.kind === "blocked");
  const directive = (blocked ?? parts.at(-1))?.directive;
  return {
    text: texts.join("\n\n"),
    directive: directive?.kind === "quiet" && news.length > 0 ? undefined : directive,
    closing: texts.at(-1) ?? "",
    news,
  };
}
