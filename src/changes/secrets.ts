// A known secret never leaves: a change that holds one is flagged, kept from `--then`, and refused by `accept`.
import type { Secret } from "../base/secret-values.ts";
import type { PendingChange } from "../task/change.ts";
import { isAboutSecret, type Warning } from "../task/warnings.ts";
import { addedSecrets } from "./git/added-secrets.ts";
import type { Branch } from "./git/branch.ts";

export async function secretWarning(branch: Branch, secrets: readonly Secret[]): Promise<Warning | undefined> {
  const span = secrets.length > 0 ? await branch.span() : undefined;
  const names = span ? await addedSecrets(branch.git, span, secrets) : [];
  return names.length > 0 ? { code: "adds-secret", names } : undefined;
}

/** A run may have known a variable that this process lacks, and a commit that no run made has not been searched. */
export async function heldSecret(
  branch: Branch,
  secrets: readonly Secret[],
  pending?: PendingChange | null,
): Promise<Warning | undefined> {
  return pending?.warnings?.find(isAboutSecret) ?? secretWarning(branch, secrets);
}
