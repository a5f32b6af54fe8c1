// `--then`: the user's own command on the host, after a run that succeeded and was not quiet.
import { valuesOf } from "../base/secret-values.ts";
import { lastLine } from "../base/text.ts";
import { heldSecret } from "../changes/secrets.ts";
import { warningsOn } from "../task/change.ts";
import { RUN_FILES, STATUS_OF } from "../task/run.ts";
import { addNotes } from "./facts.ts";
import { maskLogs } from "./mask-logs.ts";
import type { StepContext, StepKind } from "./step.ts";
import { branchIn, notePush } from "./worktree-steps.ts";

export const THEN: StepKind = {
  wanted: ({ task }) => task.spec.thenRun,
  runsIf: ({ result }) => STATUS_OF[result.cause] === "succeeded" && result.outcome !== "quiet" && !result.dropped,
  perform: runThen,
  judge: ({ exitCode, output }, { result }) =>
    exitCode === 0
      ? result
      : { ...result, cause: "then-failed", reason: { code: "then-failed", exitCode, detail: lastLine(output) } },
  // Codex's part is over by then, and neither it nor the command may be done again.
  judgeStop: (stop, { result }) => ({
    ...result,
    cause: "then-failed",
    reason: { code: "then-cut-off", because: stop.reason },
  }),
};

async function runThen(context: StepContext): Promise<number> {
  const { plan, task, result, env, exec, say } = context;
  const commit = result.pending?.commit;
  // With an empty commit, `git push "$CODEX_LOOP_COMMIT:refs/heads/x"` would delete the branch.
  if (plan.worktree && !commit) {
    say("not run, because there is no commit");
    addNotes(plan.stem, ["--then was not run"]);
    return 0;
  }
  if (plan.worktree && (await heldSecret(branchIn(context), context.secrets, result.pending))) {
    say("not run, because the change holds a secret");
    addNotes(plan.stem, ["--then was not run, because the change holds a secret"]);
    return 0;
  }
  maskLogs(plan.stem, valuesOf(context.secrets));
  const exitCode = await exec(["/bin/sh", "-c", task.spec.thenRun!], task.spec.cwd, {
    ...env,
    ...plan.variables,
    CODEX_LOOP_REPLY_FILE: plan.stem + RUN_FILES.lastMessage,
    CODEX_LOOP_BRANCH: plan.worktree?.branch,
    CODEX_LOOP_COMMIT: commit ?? undefined,
    CODEX_LOOP_WARNINGS: (result.pending ? warningsOn(result.pending) : (result.notes ?? [])).join("\n"),
    CODEX_LOOP_WARNING_CODES: (result.pending?.warnings ?? []).map(({ code }) => code).join(" "),
  });
  if (plan.worktree) await notePush(context);
  return exitCode;
}
