// The project around a directory, with its set-up and check: those that `init` remembered, or else those that are found.
import { dirname, join, relative } from "node:path";
import { Refusal } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { findRepository, Git, type Repository } from "../changes/git/git.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { trustLevel } from "../sandbox/trust.ts";
import { readRemembered, type Remembered } from "../store/projects.ts";
import { realDirectory } from "../system/paths.ts";
import { type Commands, commandsIn, FILES_READ, type Folder, topOfProject } from "./toolchains.ts";

export interface Project extends Commands {
  /** The real path in which the commands run. */
  directory: string;
  repository: Repository;
  /** The branch or revision whose files were read. */
  base: string;
  remembered?: Remembered;
  /** What the files say, whatever is remembered. */
  found: Commands;
}

interface ProjectRequest {
  root: string;
  cwd: string;
  /** The user named `cwd`, so the directories above it do not count. */
  isExact: boolean;
  /** The commands will run in a worktree, so a repository with no commit is refused. */
  needsCopy?: boolean;
  base?: string;
  env: NodeJS.ProcessEnv;
}

/** Only committed files are read, since a worktree has no others. `cwd` must be in a repository. */
export async function findProject({ root, cwd, isExact, needsCopy, base, env }: ProjectRequest): Promise<Project> {
  const git = new Git(cwd, env);
  const [repository, commit, branch] = await Promise.all([
    findRepository(git),
    git.findCommit(base ?? "HEAD"),
    base ?? git.text(["symbolic-ref", "--quiet", "--short", "HEAD"], { allow: [1] }),
  ]);
  if (commit === undefined && base !== undefined)
    throw new Refusal(`--base ${quoted(base)} names no commit in ${repository.top}. Fetch it, or correct it.`);
  if (commit === undefined && needsCopy)
    throw new Refusal(`${repository.top} has no commit for a copy to start from. Commit first.`);
  const candidates = upToTop(realDirectory(cwd), repository.top).slice(0, isExact ? 1 : undefined);
  const remembered = candidates.map((directory) => readRemembered(root, directory)).find(Boolean);
  const folders = await Promise.all(
    (remembered ? [remembered.directory] : candidates).map((directory) =>
      readFolder(new Git(repository.top, env), commit ?? "HEAD", directory),
    ),
  );
  const folder = topOfProject(folders) ?? folders.at(-1)!;
  const found = commandsIn(folder);
  const { setup, verify } = { ...found, ...remembered };
  return {
    directory: folder.directory,
    repository,
    base: branch || commit!.slice(0, 7),
    remembered,
    found,
    setup: setup ?? undefined,
    verify: verify ?? undefined,
  };
}

/** A set-up runs the project's code on the host. Unless `init` remembered it, Codex must already trust the project. */
export function mayRunSetup(project: Project, setup: string, sandbox: Sandbox | undefined): boolean {
  const { remembered, directory, repository } = project;
  return remembered?.setup === setup || trustLevel(sandbox?.policy?.trust ?? {}, directory, repository) === "trusted";
}

function upToTop(directory: string, top: string): string[] {
  return directory === top || directory === dirname(directory)
    ? [directory]
    : [directory, ...upToTop(dirname(directory), top)];
}

async function readFolder(git: Git, commit: string, directory: string): Promise<Folder & { directory: string }> {
  const path = relative(git.cwd, directory);
  const listing = await git.text(["ls-tree", "-z", "--name-only", `${commit}:${path}`], { allow: [128] });
  const names = new Set(listing.split("\0"));
  const read = async (name: string) => {
    const text = await git.text(["cat-file", "blob", `${commit}:${join(path, name)}`], { allow: [128] });
    return [name, text.replace(/^\uFEFF/, "")] as const;
  };
  const texts = new Map(await Promise.all(FILES_READ.filter((name) => names.has(name)).map(read)));
  return { directory, has: (name) => names.has(name), read: (name) => texts.get(name) ?? "" };
}
