import { tolerating } from "../base/errors.ts";
import { MINUTE } from "../schedule/duration.ts";
import { isLocal } from "./identity.ts";
import {
  allProcesses,
  isPidInUse,
  lookUpCheaply,
  type ProcessInfo,
  processInfo,
  startInstant,
} from "./process-table.ts";
import { elapsed, sleep } from "./time.ts";

const GRACE_MS = 2000;

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  tolerating(["ESRCH", "EPERM"], () => process.kill(pid, signal));
}

/** A session leader's session and all that descends from it. Codex puts its tool commands in groups of their own. */
function family(leader: number, known: readonly ProcessInfo[], processes = allProcesses()): ProcessInfo[] {
  const members = new Set(known.filter(isStillThere).map(({ pid }) => pid));
  for (let size = -1; size !== members.size;) {
    size = members.size;
    for (const { pid, parent, session } of processes) if (session === leader || members.has(parent)) members.add(pid);
  }
  return processes.filter(({ pid }) => members.has(pid));
}

/** The system lists processes by their numbers, which come round and so say nothing of descent. */
export function parentsFirst(members: ProcessInfo[]): ProcessInfo[] {
  const pids = new Set(members.map(({ pid }) => pid));
  const eldest = members.filter(({ parent }) => !pids.has(parent));
  if (eldest.length === 0) return members;
  return [...eldest, ...parentsFirst(members.filter(({ parent }) => pids.has(parent)))];
}

function isStillThere({ pid, startedAt }: ProcessInfo): boolean {
  const found = lookUpCheaply(pid);
  return found === "unknown" || (found !== "gone" && found.startedAt === startedAt);
}

/**
 * Whether a session leader that has ended left its first child running. A later session under the same number is told
 * apart by its start, since pids do not come round within a minute.
 */
export function hasSurvivors(leader: string): boolean {
  const [pid, startedAt = ""] = leader.split(".");
  if (!isLocal(leader) || processInfo(Number(pid))) return false;
  const delay = (member: ProcessInfo) => startInstant(member) - startInstant({ startedAt });
  return allProcesses().some(
    (member) => member.session === Number(pid) && delay(member) >= 0 && delay(member) < MINUTE,
  );
}

/** Ends a detached child and its descendants: SIGTERM, then SIGKILL for what is left after the grace period. */
export async function endProcessTree(leader: number, graceMs = GRACE_MS, known: ProcessInfo[] = []): Promise<void> {
  // Listed first, because a child whose parent has died can no longer be traced.
  const processes = allProcesses();
  if (processes.length === 0) return endGroup(leader, graceMs);
  let members = family(leader, known, processes);
  const isLeader = ({ pid }: ProcessInfo) => pid === leader;
  // A parent is told before its child, so that it does not take the child's death for a result.
  members.filter(isLeader).forEach(askToEnd);
  members = family(leader, members);
  parentsFirst(members.filter((member) => !isLeader(member))).forEach(askToEnd);
  const killAt = elapsed() + graceMs;
  while (members.some(isStillThere) && elapsed() < killAt) await sleep(10);
  for (let round = 0; round < 100 && (members = family(leader, members)).length > 0; round++) {
    // The leader is killed last, so that if this process dies here, the next one can still find the rest.
    members.sort((first, second) => Number(isLeader(first)) - Number(isLeader(second)));
    for (const { pid } of members) signalProcess(pid, "SIGKILL");
    await sleep(5);
  }
}

/** Ends a child that leads no session, and its descendants. */
export async function endDescendants(pid: number): Promise<void> {
  const child = processInfo(pid);
  if (child) await endProcessTree(pid, GRACE_MS, [child]);
  else signalProcess(pid, "SIGTERM");
}

/** With no list of processes, the leader's group is all that can be reached. */
async function endGroup(leader: number, graceMs: number): Promise<void> {
  signalProcess(-leader, "SIGTERM");
  const killAt = elapsed() + graceMs;
  while (isPidInUse(-leader) && elapsed() < killAt) await sleep(10);
  signalProcess(-leader, "SIGKILL");
}

function askToEnd({ pid, stopped }: ProcessInfo): void {
  signalProcess(pid, "SIGTERM");
  if (stopped) signalProcess(pid, "SIGCONT");
}
