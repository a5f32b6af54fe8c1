// What the operating system says about processes: /proc on Linux, `ps` elsewhere.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { tolerating } from "../base/errors.ts";

export interface ProcessInfo {
  pid: number;
  parent: number;
  session: number;
  stopped: boolean;
  /** Together with the pid it names one process within a boot. */
  startedAt: string;
}

const HAS_PROC = process.platform === "linux";

function ask(command: string, args: string[]): string {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  return spawnSync(command, args, { encoding: "utf8", env: { LC_ALL: "C", TZ: "UTC" } }).stdout ?? "";
}

function askPs(selection: string[]): ProcessInfo[] {
  const rows = ask("/bin/ps", [...selection, "-o", "pid=,ppid=,pgid=,stat=,lstart="]).split("\n");
  return rows.flatMap((row) => {
    const [pid, parent, group, state, ...started] = row.trim().split(/\s+/);
    if (state === undefined || state.startsWith("Z")) return [];
    const startedAt = String(Date.parse(`${started.join(" ")} UTC`));
    const stopped = state.startsWith("T");
    return { pid: Number(pid), parent: Number(parent), session: Number(group), stopped, startedAt };
  });
}

/** Undefined for a process that has ended, even if its parent has yet to reap it. */
export function processInfo(pid: number): ProcessInfo | undefined {
  if (!HAS_PROC) return askPs(["-p", String(pid)])[0];
  // Where /proc is mounted with hidepid, other users' processes cannot be read.
  const stat = tolerating(["ENOENT", "ESRCH", "EACCES", "EPERM"], () => readFileSync(`/proc/${pid}/stat`, "utf8"));
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  if (!fields?.[19] || fields[0] === "Z" || fields[0] === "X") return undefined;
  const [state, parent, , session] = fields;
  return { pid, parent: Number(parent), session: Number(session), stopped: state === "T", startedAt: fields[19] };
}

export function allProcesses(): ProcessInfo[] {
  if (!HAS_PROC) return askPs(["-ax"]);
  return readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) && processInfo(Number(name))) || []);
}

/** When the process started, in epoch milliseconds, to about a second. */
export function startInstant({ startedAt }: Pick<ProcessInfo, "startedAt">): number {
  if (!HAS_PROC) return Number(startedAt);
  const bootSeconds = Number(/^btime (\d+)/m.exec(readFileSync("/proc/stat", "utf8"))?.[1]);
  return bootSeconds * 1000 + Number(startedAt) * 10;
}

/** The boot, PID namespace and host within which this process's view of pids holds. */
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
