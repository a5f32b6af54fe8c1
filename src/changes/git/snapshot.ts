// Measures a change made in place. The index and the objects are our own, so the user's repository is only read.
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeDirectory } from "../../system/files.ts";
import type { ChangedFile } from "../../task/change.ts";
import { findRepository, Git, type Repository } from "./git.ts";
import { changedFiles } from "./commits.ts";
import { stage } from "./staging.ts";

const BEFORE = "before.json";

/** Keeps how `directory` looks now in the folder `store`. */
export async function takeSnapshot(directory: string, store: string, env: NodeJS.ProcessEnv): Promise<void> {
  const repository = await findRepository(new Git(directory, env));
  dropSnapshot(store);
  makeDirectory(join(store, "objects/info"));
  writeFileSync(join(store, "objects/info/alternates"), `${join(repository.commonDirectory, "objects")}\n`);
  const index = join(repository.gitDirectory, "index");
  // Git compares the index's time with each file's, to know which it has to read.
  if (existsSync(index)) cpSync(index, join(store, "index"), { preserveTimestamps: true });
  const { tree } = await stageAside(repository, store, env);
  writeFileSync(join(store, BEFORE), JSON.stringify({ repository, tree }));
}

export function dropSnapshot(store: string): void {
  rmSync(store, { recursive: true, force: true });
}

/** What has changed since the snapshot, or undefined when none was taken. */
export async function changesSinceSnapshot(store: string, env: NodeJS.ProcessEnv): Promise<ChangedFile[] | undefined> {
  if (!existsSync(join(store, BEFORE))) return undefined;
  const before = JSON.parse(readFileSync(join(store, BEFORE), "utf8")) as { repository: Repository; tree: string };
  const { git, tree } = await stageAside(before.repository, store, env);
  return changedFiles(git, before.tree, tree);
}

async function stageAside({ top, gitDirectory, subdirectory }: Repository, store: string, env: NodeJS.ProcessEnv) {
  const own = { GIT_INDEX_FILE: join(store, "index"), GIT_OBJECT_DIRECTORY: join(store, "objects") };
  const git = new Git(top, env).inTree(top, gitDirectory, own);
  return { git, tree: (await stage(git, "measure", {}, subdirectory || ".")).tree };
}
