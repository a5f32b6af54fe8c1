import { readFileSync, writeFileSync } from "node:fs";
import { tolerating } from "../base/errors.ts";
import { RUN_FILES } from "../task/run.ts";

/** Stars out secrets that Codex has printed. Each file keeps its length, since `logs --follow` may be part-way through it. */
export function maskLogs(stem: string, secrets: readonly string[]): void {
  if (secrets.length === 0) return;
  const spellings = new Set(secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]));
  for (const suffix of [RUN_FILES.prompt, RUN_FILES.lastMessage, RUN_FILES.events, RUN_FILES.stderr, RUN_FILES.facts]) {
    const bytes = tolerating(["ENOENT"], () => readFileSync(stem + suffix));
    const found = [...spellings].filter((spelling) => bytes?.includes(spelling));
    if (!bytes || found.length === 0) continue;
    for (const secret of found.toSorted((first, second) => second.length - first.length)) {
      const length = Buffer.byteLength(secret);
      for (let at = bytes.indexOf(secret); at >= 0; at = bytes.indexOf(secret, at + length))
        bytes.fill("*", at, at + length);
    }
    writeFileSync(stem + suffix, bytes, { flag: "r+" });
  }
}
