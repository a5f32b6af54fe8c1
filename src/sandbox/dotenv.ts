// `--dotenv`: a task's own variables, which are read at each run and never stored.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { errorMessage, Refusal } from "../base/errors.ts";
import { writableRoots } from "../store/environments.ts";
import { LAYOUT } from "../store/root.ts";
import { Store } from "../store/store.ts";
import { decodeText } from "../system/files.ts";
import type { Task } from "../task/task.ts";
import { workspaceOf } from "../task/workspace.ts";
import { canCodexWrite, temporaryDirectories } from "./writable.ts";

/** A shorter value is an ordinary word, such as `true`. */
const SHORTEST_SECRET = 8;

/** Masking a plain word, as in NODE_ENV=production, would spoil every reply and log that uses it. */
function mayBeSecret(name: string, value: string): boolean {
  return (
    value.length >= SHORTEST_SECRET &&
    (!/^[a-z]{1,15}$/i.test(value) || /KEY|TOKEN|SECRET|PASS|PW|AUTH|CRED/i.test(name))
  );
}

/** The values of `--dotenv`, for masking. A file that has gone has none to give away. */
export function dotenvSecrets(task: Task, store: Store): string[] {
  try {
    return Object.entries(readDotenv(task, store)).flatMap(([name, value]) => (mayBeSecret(name, value) ? value : []));
  } catch {
    return [];
  }
}

/** Its variables reach the host, so a file that the job could write is refused. */
export function readDotenv(task: Pick<Task, "spec">, store: Store): Record<string, string> {
  const { dotenv: path, cwd } = task.spec;
  if (path === undefined) return {};
  let text: string;
  try {
    text = decodeText(readFileSync(path));
  } catch (error) {
    throw new Refusal(
      `--dotenv ${path} cannot be read as UTF-8 text (${errorMessage(error)}). Restore it, or name another file.`,
      "dotenv",
    );
  }
  const { place, writes } = workspaceOf(task);
  const own = place === "checkout" ? cwd : join(store.root, LAYOUT.worktrees);
  const writable = writes ? [own, ...temporaryDirectories(), ...writableRoots(store.root)] : [];
  const open = writable.find((directory) => canCodexWrite(directory, path));
  if (open === undefined) return parseEnv(text.replaceAll("\r\n", "\n")) as Record<string, string>;
  throw new Refusal(
    `--dotenv ${path} is inside ${open}, where the job could rewrite it and so run code on the host. Move it out of there or under .codex/, or use --worktree or --read-only.`,
    "dotenv",
  );
}
