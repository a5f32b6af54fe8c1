// A known secret never leaves: a change that holds one is flagged, kept from `--then`, and refused by `accept`.
import type { Secret } from "../base/secret-values.ts";
import type { PendingChange } from "../task/change.ts";
import { isAboutSecret, type Warning } from "../task/warnings.ts";
import { addedSecrets } from "./git/added-secrets.ts";
import type { Branch } from "./git/branch.ts";
import type { Span } from "./git/commits.ts";

export async function secretWarning(branch: Branch, secrets: readonly Secret[]): Promise<Warning | undefined> {
  const span = secrets.length > 0 ? await branch.span() : undefined;
  return span && warningAbout(await addedSecrets(branch.git, span, secrets));
}

/** A run may have known a variable that this process lacks, and a commit that no run made has not been searched. */
export async function heldSecret(
  branch: Branch,
  secrets: readonly Secret[],
  pending?: PendingChange | null,
): Promise<Warning | undefined> {
  return pending?.warnings?.find(isAboutSecret) ?? secretWarning(branch, secrets);
}

/** The same for the first commits of a change. A secret whose value this process lacks could be in any of them. */
export async function heldSecretInPart(
  branch: Branch,
  secrets: readonly Secret[],
  pending: PendingChange | undefined,
  part: Span,
): Promise<Warning | undefined> {
  const flagged = pending?.warnings?.flatMap((warning) => (warning.code === "adds-secret" ? warning.names : [])) ?? [];
  const unknown = flagged.filter((name) => !secrets.some((secret) => secret.name === name));
  return warningAbout([...unknown, ...(await addedSecrets(branch.git, part, secrets))]);
}

function warningAbout(names: string[]): Warning | undefined {
  return names.length > 0 ? { code: "adds-secret", names } : undefined;
}
