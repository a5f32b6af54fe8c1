import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { tolerating } from "../base/errors.ts";
import { readAt } from "./files.ts";

const NEWLINE = 0x0a;
/** The longest line and its newline. */
const LARGEST_BLOCK = 1024 * 1024 + 1;

/** A file's lines from the last to the first. It reads no more than the caller takes. */
export function* linesFromEnd(path: string): Generator<string> {
  const descriptor = tolerating(["ENOENT"], () => openSync(path, "r"));
  if (descriptor === undefined) return;
  try {
    let unfinished: Buffer = Buffer.alloc(0);
    for (let end = fstatSync(descriptor).size; end > 0;) {
      const start = Math.max(0, end - Math.max(16_384, unfinished.length));
      const block = Buffer.concat([readAt(descriptor, start, end - start), unfinished]);
      const cut = start === 0 ? 0 : block.indexOf(NEWLINE) + 1 || block.length;
      unfinished = block.subarray(0, cut);
      yield* block.toString("utf8", cut).split("\n").filter(Boolean).reverse();
      end = start;
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Reads a file that may still be growing, in flat memory. Lines longer than 1 MiB are passed over. */
export class LineReader {
  readonly #path: string;
  #position: number;
  #skipping = false;

  constructor(path: string, position = 0) {
    this.#position = position;
    this.#path = path;
  }

  /** Blocks of whole lines written since the last call, each valid until the next. `final` takes an unended line too. */
  *blocks(final: boolean): Generator<Buffer> {
    const descriptor = tolerating(["ENOENT"], () => openSync(this.#path, "r"));
    if (descriptor === undefined) return;
    try {
      const buffer = Buffer.allocUnsafe(Math.min(LARGEST_BLOCK, fstatSync(descriptor).size));
      for (;;) {
        const chunk = buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, this.#position));
        const isLast = chunk.length < LARGEST_BLOCK;
        const end = isLast && final ? chunk.length : chunk.lastIndexOf(NEWLINE) + 1;
        const start = this.#skipping ? chunk.indexOf(NEWLINE) + 1 || end : 0;
        if (end > 0 || !isLast) this.#skipping = end === 0;
        this.#position += end === 0 && !isLast ? chunk.length : end;
        if (end > start) yield chunk.subarray(start, end);
        if (isLast) return;
      }
    } finally {
      closeSync(descriptor);
    }
  }
}
