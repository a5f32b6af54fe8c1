import { toIso } from "../schedule/instant.ts";

/** Unique, not secret. Loading node:crypto would cost every command several milliseconds. */
export function randomWord(length: number): string {
  return Array.from({ length }, () => Math.floor(Math.random() * 36).toString(36)).join("");
}

export function newTaskId(): string {
  return `t_${randomWord(10)}`;
}

export function isGeneratedId(id: string): boolean {
  return /^t_[a-z\d]{10}$/.test(id);
}

export function newLeaseId(): string {
  return `l_${randomWord(12)}`;
}

/** Also the name of the run's log files, which therefore sort by time. */
export function newRunId(now: number): string {
  return `${fileTimestamp(now)}-${randomWord(6)}`;
}

export function fileTimestamp(instant: number): string {
  return toIso(instant).replace(/[:.]/g, "-");
}
