import {
  closeSync,
  existsSync,
  fdatasyncSync,
  fstatSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  statSync,
  writeFileSync,
  appendFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { tolerating } from "../base/errors.ts";

export const PRIVATE_FILE = 0o600;
export const PRIVATE_DIRECTORY = 0o700;
/** The codes of a path that is missing, or that is not ours to read. */
export const UNREADABLE = ["ENOENT", "ENOTDIR", "EACCES", "EISDIR"];

/** A folder that is missing or cannot be read has no names. */
export function namesIn(folder: string): string[] {
  return tolerating(UNREADABLE, () => readdirSync(folder)) ?? [];
}

function withFile<T>(path: string, flags: string, use: (descriptor: number) => T): T {
  const descriptor = openSync(path, flags, PRIVATE_FILE);
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** UTF-8 without its byte order mark. Throws on any other encoding. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
}

export function readTextIfPresent(path: string): string | undefined {
  return tolerating(["ENOENT", "ENOTDIR"], () => readFileSync(path, "utf8"));
}

export function isDirectory(path: string): boolean {
  return tolerating(["ENOENT", "ENOTDIR", "EACCES", "ELOOP"], () => statSync(path).isDirectory()) ?? false;
}

export function makeDirectory(path: string): void {
  mkdirSync(path, { recursive: true, mode: PRIVATE_DIRECTORY });
}

function syncDirectory(path: string): void {
  withFile(path, "r", fsyncSync);
}

/** Replaces `path` whole or not at all, by way of `temporary` on the same file system. */
export function replaceDurably(path: string, temporary: string, content: string | Buffer): void {
  withFile(temporary, "w", (descriptor) => {
    writeFileSync(descriptor, content);
    fdatasyncSync(descriptor);
  });
  renameSync(temporary, path);
  syncDirectory(dirname(path));
}

/** Appends each line to its file. All are written before any is synced, so that the disk can take them together. */
export function appendDurably(lines: readonly (readonly [path: string, line: string])[]): void {
  const texts = new Map<string, string>();
  for (const [path, line] of lines) texts.set(path, `${texts.get(path) ?? ""}${line}\n`);
  const grownDirectories = new Set<string>();
  for (const [path, text] of texts) {
    if (!existsSync(path)) {
      makeDirectory(dirname(path));
      grownDirectories.add(dirname(path));
    }
    withFile(path, "a+", (descriptor) => {
      // A line that a crash or a full disk left unfinished is closed first, so that it spoils no other.
      const { size } = fstatSync(descriptor);
      const isTorn = size > 0 && readAt(descriptor, size - 1, 1).toString() !== "\n";
      writeFileSync(descriptor, isTorn ? `\n${text}` : text);
    });
  }
  for (const path of texts.keys()) withFile(path, "a", fdatasyncSync);
  grownDirectories.forEach(syncDirectory);
}

/** Appends to a log, first moving it to `<path>.1` when it has outgrown `limitBytes`. */
export function appendRotating(path: string, text: string, limitBytes: number): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isFile() && stats.size >= limitBytes) tolerating(["ENOENT"], () => renameSync(path, `${path}.1`));
  appendFileSync(path, text, { mode: PRIVATE_FILE });
}

export function readAt(descriptor: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  return buffer.subarray(0, readSync(descriptor, buffer, 0, length, position));
}

/** The first or last `limitBytes` of a file as text; empty when the file is missing. */
export function readEdge(path: string, edge: "start" | "end", limitBytes: number): string {
  const read = (descriptor: number) => {
    const { size } = fstatSync(descriptor);
    const length = Math.min(size, limitBytes);
    return readAt(descriptor, edge === "start" ? 0 : size - length, length).toString();
  };
  return tolerating(["ENOENT"], () => withFile(path, "r", read)) ?? "";
}

/** A file or stdin (`-`) that the user named, or undefined when it holds more than `limitBytes`. */
export function readInput(path: string, limitBytes: number): Buffer | undefined {
  const read = (descriptor: number) => {
    if (fstatSync(descriptor).size > limitBytes) return undefined;
    const buffer = Buffer.allocUnsafe(limitBytes + 1);
    for (let length = 0; length <= limitBytes;) {
      const count = whenReady(() => readSync(descriptor, buffer, length, buffer.length - length, null));
      if (count === 0) return buffer.subarray(0, length);
      length += count;
    }
    return undefined;
  };
  return path === "-" ? read(0) : withFile(path, "r", read);
}

/** Retries a read or write on a descriptor that another process has made non-blocking. */
export function whenReady(transfer: () => number): number {
  for (;;) {
    const count = tolerating(["EAGAIN"], transfer);
    if (count !== undefined) return count;
    blockFor(1);
  }
}

export function blockFor(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}
