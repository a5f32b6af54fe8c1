// Earlier releases, taken from this repository's history.
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { skipUnless } from "./needs.ts";
import { PROJECT } from "./scratch.ts";

export const RELEASES = { "0.1.0": "4a1a7e7", "0.2.0": "2f8e9dd" };
type Release = keyof typeof RELEASES;

export function needsRelease(release: Release) {
  const { status } = spawnSync("git", ["cat-file", "-e", RELEASES[release]], { cwd: PROJECT });
  return skipUnless(status === 0, "a clone with its history");
}

/** Unpacks a release's program into `folder`, and gives its entry script. */
export function unpackRelease(release: Release, folder: string): string {
  const input = execFileSync("git", ["archive", RELEASES[release], "scripts"], { cwd: PROJECT, maxBuffer: Infinity });
  execFileSync("tar", ["-x"], { cwd: folder, input });
  return join(folder, "scripts/loop.mjs");
}
