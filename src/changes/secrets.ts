// A known secret never leaves: a change that holds one is flagged, kept from `--then`, and refused by `accept`.
import { knownSecrets } from "../sandbox/secrets.ts";
import { Store } from "../store/store.ts";
import type { PendingChange } from "../task/change.ts";
import type { Task } from "../task/task.ts";
import { isAboutSecret, type Warning } from "../task/warnings.ts";
import { addedSecrets } from "./git/added-secrets.ts";
import type { Branch } from "./git/branch.ts";

/** The warning that the branch's change earns by the secrets that this process knows. */
export async function secretWarning(task: Task, branch: Branch): Promise<Warning | undefined> {
  const secrets = knownSecrets(task, new Store(branch.place.root));
  const span = secrets.length > 0 ? await branch.span() : undefined;
  const names = span ? await addedSecrets(branch.git, span, secrets) : [];
  return names.length > 0 ? { code: "adds-secret", names } : undefined;
}

/** A run may have known a variable that this process lacks, and a commit that no run made has not been searched. */
export async function heldSecret(
  task: Task,
  branch: Branch,
  pending?: PendingChange | null,
): Promise<Warning | undefined> {
  return pending?.warnings?.find(isAboutSecret) ?? secretWarning(task, branch);
}
