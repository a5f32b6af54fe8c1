// Why Codex's sandbox keeps a task from doing its work. Each ends with the fix.
import { shellWord } from "../../base/text.ts";
import type { Access } from "../run.ts";

export const HOW_TO_ALLOW_EDITS =
  "To let it edit, give the task --worktree (a copy that you review) or --in-place (your checkout itself).";

export function describeAccess({ canEdit, network }: Access, lacksConsent = false): string {
  const without = lacksConsent ? " without --worktree or --in-place," : "";
  return `${canEdit ? "can" : "cannot"} edit files${without} and has ${network ? "the" : "no"} network`;
}

/** `directory` is the one that Codex must trust. */
export function howToTrust(directory: string): string {
  return `Codex gives a task here a read-only sandbox. Open codex in ${shellWord(directory)} once and trust the folder, or use --read-only for a task that only reads.`;
}

/** `manual` is the path of the page that shows how. */
export function howToAllowSandbox(manual: string): string {
  return `On Linux it needs user namespaces, which containers and Ubuntu's AppArmor can deny; ${manual} shows how to allow them.`;
}

export const SANDBOX_REASONS = {
  "codex-not-found": ({ binary }: { binary: string }) =>
    `Codex was not found: ${binary} is not an executable${binary.includes("/") ? "" : " on PATH, outside the directories that tasks can write"}. Install it, or name it with: codex-loop config set codex.binary PATH`,
  "codex-config-broken": ({ detail }: { detail: string }) =>
    `Codex cannot read its config (${detail}). Correct that file.`,
  "sandbox-cannot-start": ({ detail, manual }: { detail: string; manual: string }) =>
    `Codex's sandbox cannot start (${detail}). ${howToAllowSandbox(manual)}`,
  "policy-unknown": () => "Codex did not say which permission profile applies, so the task's limits might not hold",
  "needs-trust": ({ directory }: { directory: string }) => `It needs to edit files. ${howToTrust(directory)}`,
  "own-file-exposed": ({ file, cwd }: { file: string; cwd: string }) =>
    `Codex could rewrite ${file} and so run commands outside its sandbox. Move that out of ${cwd}, or give the task --worktree or --read-only.`,
  "edit-not-allowed": () => `the sandbox refused its edit. A task only reads your checkout. ${HOW_TO_ALLOW_EDITS}`,
  "edit-not-trusted": ({ directory }: { directory: string }) =>
    `the sandbox refused its edit. ${howToTrust(directory)}`,
  "edit-outside": () => "the sandbox refused its edit. It lies outside what Codex lets the task write.",
};
