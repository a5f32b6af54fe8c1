// Moves whose new file would be left out. Such a move lands whole or not at all.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { basename, extname } from "node:path";
import { isInBuildFolder } from "./caches.ts";
import type { Git } from "./git.ts";
import { isMovable, type LeftOut, needsFilter, REASONS } from "./left-out.ts";
import type { Found } from "./survey.ts";
import { indexedBlobs, pathBytes, statsOf } from "./tree-files.ts";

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
  const targets = written.filter(({ path, isTracked, isIgnored }) => {
    if (!Object.hasOwn(leftOut, path) || !isMovable(leftOut[path]!)) return false;
    return isTracked || (deleted.length > 0 && !(isIgnored && isInBuildFolder(path)));
  });
  if (targets.length === 0) return moves;
  const blobs = await indexedBlobs(git);
  const isSha1 = blobs.values().next().value?.length === SHA1_LENGTH;
  for (const { path, stats, isTracked } of targets) {
    const reason = leftOut[path]!;
    const isUncommittable = reason === REASONS.size || needsFilter(reason);
    const ids = stats?.isFile() && stats.size > 0 ? await blobIds(git, path, stats.size, isSha1) : undefined;
    // The pointer stands for the content only at a path that Git LFS looks after.
    const usable = [ids?.plain, reason === REASONS.filter("lfs") && ids?.pointer];
    const same = [path, ...deleted].map((other) => blobs.get(other)).find((blob) => blob && usable.includes(blob));
    if (same && isUncommittable) moves.whole.set(path, same);
    else if (!isTracked)
      moves.halves.push(
        ...deleted.filter(
          (former) =>
            [ids?.plain, ids?.pointer].includes(blobs.get(former) ?? "") ||
            basename(former) === basename(path) ||
            (path.endsWith("/") && statsOf(git, path + basename(former)) !== undefined) ||
            (isUncommittable && extname(path) !== "" && extname(path) === extname(former)),
        ),
      );
  }
  const landed = new Set(moves.whole.values());
  // A file cannot stay where another now takes the place of its folder.
  const canStay = (path: string) => !landed.has(blobs.get(path)!) && !replaced.some((file) => path.startsWith(file));
  return { ...moves, halves: moves.halves.filter(canStay) };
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
