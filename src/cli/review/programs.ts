// The user's pager and editor, as Git would choose them. Both start in the user's checkout: an editor that started in
// a worktree could read settings that Codex had put there.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { Refusal } from "../../base/errors.ts";
import { isDirectory } from "../../system/files.ts";
import { print } from "../terminal.ts";
import { widthOf } from "../views/text-layout.ts";

/** The question below a page, and the line above it that says what came of the last one. */
const ROWS_KEPT_FREE = 2;

function askGit(variable: "GIT_PAGER" | "GIT_EDITOR", cwd: string | undefined): string {
  return spawnSync("git", ["var", variable], { cwd, encoding: "utf8" }).stdout?.trim() ?? "";
}

function ifPresent(directory: string): string | undefined {
  return isDirectory(directory) ? directory : undefined;
}

export function fitsOnScreen(text: string): boolean {
  const { rows, columns } = process.stdout;
  const room = (rows || 24) - ROWS_KEPT_FREE;
  const rowsOf = (line: string) => Math.ceil(widthOf(stripVTControlCharacters(line)) / (columns || 80)) || 1;
  return text.split("\n", room + 1).reduce((sum, line) => sum + rowsOf(line), 0) <= room;
}

/** The text is printed if the pager cannot be run, so that no question follows something unseen. */
export function page(text: string, checkout: string): void {
  const cwd = ifPresent(checkout);
  const { status } = spawnSync("/bin/sh", ["-c", askGit("GIT_PAGER", cwd) || "cat"], {
    cwd,
    env: { LESS: "FRX", LV: "-c", ...process.env },
    input: `${text}\n`,
    stdio: ["pipe", "inherit", "inherit"],
  });
  if (status !== 0 && status !== null) print(text);
}

export function editFiles(paths: readonly string[], checkout: string): void {
  const cwd = ifPresent(checkout);
  const editor = askGit("GIT_EDITOR", cwd);
  if (editor === "") throw new Refusal("Git knows of no editor. Set EDITOR, or core.editor in Git's config.");
  const { status } = spawnSync("/bin/sh", ["-c", `${editor} "$@"`, editor, ...paths], { cwd, stdio: "inherit" });
  if (status !== 0)
    throw new Refusal(`The editor, ${editor}, ${status === null ? "was killed" : `exited with status ${status}`}.`);
}

export function writeInEditor(checkout: string): string {
  const folder = mkdtempSync(join(tmpdir(), "codex-loop-"));
  const path = join(folder, "REPLY.md");
  try {
    writeFileSync(path, "");
    editFiles([path], checkout);
    return readFileSync(path, "utf8").trim();
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
