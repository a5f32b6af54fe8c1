// What to try when a project's set-up or check has failed in a new worktree.
import { CANNOT_RUN } from "../system/shell.ts";
import { someOf } from "../task/change.ts";
import type { Reason } from "../task/reasons/reason.ts";

const NO_NETWORK =
  /ENOTFOUND|EAI_AGAIN|ENETUNREACH|could(?:n't| not) resolve|name resolution|network is unreachable|dial tcp/i;
const MOST_IGNORED_NAMED = 3;

interface Failure {
  reason: Reason;
  output: string;
  /** The checkout's files that a worktree lacks: those that Git ignores, and those that are not committed. */
  ignored: readonly string[];
  uncommitted: readonly string[];
}

/** The likeliest fix comes first. Output is read here only to word advice, and decides nothing. */
export function adviceOn({ reason, output, ignored, uncommitted }: Failure): string[] {
  const isSetup = reason.code === "setup-failed";
  if (reason.code === "timed-out")
    return ["If the command waits for input or watches files, name a command that ends by itself."];
  if (!isSetup && reason.code !== "check-red" && reason.code !== "check-cannot-run") return [];
  const named = ignored.filter((path) => output.includes(path));
  const missing = named.length > 0 ? named : ignored.length <= MOST_IGNORED_NAMED ? ignored : [];
  return [
    CANNOT_RUN.includes(reason.exitCode) &&
      (isSetup
        ? "A program that the set-up calls is missing. Install that program, and put it on PATH."
        : "A program that the check calls is missing. Have --setup install that program."),
    reason.code === "check-red" &&
      reason.wasDenied &&
      "The sandbox denied the check a write: a check can write only the worktree and /tmp. Point the tool's cache there, as in --verify 'XDG_CACHE_HOME=/tmp/cache make test'.",
    !isSetup &&
      NO_NETWORK.test(output) &&
      "The sandbox has no network, unless your Codex config allows it. Have --setup fetch what the check needs.",
    missing.length > 0 &&
      `A worktree lacks what Git ignores, such as ${someOf(missing)}. List the files that are needed in .worktreeinclude.`,
    uncommitted.length > 0 &&
      `A worktree lacks what is not committed: ${someOf(uncommitted)}. Commit the files that are needed.`,
  ].filter((advice) => advice !== false);
}
