// Every conflict is shown by markers, so one rule decides whether it is resolved: no marker is left.
import { rmSync } from "node:fs";
import { type Merge, type Side, withMarkers } from "./commits.ts";
import type { Git } from "./git.ts";

const FILE_MODES = ["100644", "100755"];
const LINK_MODE = "120000";

/** The merge's tree, with markers also where Git writes none: for a binary file, a link, or a file that one side deleted. */
export async function withEveryConflictMarked(git: Git, merge: Merge, scratchIndex: string): Promise<string> {
  const marked = new Set(await withMarkers(git, merge.tree, merge.conflicts));
  const entries: string[] = [];
  for (const [path, { ours, theirs }] of merge.sides) {
    if (marked.has(path) || (!ours && !theirs)) continue;
    const input = Buffer.concat([
      Buffer.from("<<<<<<< your version\n"),
      await describeSide(git, ours),
      Buffer.from("=======\n"),
      await describeSide(git, theirs),
      Buffer.from(">>>>>>> the base's version\n"),
    ]);
    const blob = await git.text(["hash-object", "-w", "--no-filters", "--stdin"], { input });
    const mode = [ours?.mode, theirs?.mode].find((known) => FILE_MODES.includes(known ?? "")) ?? FILE_MODES[0];
    entries.push(`${mode} ${blob}\t${path}\0`);
  }
  if (entries.length === 0) return merge.tree;
  const env = { GIT_INDEX_FILE: scratchIndex };
  rmSync(`${scratchIndex}.lock`, { force: true });
  try {
    await git.onFiles(["read-tree", merge.tree], { env });
    await git.onFiles(["update-index", "-z", "--index-info"], { env, input: entries.join("") });
    return await git.text(["write-tree"], { env });
  } finally {
    rmSync(scratchIndex, { force: true });
  }
}

/** A side's text, or a line that says what it is and how to take it. */
async function describeSide(git: Git, side: Side | undefined): Promise<Buffer> {
  const line = (text: string) => Buffer.from(`(${text})\n`);
  if (!side) return line("This side has no such file. To take it, delete the file.");
  if (side.mode !== LINK_MODE && !FILE_MODES.includes(side.mode))
    return line(`This side is a submodule at ${side.object}. Only a person can resolve that.`);
  const { output } = await git.onFiles(["cat-file", "blob", side.object]);
  if (side.mode === LINK_MODE) return line(`This side is a symbolic link to ${output.toString()}`);
  if (output.includes(0)) return line(`This side is binary. To take it: git cat-file blob ${side.object} > THIS_FILE`);
  return output.at(-1) === 0x0a ? output : Buffer.concat([output, Buffer.from("\n")]);
}
