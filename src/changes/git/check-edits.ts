// What a change has done to the files that decide what its checks mean.
import type { ChangedFile } from "../../task/change.ts";
import { kindOfCheckFile, onlyAddsCases } from "../../task/test-edits.ts";
import { type Difference, differences } from "./differences.ts";
import type { Git } from "./git.ts";
import { scriptsIn } from "./scripts.ts";
import { readBlob } from "./trees.ts";

/** More tests than this count as edited without being read, which only costs a second check. */
const MOST_TESTS_READ = 50;

export interface CheckEdits {
  /** Edits that can weaken a check, the scripts first. */
  edited: Difference[];
  /** New tests, and old ones that have only gained cases. */
  added: Difference[];
  /** The edited files that count only because a check runs them. */
  scripts: string[];
}

export interface Checks {
  /** The tree or commit whose tests count. */
  base: string;
  /** Where the commands start, from the top of the repository and with its closing slash. */
  folder: string;
  commands: readonly string[];
}

export async function findCheckEdits(git: Git, { base, folder, commands }: Checks, tree: string): Promise<CheckEdits> {
  const [files, ...run] = await Promise.all([
    differences(git, base, tree),
    ...commands.map((command) => scriptsIn(git, base, folder, command)),
  ]);
  const scripts = new Set(run.flat());
  const found: CheckEdits = { edited: [], added: [], scripts: [] };
  let read = 0;
  for (const file of files) {
    const { path, before } = file;
    const kind = kindOfCheckFile(path.startsWith(folder) ? path.slice(folder.length) : path);
    if (kind === "test" && (!before || (read++ < MOST_TESTS_READ && (await gainsCases(git, file)))))
      found.added.push(file);
    else if (scripts.has(path)) found.edited.unshift(file);
    else if (kind === "settings" || (kind && before)) found.edited.push(file);
    if (!kind && scripts.has(path)) found.scripts.push(path);
  }
  return found;
}

/** `files` is how `from` and `to` differ. A test that has only gained cases needs a reviewer's care no more than a new one. */
export async function withoutGrownTests(git: Git, from: string, to: string, files: readonly ChangedFile[]) {
  const isEditedTest = ({ path, action, formerPath }: ChangedFile) =>
    action === "edits" && formerPath === undefined && kindOfCheckFile(path) === "test";
  if (!files.some(isEditedTest)) return files;
  const { added } = await findCheckEdits(git, { base: from, folder: "", commands: [] }, to);
  const grown = new Set(added.map(({ path }) => path));
  return files.filter((file) => !(isEditedTest(file) && grown.has(file.path)));
}

async function gainsCases(git: Git, { before, after, entry }: Difference): Promise<boolean> {
  if (!before || !after || !entry.startsWith("100")) return false;
  const flags = ["--no-ext-diff", "--no-textconv", "--no-color", "--unified=0", "--inter-hunk-context=0"];
  const [old, patch] = await Promise.all([readBlob(git, before), git.text(["diff", ...flags, before, after])]);
  return onlyAddsCases(old.toString(), patch);
}
