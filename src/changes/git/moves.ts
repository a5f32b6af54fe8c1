// Moves whose new file would be left out. Such a move lands whole or not at all.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { basename, extname } from "node:path";
import { isInBuildFolder } from "./caches.ts";
import type { Git } from "./git.ts";
import { likenessTo } from "./likeness.ts";
import type { Found } from "./survey.ts";
import { indexedBlobs, pathBytes, statsOf } from "./tree-files.ts";
import { isMovable, type LeftOut, needsFilter } from "./why-left-out.ts";

const SHA1_LENGTH = 40;

export interface Moves {
  /** The repository has these files' content already, so they can be committed after all. Each has its blob. */
  whole: Map<string, string>;
  /** These deletions must wait, because the file that they became is left out. */
  halves: string[];
}

export async function findMoves(git: Git, written: readonly Found[], leftOut: LeftOut): Promise<Moves> {
  const moves: Moves = { whole: new Map(), halves: [] };
  const replaced = written.flatMap(({ path, stats }) => (stats && !stats.isDirectory() ? `${path}/` : []));
  const deleted = written.filter(({ isTracked, stats }) => isTracked && !stats).map(({ path }) => path);
  const targets = written.filter(
    ({ path, isTracked }) =>
      Object.hasOwn(leftOut, path) && isMovable(leftOut[path]!) && (isTracked || deleted.length > 0),
  );
  if (targets.length === 0) return moves;
  const blobs = await indexedBlobs(git);
  const isSha1 = blobs.values().next().value?.length === SHA1_LENGTH;
  const resembledBy = await likenessTo(git, new Map(deleted.map((path) => [path, blobs.get(path)!])));
  for (const target of targets) {
    const { path, stats, isTracked, isIgnored } = target;
    const reason = leftOut[path]!;
    const isUncommittable = reason === "size" || needsFilter(reason);
    const ids = stats?.isFile() && stats.size > 0 ? await blobIds(git, path, stats.size, isSha1) : undefined;
    // The pointer stands for the content only at a path that Git LFS looks after.
    const usable = [ids?.plain, reason === "filter:lfs" && ids?.pointer];
    const same = [path, ...deleted].map((other) => blobs.get(other)).find((blob) => blob && usable.includes(blob));
    if (same && isUncommittable) moves.whole.set(path, same);
    else if (!isTracked) {
      const isCopyOf = (former: string) => [ids?.plain, ids?.pointer].includes(blobs.get(former) ?? "");
      const isNamedAfter = (former: string) =>
        basename(former) === basename(path) ||
        (path.endsWith("/") && statsOf(git, path + basename(former)) !== undefined) ||
        (isUncommittable && extname(path) !== "" && extname(path) === extname(former));
      moves.halves.push(...deleted.filter(isCopyOf));
      // What a build makes of a file has its name and many of its lines, and outlasts its deletion.
      if (!(isIgnored && isInBuildFolder(path)))
        moves.halves.push(...deleted.filter(isNamedAfter), ...resembledBy(target));
    }
  }
  if (moves.halves.length === 0) return moves;
  const added = written.filter(({ path, isTracked }) => !isTracked && !Object.hasOwn(leftOut, path));
  const movedInCommit = new Set(added.flatMap(resembledBy));
  const landed = new Set(moves.whole.values());
  // A file cannot stay where another now takes the place of its folder.
  const canStay = (path: string) => !landed.has(blobs.get(path)!) && !replaced.some((file) => path.startsWith(file));
  return { ...moves, halves: moves.halves.filter((path) => canStay(path) && !movedInCommit.has(path)) };
}

/** The ids that Git gives to a file's content, and to the pointer that Git LFS would commit for it. */
async function blobIds(git: Git, path: string, size: number, isSha1: boolean) {
  const blob = (length: number) => createHash(isSha1 ? "sha1" : "sha256").update(`blob ${length}\0`);
  const [plain, content] = [blob(size), createHash("sha256")];
  for await (const chunk of createReadStream(pathBytes(git, path))) {
    plain.update(chunk);
    content.update(chunk);
  }
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${content.digest("hex")}\nsize ${size}\n`;
  return { plain: plain.digest("hex"), pointer: blob(pointer.length).update(pointer).digest("hex") };
}
