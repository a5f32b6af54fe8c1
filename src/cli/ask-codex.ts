// Asking Codex, before a task is added, which sandbox the task would get.
import { Refusal } from "../base/errors.ts";
import { askVersion, whyCodexIsTooOld } from "../codex/version.ts";
import { codexFor, type Sandbox, sandboxOf } from "../sandbox/sandbox.ts";
import type { CodexSetting } from "../sandbox/setting.ts";
import { liveRunner } from "../store/runner-lock.ts";
import { readReport } from "../store/runner-report.ts";
import { NotStarted } from "../task/not-started.ts";
import { describeReason } from "../task/reasons/reason.ts";
import type { Task } from "../task/task.ts";
import type { Session } from "./session.ts";
import { warn } from "./terminal.ts";

/** The Codex that the runner at work uses, or else the one that a runner started from here would. */
export function codexSetting({ store, config }: Session): CodexSetting {
  return { store, config, codexBinary: readReport(liveRunner(store.root))?.codexBinary };
}

/** Refuses a task whose sandbox would keep it from its work. Where Codex cannot be asked, it warns and gives nothing. */
export async function requireSandbox(session: Session, task: Task): Promise<Sandbox | undefined> {
  if (task.spec.to !== undefined) return undefined;
  const sandbox = await askRecentCodex(task, codexSetting(session)).catch((error: unknown) => {
    if (!(error instanceof NotStarted)) throw error;
    warn(error.message);
    return undefined;
  });
  if (sandbox?.obstacle) throw new Refusal(`Nothing was added. ${describeReason(sandbox.obstacle)}`);
  return sandbox;
}

async function askRecentCodex(task: Task, setting: CodexSetting): Promise<Sandbox> {
  const { codex } = codexFor(task, setting);
  const [{ stdout }, sandbox] = await Promise.all([askVersion(codex), sandboxOf(task, setting)]);
  const tooOld = whyCodexIsTooOld(codex.binary, stdout);
  if (tooOld) throw new Refusal(`${tooOld}, so nothing was added. Upgrade it, as with: npm install -g @openai/codex`);
  return sandbox;
}
