// Which deleted files a new one resembles, as it does after a rename with an edit.
import { readFileSync } from "node:fs";
import { tolerating } from "../../base/errors.ts";
import { UNREADABLE } from "../../system/files.ts";
import type { Git } from "./git.ts";
import type { Found } from "./survey.ts";
import { pathBytes } from "./tree-files.ts";

const LARGEST_COMPARED_BYTES = 2 ** 20;

interface Former {
  path: string;
  lineCount: number;
}

/**
 * `deleted` has each file's blob by its path. The result gives those that share half of their lines with a file,
 * and half of that file's.
 */
export async function likenessTo(git: Git, deleted: ReadonlyMap<string, string>): Promise<(file: Found) => string[]> {
  const texts = await readSmallBlobs(git, [...new Set(deleted.values())]);
  const formersByLine = new Map<string, Former[]>();
  for (const [path, blob] of deleted) {
    const lines = linesOf(texts.get(blob) ?? "");
    const former = { path, lineCount: lines.length };
    for (const line of lines) {
      if (!formersByLine.has(line)) formersByLine.set(line, []);
      formersByLine.get(line)!.push(former);
    }
  }
  return ({ path, stats }) => {
    if (!stats?.isFile() || stats.size > LARGEST_COMPARED_BYTES) return [];
    const lines = linesOf(tolerating(UNREADABLE, () => readFileSync(pathBytes(git, path), "latin1")) ?? "");
    const shared = new Map<Former, number>();
    for (const former of lines.flatMap((line) => formersByLine.get(line) ?? []))
      shared.set(former, (shared.get(former) ?? 0) + 1);
    return [...shared].flatMap(([former, count]) =>
      2 * count >= Math.max(former.lineCount, lines.length) ? former.path : [],
    );
  };
}

function linesOf(text: string): string[] {
  return [...new Set(text.split("\n").map((line) => line.trim()))].filter(Boolean);
}

async function readSmallBlobs(git: Git, blobs: readonly string[]): Promise<Map<string, string>> {
  const ask = async (flag: string, ids: readonly string[]) =>
    (await git.onFiles(["cat-file", flag], { input: ids.map((id) => `${id}\n`).join("") })).output;
  const small = [...(await ask("--batch-check", blobs)).toString().matchAll(/^(\w+) blob (\d+)$/gm)]
    .map(([, id = "", size]) => ({ id, size: Number(size) }))
    .filter(({ size }) => size <= LARGEST_COMPARED_BYTES);
  const ids = small.map(({ id }) => id);
  const output = await ask("--batch", ids);
  const texts = new Map<string, string>();
  let position = 0;
  for (const { id, size } of small) {
    // Each blob has a line of its own before it, and a line break after it.
    const start = output.indexOf("\n", position) + 1;
    texts.set(id, output.toString("latin1", start, start + size));
    position = start + size + 1;
  }
  return texts;
}
