// `--dotenv`: a task's own variables, which are read at each run and never stored.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { errorMessage, Refusal } from "../base/errors.ts";
import { isWithin } from "../base/paths.ts";
import { writableRoots } from "../store/environments.ts";
import { LAYOUT } from "../store/root.ts";
import type { Store } from "../store/store.ts";
import { decodeText } from "../system/files.ts";
import { projectTop, realDirectory, realPath } from "../system/paths.ts";
import type { Task } from "../task/task.ts";
import { workspaceOf, writesInPlace } from "../task/workspace.ts";
import { type Dotenv, parseDotenv } from "./dotenv-syntax.ts";
import { canCodexWrite, temporaryDirectories } from "./writable.ts";

export function readDotenvFile(path: string): Dotenv {
  return parseDotenv(decodeText(readFileSync(path)));
}

/** The variables reach programs on the host, so a file that Codex could write is refused. */
export function readDotenv(task: Pick<Task, "spec">, store: Store): Record<string, string> {
  const { dotenv: path, cwd, readOnly } = task.spec;
  if (path === undefined) return {};
  let file: Dotenv;
  try {
    file = readDotenvFile(path);
  } catch (error) {
    throw new Refusal(
      `--dotenv ${path} cannot be read as UTF-8 text (${errorMessage(error)}). Restore it, or name another file.`,
      "dotenv",
    );
  }
  const { variables, fault } = file;
  if (fault) throw new Refusal(`--dotenv ${path}:${fault.line}: ${fault.problem}`, "dotenv");
  const { place, writes } = workspaceOf(task);
  const own = place === "checkout" ? cwd : join(store.root, LAYOUT.worktrees);
  // Any task but a read-only one can write what is open beside its checkout.
  const isClosed = readOnly || (!writesInPlace(task) && isWithin(realPath(path), projectTop(realDirectory(cwd))));
  const writable = [
    ...(writes ? [own] : []),
    ...(isClosed ? [] : [...temporaryDirectories(), ...writableRoots(store.root)]),
  ];
  const open = writable.find((directory) => canCodexWrite(directory, path));
  if (open === undefined) return variables;
  throw new Refusal(
    `--dotenv ${path} is inside ${open}, where Codex could rewrite it and so run code on the host. Move it out of there, or under the checkout's .codex/.`,
    "dotenv",
  );
}
