import { spawn } from "node:child_process";
import { renameSync } from "node:fs";
import { join } from "node:path";
import { tolerating } from "../base/errors.ts";
import { makeDirectory } from "./files.ts";
import { randomWord } from "./ids.ts";

/** Some package managers make their directories read-only. */
const EMPTY_FOLDER = 'rm -rf "$1"/* || { chmod -R u+rwX "$1"; rm -rf "$1"/*; }';

/** A folder on another file system stays where it is. */
export function moveToTrash(folder: string, trash: string): void {
  makeDirectory(trash);
  tolerating(["ENOENT", "EXDEV"], () => renameSync(folder, join(trash, randomWord(8))));
}

/** Starts a process that nobody waits for. What a crash leaves in `trash` goes the next time. */
export function emptyInBackground(trash: string): void {
  const options = { cwd: "/", env: { PATH: "/usr/bin:/bin" }, detached: true, stdio: "ignore" } as const;
  spawn("/bin/sh", ["-c", EMPTY_FOLDER, "sh", trash], options).unref();
}
