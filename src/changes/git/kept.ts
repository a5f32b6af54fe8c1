// The folders beside a worktree that keep Codex's files which no commit holds.
import { existsSync, mkdirSync, renameSync, rmdirSync, rmSync, utimesSync } from "node:fs";
import { dirname } from "node:path";
import { randomWord } from "../../system/ids.ts";
import type { Branch } from "./branch.ts";
import type { Git } from "./git.ts";
import { leftOutInWorktree, waitingFolder } from "./left-out.ts";
import type { Staged } from "./staging.ts";
import { type Stamps, stampOf } from "./survey.ts";
import { foldersAbove, namesIn, pathBytes, restoreFromIndex, statsOf, type Tree } from "./tree-files.ts";
import { isMovable, type WhyLeftOut } from "./why-left-out.ts";

/** A folder of files that go back into no worktree. */
export function newArchivePath(worktree: string): string {
  return `${worktree}.kept-${randomWord(4)}`;
}

/** Takes Codex's left-out files from the worktree, and puts the committed versions of tracked ones in their place. */
export async function setAside(branch: Branch, files: Git, { leftOut, inWorktree, tracked }: Staged): Promise<void> {
  branch.write({ leftOut, inWorktree });
  moveOut(branch, isMovable);
  if (tracked.length === 0) return;
  await restoreFromIndex(files, tracked);
  const stamps = tracked.map((path) => [path, stampOf(statsOf(files, path))]);
  branch.write({ standIns: { ...branch.record?.standIns, ...Object.fromEntries(stamps) } });
}

/** Moves the left-out files that `wants` picks from the worktree to the waiting folder. */
export function moveOut(branch: Branch, wants: (reason: WhyLeftOut, path: string) => boolean): void {
  const { place, record } = branch;
  const [from, to] = [{ cwd: place.path }, waitingFolder(place.path)];
  const isWanted = (path: string) => wants(record!.leftOut![path]!, path);
  const all = leftOutInWorktree(place.path, record);
  const paths = all.filter(isWanted).map((path) => path.replace(/\/$/, ""));
  if (paths.length === 0) return;
  // An older file, or a link that would lead the move elsewhere, makes way without being lost.
  const inTheWay = paths.flatMap(
    (path) => foldersAbove(path).find((up) => statsOf(to, up)?.isDirectory() === false) ?? path,
  );
  archive(branch, inTheWay);
  for (const path of paths) move(from, to, path);
  // Retention goes by the folder's time.
  utimesSync(to.cwd, new Date(), new Date());
  branch.write({ inWorktree: all.filter((path) => !isWanted(path)) });
}

/** Moves files from the waiting folder to an archive, and tells the user. */
export function archive(branch: Branch, paths: readonly string[]): void {
  const [from, to] = [waitingFolder(branch.place.path), { cwd: newArchivePath(branch.place.path) }];
  for (const path of paths) if (statsOf(from, path)) move(from, to, path);
  if (existsSync(to.cwd)) branch.notes.push(`earlier files that were left out are kept in ${to.cwd}`);
}

/** Archives Codex's edits to what set-up made, once their worktree is gone. A later one could not tell them from its own files. */
export function giveUpEditsToSetup(branch: Branch): void {
  const leftOut = Object.entries(branch.record?.leftOut ?? {});
  const given = leftOut.flatMap(([path, reason]) => (isMovable(reason) ? [] : path));
  archive(branch, given);
  dropWaiting(branch.place.path, given);
  if (given.length > 0)
    branch.write({ leftOut: Object.fromEntries(leftOut.filter(([, reason]) => isMovable(reason))) });
}

/** Gives Codex its files back for a turn. One whose place the base or set-up has taken since goes to an archive. */
export function bringBack(branch: Branch): void {
  const { leftOut = {}, standIns = {}, fromCheck = {}, fromSetup = {} } = branch.record ?? {};
  const [from, to] = [waitingFolder(branch.place.path), { cwd: branch.place.path }];
  const isAsIn = (stamps: Stamps, path: string) => stamps[path] === stampOf(statsOf(to, path));
  const cameWithSetup = (path: string) => Object.hasOwn(leftOut, path) && !isMovable(leftOut[path]!);
  // A file that set-up no longer makes would pass for Codex's own, and be committed.
  const refused = Object.keys(leftOut).filter((path) => cameWithSetup(path) && !Object.hasOwn(fromSetup, path));
  archive(branch, refused);
  const merge = (folder: string) => {
    for (const path of namesIn(from, folder).map((name) => folder + name)) {
      const there = statsOf(to, path);
      const givesWay =
        isAsIn(standIns, path) || isAsIn(fromCheck, path) || (cameWithSetup(path) && isAsIn(fromSetup, path));
      if (there?.isDirectory() && statsOf(from, path)?.isDirectory()) merge(`${path}/`);
      else if (!there || givesWay) {
        rmSync(pathBytes(to, path), { force: true });
        move(from, to, path);
      }
    }
    if (namesIn(from, folder).length === 0) rmdirSync(pathBytes(from, folder));
  };
  if (existsSync(from.cwd)) merge("");
  archive(branch, namesIn(from, ""));
  rmSync(from.cwd, { recursive: true, force: true });
  for (const path of Object.keys(leftOut))
    if (leftOut[path] === "half-of-move" && isAsIn(standIns, path)) rmSync(pathBytes(to, path));
  if (Object.keys(leftOut).length > 0) branch.write({ leftOut: undefined, inWorktree: undefined, standIns: undefined });
}

/** Removes files from the waiting folder, and the folders that this leaves empty. */
export function dropWaiting(worktree: string, paths: readonly string[]): void {
  const waiting = waitingFolder(worktree);
  for (const path of paths) if (statsOf(waiting, path)) rmSync(pathBytes(waiting, path), { recursive: true });
  for (const folder of paths.flatMap((path) => [...foldersAbove(path).toReversed(), ""]))
    if (statsOf(waiting, folder)?.isDirectory() && namesIn(waiting, folder).length === 0)
      rmdirSync(pathBytes(waiting, folder));
}

function move(from: Tree, to: Tree, path: string): void {
  mkdirSync(pathBytes(to, dirname(path)), { recursive: true });
  renameSync(pathBytes(from, path), pathBytes(to, path));
}
