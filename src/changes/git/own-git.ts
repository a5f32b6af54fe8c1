// The Git directory that set-up and Codex see in a worktree. It borrows the user's objects and settings, and takes all writes itself.
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { readTextIfPresent } from "../../system/files.ts";
import type { Branch } from "./branch.ts";
import type { Git } from "./git.ts";
import { statsOf } from "./tree-files.ts";

const SHARED_REFS = ["refs/heads", "refs/remotes", "refs/tags", "refs/notes", "refs/replace"];
const SHARED_FILES = ["shallow", "info/exclude", "info/attributes"];
const SHA256_LENGTH = 64;

/** Replaces the worktree's `.git` with a new repository whose HEAD is detached at `commit`. */
export async function makeGitDirectory(branch: Branch, commit: string): Promise<void> {
  const { path, repository } = branch.place;
  const own = join(path, ".git");
  rmSync(own, { recursive: true, force: true });
  for (const folder of ["objects/info", "refs", "info", "hooks"]) mkdirSync(join(own, folder), { recursive: true });
  writeFileSync(join(own, "objects/info/alternates"), `${join(repository.commonDirectory, "objects")}\n`);
  for (const name of SHARED_FILES)
    if (existsSync(join(repository.commonDirectory, name)))
      cpSync(join(repository.commonDirectory, name), join(own, name), { dereference: true });
  for (const [, name, target] of await copyRefs(branch)) if (target) replaceFile(branch, name!, `ref: ${target}\n`);
  replaceFile(branch, "HEAD", `${commit}\n`);
  await writeConfig(branch, own, commit.length === SHA256_LENGTH);
}

/** Puts the worktree's own Git on the task's branch, with today's refs. What set-up has fetched or tagged stays. */
export async function followBranch(branch: Branch): Promise<void> {
  const { place, record, ref } = branch;
  const own = { cwd: join(place.path, ".git") };
  // Without a sandbox Codex can replace `.git` with a link, which must not lead these writes elsewhere.
  if (!statsOf({ cwd: place.path }, ".git/refs")?.isDirectory()) await makeGitDirectory(branch, place.base);
  await copyRefs(branch);
  rmSync(join(own.cwd, "refs/heads"), { recursive: true, force: true });
  // The user's repository holds the branch back while they have it checked out.
  if (record?.tip) replaceFile(branch, ref, `${record.tip}\n`);
  replaceFile(branch, "HEAD", `ref: ${ref}\n`);
  if (!statsOf(own, "shallow")?.isFile()) return;
  const cuts = [own.cwd, place.repository.commonDirectory].map(
    (folder) => readTextIfPresent(join(folder, "shallow")) ?? "",
  );
  replaceFile(branch, "shallow", [...new Set(cuts.join("").match(/.+\n/g))].join(""));
}

/** Makes the status and diff of the worktree's own Git true, with a copy of the host's index. */
export function copyIndex({ place }: Branch, index: string): void {
  for (const name of ["index", "index.lock"]) rmSync(join(place.path, ".git", name), { recursive: true, force: true });
  // Git compares the index's time with each file's, to know which it has to read.
  cpSync(index, join(place.path, ".git/index"), { preserveTimestamps: true });
}

/** Gives each ref as its object, its name and, for a symbolic one, its target. */
async function copyRefs(branch: Branch): Promise<string[][]> {
  const listed = await branch.git.text(["for-each-ref", "--format=%(objectname) %(refname) %(symref)", ...SHARED_REFS]);
  const refs = listed.split("\n").flatMap((line) => (line === "" ? [] : [line.split(" ")]));
  replaceFile(
    branch,
    "packed-refs",
    refs.map(([object, name, target]) => (target ? "" : `${object} ${name}\n`)).join(""),
  );
  return refs;
}

function replaceFile({ place }: Branch, name: string, content: string): void {
  const file = join(place.path, ".git", name);
  rmSync(file, { recursive: true, force: true });
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content, { flag: "wx" });
}

/** The user's settings are included and never copied, since a remote's address or a header may hold a credential. */
async function writeConfig({ git, place }: Branch, own: string, isSha256: boolean): Promise<void> {
  const users = await readSettings(git);
  const write = (files: readonly string[]) => {
    const lines = [
      `[core]\nrepositoryFormatVersion = ${isSha256 ? "1\n[extensions]\nobjectFormat = sha256" : "0"}`,
      ...files.map((file) => `[include]\npath = ${configValue(file)}`),
      "[gc]\nauto = 0\n[maintenance]\nauto = false",
      "[core]\nbare = false\nfsmonitor = false\nsplitIndex = false",
      // Installers write hooks wherever this points. Some refuse to work once it is set, so it is only ever overridden.
      ...(users.some(({ key }) => key === "core.hookspath") ? [`hooksPath = ${configValue(join(own, "hooks"))}`] : []),
    ];
    writeFileSync(join(own, "config"), `${lines.join("\n")}\n`);
  };
  const local = join(place.repository.commonDirectory, "config");
  write([local]);
  if (!users.some(({ key, scope }) => key.startsWith("includeif.") || scope === "worktree")) return;
  // A file that is included for the checkout's directory or branch alone has to be named here.
  const seen = new Set((await readSettings(git.inTree(place.path, own))).map(({ file }) => file));
  const missing = users.filter(({ file }) => !seen.has(file));
  const isWeaker = ({ scope }: Setting) => scope === "system" || scope === "global";
  const filesOf = (settings: Setting[]) => [...new Set(settings.map(({ file }) => file))];
  write([...filesOf(missing.filter(isWeaker)), local, ...filesOf(missing.filter((setting) => !isWeaker(setting)))]);
}

interface Setting {
  scope: string;
  file: string;
  key: string;
}

async function readSettings(git: Git): Promise<Setting[]> {
  const listed = await git.text(["config", "-z", "--list", "--name-only", "--show-scope", "--show-origin"]);
  return [...listed.matchAll(/([^\0]*)\0([^\0:]*):([^\0]*)\0([^\0]*)\0/g)].flatMap(([, scope, kind, file, key]) =>
    kind === "file" ? { scope: scope!, file: resolve(git.cwd, file!), key: key! } : [],
  );
}

function configValue(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
}
