// Which session files in a Codex home belong to which thread, and which threads have been forked.
import { statSync } from "node:fs";
import { readEdge } from "../system/files.ts";
import { forEachYielding } from "../system/yielding.ts";
import { createdAt, filesBetween, rootThreadOf, type SessionFile } from "./session-files.ts";

/** A file's first line holds the model's instructions, so it is long. */
const FIRST_LINE_BYTES = 256 * 1024;
const ANY_ID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g;

export function allocatedBytes(path: string): number {
  return (statSync(path, { throwIfNoEntry: false })?.blocks ?? 0) * 512;
}

export class SessionIndex {
  readonly #home: string;
  readonly #ours: { has(threadId: string): boolean };
  readonly #paths = new Map<string, string>();
  readonly #subagents = new Map<string, SessionFile[]>();
  /** The files of other people's threads whose first line has yet to be read whole. */
  readonly #unread: string[] = [];
  readonly #mentioned = new Set<string>();
  #newestCompressedAt = -Infinity;
  #since: number;

  /** The threads in `ours` are neither subagents nor forks, so their files are not opened. */
  constructor(home: string, since: number, ours: { has(threadId: string): boolean }) {
    this.#home = home;
    this.#since = since;
    this.#ours = ours;
  }

  /** Takes in the files that have come since the last call. */
  async update(): Promise<void> {
    const now = Date.now();
    await forEachYielding(filesBetween(this.#home, this.#since, now), (file) => {
      const { path, threadId } = file;
      if (this.#paths.has(threadId)) return;
      this.#paths.set(threadId, path);
      if (this.#ours.has(threadId)) return;
      const root = rootThreadOf(file);
      if (root === threadId) this.#unread.push(path);
      else if (!this.#subagents.get(root)?.push(file)) this.#subagents.set(root, [file]);
    });
    for (const { threadId } of filesBetween(this.#home, this.#since, now, ".jsonl.zst"))
      this.#newestCompressedAt = Math.max(this.#newestCompressedAt, createdAt(threadId));
    this.#since = now;
  }

  /** The thread's own file and then its subagents'. None when it is gone, archived or in another home. */
  filesOf(threadId: string): SessionFile[] {
    const path = this.#paths.get(threadId);
    return path === undefined ? [] : [{ path, threadId }, ...(this.#subagents.get(threadId) ?? [])];
  }

  /** A fork needs the file that it came from, and names it in its first line. A compressed file may be one. */
  async mayBeForked(files: readonly SessionFile[]): Promise<boolean> {
    await forEachYielding(this.#unread.splice(0), (path) => {
      const [firstLine = ""] = readEdge(path, "start", FIRST_LINE_BYTES).split("\n", 1);
      // A slice would keep the whole text in memory.
      for (const [id] of firstLine.matchAll(ANY_ID)) this.#mentioned.add(Buffer.from(id).toString());
    });
    return files.some(
      ({ threadId }) => this.#mentioned.has(threadId) || createdAt(threadId) < this.#newestCompressedAt,
    );
  }
}
