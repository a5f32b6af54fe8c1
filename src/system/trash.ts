import { spawn } from "node:child_process";
import { renameSync } from "node:fs";
import { join } from "node:path";
import { tolerating } from "../base/errors.ts";
import { makeDirectory } from "./files.ts";
import { randomWord } from "./ids.ts";

/** Some package managers make their directories read-only. */
const EMPTY_FOLDER = 'rm -rf "$1"/* || { chmod -R u+rwX "$1"; rm -rf "$1"/*; }';

/**
 * Moves a folder into `trash`, which a process that nobody waits for then empties. What a crash leaves there goes with
 * the next folder. A folder on another file system stays where it is.
 */
export function moveToTrash(folder: string, trash: string): void {
  makeDirectory(trash);
  tolerating(["ENOENT", "EXDEV"], () => renameSync(folder, join(trash, randomWord(8))));
  const options = { cwd: "/", env: { PATH: "/usr/bin:/bin" }, detached: true, stdio: "ignore" } as const;
  spawn("/bin/sh", ["-c", EMPTY_FOLDER, "sh", trash], options).unref();
}
