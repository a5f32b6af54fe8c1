// Every conflict is shown by markers, so one rule decides whether it is resolved: no marker is left.
import { type Merge, type Side, withMarkers } from "./commits.ts";
import type { Git } from "./git.ts";
import { FILE_MODES, readBlob, type TreeFile, withFiles } from "./trees.ts";

const LINK_MODE = "120000";

/** The merge's tree, with markers also where Git writes none: for a binary file, a link, or a file that one side deleted. */
export async function withEveryConflictMarked(git: Git, merge: Merge): Promise<string> {
  const marked = new Set(await withMarkers(git, merge.tree, merge.conflicts));
  const files = new Map<string, TreeFile>();
  for (const [path, { ours, theirs }] of merge.sides) {
    if (marked.has(path) || (!ours && !theirs)) continue;
    const content = Buffer.concat([
      Buffer.from("<<<<<<< your version\n"),
      await describeSide(git, ours),
      Buffer.from("=======\n"),
      await describeSide(git, theirs),
      Buffer.from(">>>>>>> the base's version\n"),
    ]);
    const mode = [ours?.mode, theirs?.mode].find((known) => FILE_MODES.includes(known ?? "")) ?? FILE_MODES[0]!;
    files.set(path, { mode, content });
  }
  return withFiles(git, merge.tree, files);
}

/** A side's text, or a line that says what it is and how to take it. */
async function describeSide(git: Git, side: Side | undefined): Promise<Buffer> {
  const line = (text: string) => Buffer.from(`(${text})\n`);
  if (!side) return line("This side has no such file. To take it, delete the file.");
  if (side.mode !== LINK_MODE && !FILE_MODES.includes(side.mode))
    return line(`This side is a submodule at ${side.object}. Only a person can resolve that.`);
  const output = await readBlob(git, side.object);
  if (side.mode === LINK_MODE) return line(`This side is a symbolic link to ${output.toString()}`);
  if (output.includes(0)) return line(`This side is binary. To take it: git cat-file blob ${side.object} > THIS_FILE`);
  return output.at(-1) === 0x0a ? output : Buffer.concat([output, Buffer.from("\n")]);
}
