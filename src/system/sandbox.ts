// Whether this very process runs inside Codex's sandbox.
import { errorCode, errorMessage, Refusal, tolerating } from "../base/errors.ts";
import { readTextIfPresent } from "./files.ts";

/** Codex's variables are set for approved commands too, so they mean "sandboxed" only once something was denied. */
export function mayBeInSandbox(): boolean {
  return Boolean(
    process.env.CODEX_THREAD_ID || process.env.CODEX_SANDBOX || process.env.CODEX_SANDBOX_NETWORK_DISABLED,
  );
}

export function sandboxRefusal(action: string): Refusal {
  return new Refusal(
    `Codex's sandbox does not let this command ${action}. Nothing was changed. Run this same command again, by itself, outside the sandbox: ask the user to approve it (escalated permissions), or type it in a terminal.`,
  );
}

/** On Linux the sandbox is a PID namespace with Codex's helper as its first process. On macOS a variable says so. */
function isInSandbox(): boolean {
  const firstProcess = () => tolerating(["EACCES", "EPERM"], () => readTextIfPresent("/proc/1/cmdline")) ?? "";
  return Boolean(process.env.CODEX_SANDBOX) || (mayBeInSandbox() && firstProcess().includes("codex-linux-sandbox"));
}

/** Refuses an action that would seem to work in the sandbox, and then be undone or go unheard. */
export function requireOutsideSandbox(action: string): void {
  if (isInSandbox()) throw sandboxRefusal(action);
}

export function writingTo(place: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    if (isInSandbox()) throw sandboxRefusal(`write ${place}`);
    throw new Refusal(`Cannot write ${place} (${errorMessage(error)}). Fix that and run this command again.`);
  }
}
