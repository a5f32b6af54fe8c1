import { isBefore } from "../base/versions.ts";
import { SECOND } from "../schedule/duration.ts";
import { type HostResult, runOnHost } from "../system/host-command.ts";
import type { Codex } from "./private-server.ts";

/**
 * Earlier releases do not record a failed turn's tokens as we read them, so budgets would fall short, and before 0.139.0 no
 * check can run. test/codex/release.test.ts says how to try a release.
 */
export const OLDEST_CODEX = "0.153.0";

export function askVersion({ binary, env }: Codex): Promise<HostResult> {
  return runOnHost({ argv: [binary, "--version"], cwd: "/", env, timeoutMs: 15 * SECOND });
}

/** Why a Codex that gave this answer is too old, if it is. One that gives no release's version passes. */
export function whyCodexIsTooOld(binary: string, answer: string): string | undefined {
  const version = /^codex(?:-cli)? (\d+\.\d+\.\d+)/m.exec(answer)?.[1];
  // A build from source calls itself 0.0.0.
  if (version === undefined || version === "0.0.0" || !isBefore(version, OLDEST_CODEX)) return undefined;
  return `${binary} is Codex ${version}, and codex-loop needs ${OLDEST_CODEX} or later`;
}
