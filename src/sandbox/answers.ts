// Codex's answers are kept while its config is unchanged, so that only a directory's first run waits for them.
import type { Overrides } from "../codex/overrides.ts";
import { type Codex, PATIENCE_MS } from "../codex/private-server.ts";
import { HOUR, MINUTE } from "../schedule/duration.ts";
import { noteWritableRoots } from "../store/environments.ts";
import { elapsed } from "../system/time.ts";
import { configVersion } from "./config-files.ts";
import { askPolicy, type Policy, sandboxProblem } from "./policy.ts";
import type { CodexSetting } from "./setting.ts";

const policies = new Map<string, { version: string; policy: Promise<Policy | undefined> }>();
const lateIn = new Set<string>();
const sandboxStarts = new Map<string, Promise<string | undefined>>();

export async function policyOf(
  codex: Codex,
  directory: string,
  { store, signal }: CodexSetting,
  overrides: Overrides = {},
): Promise<Policy | undefined> {
  const key = JSON.stringify([codex.binary, codex.env.CODEX_HOME, directory, overrides]);
  const version = configVersion(codex, directory);
  if (policies.get(key)?.version !== version) {
    const asked = { version, policy: askPolicy(codex, directory, overrides, signal) };
    policies.set(key, asked);
    const askedAt = elapsed();
    // Managed settings can change with no file changing, and a missing answer may be a transient fault.
    const keep = (ms: number) => setTimeout(() => policies.get(key) === asked && policies.delete(key), ms).unref();
    asked.policy.then(
      (policy) => {
        if (!policy && elapsed() - askedAt > PATIENCE_MS / 2) lateIn.add(directory);
        else lateIn.delete(directory);
        keep(policy ? HOUR : signal?.aborted ? 0 : MINUTE);
      },
      () => keep(0),
    );
  }
  const policy = await policies.get(key)!.policy;
  if (policy && store.read().tasks.length > 0) noteWritableRoots(store.root, policy.writableRoots);
  return policy;
}

/** Whether Codex's last answer for the directory is missing only because it took too long, as on a busy machine. */
export function wasLate(directory: string): boolean {
  return lateIn.has(directory);
}

export async function problemStarting(codex: Codex): Promise<string | undefined> {
  if (!sandboxStarts.has(codex.binary)) sandboxStarts.set(codex.binary, sandboxProblem(codex));
  const problem = await sandboxStarts.get(codex.binary);
  if (problem !== undefined) sandboxStarts.delete(codex.binary);
  return problem;
}
