// The commits that `accept` makes of a change, and `diff --commits` lists.
import { withWarnings, warningsInMessage, withoutFlaw } from "../../task/commit-message.ts";
import type { Branch } from "./branch.ts";
import type { Span } from "./commits.ts";
import type { Git } from "./git.ts";
import { isCatchUp, type Stage, stagesOn } from "./replay.ts";

/** The subject of a commit that holds only what the user's hooks rewrote. */
export const HOOK_EDITS = "Take in the edits of Git hooks";

/** A stage for each kept run. What the user's hooks rewrote is no run, and joins the one before it. */
export async function stagesToLand(branch: Branch, span: Span, target: string, tree: string): Promise<Stage[]> {
  const stages: Stage[] = [];
  for (const stage of await stagesOn(branch, span, target, tree)) {
    const last = stage.messages.every((message) => message.startsWith(`${HOOK_EDITS}\n`)) ? stages.pop() : undefined;
    stages.push(last ? { ...last, tree: stage.tree, commits: [...last.commits, ...stage.commits] } : stage);
  }
  return stages;
}

export async function messagesOf(git: Git, { base, tip }: Span): Promise<string[]> {
  const format = ["--first-parent", "--reverse", "--no-commit-header", "--format=%B%x00"];
  return (await git.text(["rev-list", ...format, tip, `^${base}`])).split("\0");
}

/** One message for several of a branch's own commits: the first one's, and then the later ones. The user's `own` replaces them. */
export function joinCommitMessages(all: readonly string[], taskId: string, own?: string): string {
  const trailer = `Codex-Loop-Task: ${taskId}`;
  const trailers = withWarnings(trailer, all.flatMap(warningsInMessage));
  if (own !== undefined) return `${own.replaceAll("\r\n", "\n").trim()}\n\n${trailers}`;
  const messages = all
    .map((message) => withWarnings(withoutFlaw(message.trim()), []))
    .filter((message) => !isCatchUp(message))
    .map((message) => message.replace(trailer, "").trim())
    .filter((message) => message !== "" && message !== HOOK_EDITS);
  const told = messages.filter((message) => message !== `Work of ${taskId}`);
  return [...new Set(told.length > 0 ? told : [`Work of ${taskId}`]), trailers].join("\n\n");
}
