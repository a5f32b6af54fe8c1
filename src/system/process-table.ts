// What the operating system says about processes: /proc on Linux, `ps` elsewhere.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { errorCode, tolerating } from "../base/errors.ts";
import { elapsed } from "./time.ts";

export interface ProcessInfo {
  pid: number;
  parent: number;
  session: number;
  stopped: boolean;
  /** Together with the pid it names one process within a boot. */
  startedAt: string;
}

/** `gone` includes a process that its parent has yet to reap. `unknown`: the pid is in use, and `ps` did not answer. */
type LookUp = ProcessInfo | "gone" | "unknown";

const HAS_PROC = process.platform === "linux";
/** An answer is remembered for far less time than the system takes to reuse a pid. */
const REMEMBER_MS = 2000;

const remembered = new Map<number, LookUp>();
let forgetAt = 0;

/**
 * The answer is empty on failure. Codex's sandbox on macOS denies `ps` and the boot's id, and any spawn can run out of
 * files.
 */
function ask(command: string, args: string[]): string {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  const { status, stdout } = spawnSync(command, args, { encoding: "utf8", env: { LC_ALL: "C", TZ: "UTC" } });
  return status === 0 ? stdout : "";
}

function askPs(selection: string[]): (ProcessInfo | "gone")[] {
  const rows = ask("/bin/ps", [...selection, "-o", "pid=,ppid=,pgid=,stat=,lstart="]).split("\n");
  return rows.flatMap((row): ProcessInfo | "gone" | [] => {
    const [pid, parent, group, state, ...started] = row.trim().split(/\s+/);
    if (state === undefined) return [];
    if (state.startsWith("Z")) return "gone";
    const startedAt = String(Date.parse(`${started.join(" ")} UTC`));
    const stopped = state.startsWith("T");
    return { pid: Number(pid), parent: Number(parent), session: Number(group), stopped, startedAt };
  });
}

function readProc(pid: number): ProcessInfo | "gone" {
  // Where /proc is mounted with hidepid, other users' processes cannot be read.
  const stat = tolerating(["ENOENT", "ESRCH", "EACCES", "EPERM"], () => readFileSync(`/proc/${pid}/stat`, "utf8"));
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (!fields?.[19] || fields[0] === "Z" || fields[0] === "X") return "gone";
  const [state, parent, , session] = fields;
  return { pid, parent: Number(parent), session: Number(session), stopped: state === "T", startedAt: fields[19] };
}

/** A negative number names a process group. It costs one system call, and needs no permission. */
export function isPidInUse(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

export function lookUp(pid: number): LookUp {
  if (HAS_PROC) return readProc(pid);
  return askPs(["-p", String(pid)])[0] ?? (isPidInUse(pid) ? "unknown" : "gone");
}

/** This serves loops that wait for a process. Its end shows at once, and `ps` is asked about the rest only now and then. */
export function lookUpCheaply(pid: number): LookUp {
  if (HAS_PROC) return readProc(pid);
  if (!isPidInUse(pid)) return "gone";
  if (elapsed() >= forgetAt) {
    remembered.clear();
    forgetAt = elapsed() + REMEMBER_MS;
  }
  return remembered.get(pid) ?? remembered.set(pid, lookUp(pid)).get(pid)!;
}

export function processInfo(pid: number): ProcessInfo | undefined {
  const found = lookUp(pid);
  return typeof found === "string" ? undefined : found;
}

/** The list is empty only when `ps` did not answer. */
export function allProcesses(): ProcessInfo[] {
  if (!HAS_PROC) return askPs(["-ax"]).filter((found) => found !== "gone");
  return readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) && processInfo(Number(name))) || []);
}

/** When the process started, in epoch milliseconds, to about a second. */
export function startInstant({ startedAt }: Pick<ProcessInfo, "startedAt">): number {
  if (!HAS_PROC) return Number(startedAt);
  const bootSeconds = Number(/^btime (\d+)/m.exec(readFileSync("/proc/stat", "utf8"))?.[1]);
  return bootSeconds * 1000 + Number(startedAt) * 10;
}

/** The boot, PID namespace and host within which this process's view of pids holds. An empty boot is unknown. */
export function pidScope(): { boot: string; namespace: string; host: string } {
  const word = (text: string) => text.replace(/[^A-Za-z0-9]/g, "").slice(0, 64);
  if (!HAS_PROC) {
    const { hostname } = process.getBuiltinModule("node:os");
    return {
      boot: word(ask("/usr/sbin/sysctl", ["-n", "kern.bootsessionuuid"])),
      namespace: "0",
      host: word(hostname()),
    };
  }
  return {
    boot: word(readFileSync("/proc/sys/kernel/random/boot_id", "utf8")).slice(0, 12),
    namespace: readlinkSync("/proc/self/ns/pid").replace(/\D/g, ""),
    host: word(readFileSync("/proc/sys/kernel/hostname", "utf8")),
  };
}
