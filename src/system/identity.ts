// An identity is `pid.startTime.boot.namespace.host`. It never names another process, whatever pids are reused.
// A part that could not be looked up is empty.
import { lookUp, lookUpCheaply, pidScope } from "./process-table.ts";

/**
 * `unknown`: the process belongs to another host or PID namespace, or the look-up failed. Inside Codex's sandbox, that
 * goes for every live process outside it.
 */
export type Liveness = "alive" | "stopped" | "dead" | "unknown";

let cachedScope: ReturnType<typeof pidScope> | undefined;
let cachedSelf: string | undefined;

export function identify(pid: number): string {
  const { boot, namespace, host } = (cachedScope ??= pidScope());
  const found = lookUp(pid);
  const startedAt = found === "gone" ? "0" : found === "unknown" ? "" : found.startedAt;
  return [pid, startedAt, boot, namespace, host].join(".");
}

export function ownIdentity(): string {
  return (cachedSelf ??= identify(process.pid));
}

export function pidOf(identity: string): number {
  return Number.parseInt(identity, 10);
}

/** Whether the process ran in this boot and PID namespace, so that what it wrote cannot have been lost unsynced. */
export function isLocal(identity: string): boolean {
  const [, , boot, namespace] = identity.split(".");
  const own = (cachedScope ??= pidScope());
  return boot !== "" && boot === own.boot && namespace === own.namespace;
}

/** `unconfirmed`: its pid is in use, and a later look may tell by whom. */
function examine(identity: string): Liveness | "unconfirmed" {
  const [pid, startedAt, boot, namespace, host] = identity.split(".");
  const own = (cachedScope ??= pidScope());
  if (!isLocal(identity)) {
    if (host !== own.host) return "unknown";
    if (boot && own.boot && boot !== own.boot) return "dead";
    // Only macOS lacks a boot at times, and its start times are dates, which tell boots apart by themselves.
    if (namespace !== own.namespace) return "unknown";
  }
  const found = Number(pid) > 0 ? lookUpCheaply(Number(pid)) : "gone";
  if (found === "gone") return "dead";
  if (startedAt === "") return "unknown";
  if (found === "unknown") return "unconfirmed";
  if (found.startedAt !== startedAt) return "dead";
  return found.stopped ? "stopped" : "alive";
}

export function liveness(identity: string): Liveness {
  const found = examine(identity);
  return found === "unconfirmed" ? "unknown" : found;
}

/** Whether there is a process here to wait for. One failed look-up must not end that wait. */
export function isRunning(identity: string): boolean {
  const found = examine(identity);
  return found !== "dead" && found !== "unknown";
}
