import { Refusal } from "../base/errors.ts";
import { cleanEnvironment } from "../codex/environment.ts";
import { whyCodexIsTooOld } from "../codex/version.ts";
import { findCodex, hostEnvironment } from "../runner/writable.ts";
import { liveRunner } from "../store/runner-lock.ts";
import { readReport } from "../store/runner-report.ts";
import { applySpec } from "../task/apply-spec.ts";
import type { Spec } from "../task/task.ts";
import type { Session } from "./session.ts";

/** It looks where the runner will, so never in the new task's own workspace. */
export async function requireRecentCodex({ store, config }: Session, spec: Spec): Promise<void> {
  if (spec.to !== undefined) return;
  const report = readReport(liveRunner(store.root));
  const runner = { ...cleanEnvironment(config.secrets()), ...report?.shell.toolchain };
  const env = hostEnvironment(runner, store, applySpec(undefined, { id: "new", spec }, store.clock()));
  const binary = findCodex(config.codexBinary(report?.codexBinary), env, runner.PATH);
  const tooOld = binary && (await whyCodexIsTooOld(binary, env));
  if (tooOld) throw new Refusal(`${tooOld}, so nothing was added. Upgrade it, as with: npm install -g @openai/codex`);
}
