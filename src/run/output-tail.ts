import { writeFileSync } from "node:fs";
import { tolerating } from "../base/errors.ts";
import { withoutSecrets } from "../base/redact.ts";
import { withoutEscapeCodes } from "../base/text.ts";
import { PRIVATE_FILE } from "../system/files.ts";

const KEPT_BYTES = 256 * 1024;
const FLUSH_MS = 200;

/** The end of a stream as plain text, in a file that never grows past the limit. */
export class OutputTail {
  readonly #path: string;
  readonly #secrets: readonly string[];
  #chunks: Buffer[] = [];
  #size = 0;
  #wasCut = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(path: string, secrets: readonly string[]) {
    this.#path = path;
    this.#secrets = secrets;
  }

  add(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    while (this.#size - this.#chunks[0]!.length >= KEPT_BYTES) {
      this.#size -= this.#chunks.shift()!.length;
      this.#wasCut = true;
    }
    this.#timer ??= setTimeout(() => this.flush(), FLUSH_MS);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#chunks.length === 0) return;
    const text = withoutSecrets(withoutEscapeCodes(Buffer.concat(this.#chunks).toString()), this.#secrets);
    tolerating(["ENOSPC", "ENOENT"], () =>
      writeFileSync(this.#path, (this.#wasCut ? "… earlier output was dropped\n" : "") + text, { mode: PRIVATE_FILE }),
    );
  }
}
