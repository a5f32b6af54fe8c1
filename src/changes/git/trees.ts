// Reading and replacing single files of a tree. Nothing here touches a work tree or moves a ref.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Git } from "./git.ts";
import { pathList } from "./tree-files.ts";

export const FILE_MODES = ["100644", "100755"];

export interface TreeFile {
  mode: string;
  content: Buffer;
}

export async function readBlob(git: Git, object: string): Promise<Buffer> {
  return (await git.onFiles(["cat-file", "blob", object])).output;
}

/** Undefined unless `path` is a plain file there. */
export async function fileIn(git: Git, tree: string, path: string): Promise<TreeFile | undefined> {
  const entry = await git.text(["--literal-pathspecs", "ls-tree", "--full-tree", tree, "--", path]);
  const [mode = "", , object = ""] = entry.split(/\s/);
  return FILE_MODES.includes(mode) ? { mode, content: await readBlob(git, object) } : undefined;
}

/** The tree with these files, by path. A path with no file is removed. */
export async function withFiles(git: Git, tree: string, files: ReadonlyMap<string, TreeFile | undefined>) {
  const entries: string[] = [];
  for (const [path, file] of files) {
    const blob = file && (await git.text(["hash-object", "-w", "--no-filters", "--stdin"], { input: file.content }));
    entries.push(`${file?.mode ?? 0} ${blob ?? "0".repeat(tree.length)}\t${Buffer.from(path).toString("latin1")}`);
  }
  return withEntries(git, tree, entries);
}

/** `entries` are lines for `update-index --index-info`, with one character to a byte. */
export async function withEntries(git: Git, tree: string, entries: readonly string[]): Promise<string> {
  if (entries.length === 0) return tree;
  const folder = mkdtempSync(join(tmpdir(), "codex-loop-"));
  const env = { GIT_INDEX_FILE: join(folder, "index") };
  try {
    await git.onFiles(["read-tree", tree], { env });
    await git.onFiles(["update-index", "-z", "--index-info"], { env, input: pathList(entries) });
    return await git.text(["write-tree"], { env });
  } finally {
    rmSync(folder, { recursive: true });
  }
}
