import { foreignSetting } from "../changes/git/codex-settings.ts";
import { Git } from "../changes/git/git.ts";
import { NotStarted } from "../task/not-started.ts";
import type { StepContext } from "./step.ts";

/** This comes before each start of Codex or of a check in a worktree, since both would obey what they find there. */
export async function requireOwnSettings({ plan: { worktree }, env, signal }: StepContext): Promise<void> {
  const file = worktree && (await foreignSetting(new Git(worktree.repository.top, env, signal), worktree));
  if (file) throw new NotStarted({ cause: "cannot-run", reason: { code: "foreign-codex-setting", file } });
}
