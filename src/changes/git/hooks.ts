// Puts a commit through the user's hooks before it is made. Their checkout and index are as before when that is over.
import { cpSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeDirectory } from "../../system/files.ts";
import { fileTimestamp } from "../../system/ids.ts";
import { findExecutable } from "../../system/paths.ts";
import { someOf } from "../../task/change.ts";
import { type Ended, runAsUser, type UserCommand } from "./as-user.ts";
import type { Branch } from "./branch.ts";
import { touchedPaths, uncommitted } from "./checkout.ts";
import type { Git } from "./git.ts";
import { moveCheckout, putBack, settleEarlierLanding } from "./half-landed.ts";
import { recordStem } from "./record.ts";
import { compareWithSnapshot, takeSnapshot, undoCommand } from "./snapshot.ts";
import { inSpareCheckout } from "./spare-checkout.ts";
import { pathList, readable } from "./tree-files.ts";

const HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg"] as const;

export interface Proposal {
  parent: string;
  tree: string;
  message: string;
}

/** The tree and the message as the hooks have left them. */
export interface HookVerdict extends Proposal {
  refusal?: Ended & { hook: string };
}

export interface Committing extends Pick<UserCommand, "signal" | "echo"> {
  branch: Branch;
  /** Git in the user's checkout, with the environment of their shell. */
  git: Git;
}

export async function hasHooks({ git, signal }: Committing): Promise<boolean> {
  const where = ["git", "rev-parse", "--path-format=absolute", "--git-path", "hooks"];
  const [{ stdout }, config] = await Promise.all([runAsUser(git, where, { signal }), git.config()]);
  const events = [...config].flatMap(([key, event]) => (key.startsWith("hook.") ? event : []));
  return HOOKS.some((hook) => events.includes(hook) || findExecutable(hook, stdout.trimEnd()));
}

/** For a commit on another branch than the one that is checked out. */
export function runHooksAside(committing: Committing, proposal: Proposal): Promise<HookVerdict> {
  return withFolder(committing.branch, (folder) =>
    inSpareCheckout(committing.git, join(folder, "checkout"), proposal, (spare) =>
      runHooks(committing, spare, folder, proposal),
    ),
  );
}

/**
 * Hooks need the checkout's tools and the change's files, so the files are written there for as long as the hooks run.
 * The index is a copy that holds only the change, as under `git commit --only`.
 */
export function runHooksInCheckout(committing: Committing, proposal: Proposal): Promise<HookVerdict> {
  const { branch, git } = committing;
  const { gitDirectory } = branch.place.repository;
  const { parent, tree } = proposal;
  return withFolder(branch, async (folder) => {
    const paths = (await touchedPaths(git, parent, tree)).map(({ path }) => path);
    const usersOwn = [...(await uncommitted(git, "all")).keys()];
    const skipped = [branch.place.root, ...paths.map((path) => join(git.cwd, readable(path)))];
    await takeSnapshot({ directory: git.cwd, store: join(folder, "snapshot"), env: git.command([]).env, skipped });
    const trial = git.inTree(git.cwd, gitDirectory, { GIT_INDEX_FILE: join(folder, "index") });
    const index = join(gitDirectory, "index");
    if (existsSync(index)) cpSync(index, join(folder, "index"), { preserveTimestamps: true });
    await trial.withFilters(["read-tree", "--reset", parent]);
    await trial.succeeds(["update-index", "-q", "--refresh"]);
    try {
      await moveCheckout(branch, trial, { from: parent, to: tree }, ["read-tree", "-m", "-u", parent, tree]);
    } catch (error) {
      await settleEarlierLanding(branch);
      throw error;
    }
    let verdict: HookVerdict | undefined;
    try {
      verdict = await runHooks(committing, git, folder, proposal, { GIT_INDEX_FILE: join(folder, "index") });
      return { ...verdict, tree: await treeWithout(trial, usersOwn, verdict.tree, tree) };
    } finally {
      await putBack(branch, paths);
      branch.write({ landing: undefined });
      await protectOtherFiles(committing, folder, verdict !== undefined && verdict.tree !== tree);
    }
  });
}

async function withFolder<T>({ place }: Branch, use: (folder: string) => Promise<T>): Promise<T> {
  const folder = `${recordStem(place.root, place)}.hooks`;
  // An accept that was killed has left the folder.
  rmSync(folder, { recursive: true, force: true });
  makeDirectory(folder);
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Calls the hooks as `git commit -m` does. That command would have made its commit before anyone saw their edits. */
async function runHooks(
  { signal, echo }: Committing,
  git: Git,
  folder: string,
  proposal: Proposal,
  env: NodeJS.ProcessEnv = {},
): Promise<HookVerdict> {
  const file = join(folder, "COMMIT_EDITMSG");
  writeFileSync(file, `${proposal.message}\n`);
  const argumentsOf = { "pre-commit": [], "prepare-commit-msg": [file, "message"], "commit-msg": [file] };
  const [, name, email] = /^(.*) <(.*)>/.exec(await git.text(["var", "GIT_AUTHOR_IDENT"], { allow: [128] })) ?? [];
  const variables = { ...env, GIT_EDITOR: ":", GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email };
  let refusal: HookVerdict["refusal"];
  for (const hook of HOOKS) {
    const argv = ["git", "hook", "run", "--ignore-missing", hook, "--", ...argumentsOf[hook]];
    const ended = await runAsUser(git, argv, { signal, echo, env: variables });
    if (ended.exitCode === 0) continue;
    refusal = { ...ended, hook };
    break;
  }
  // Some hooks format a file, and leave the staging to the user.
  const touched = await touchedPaths(git, proposal.parent, proposal.tree);
  const files = touched.flatMap(({ path, action, isSubmodule }) => (action === "deletes" || isSubmodule ? [] : path));
  const update = ["update-index", "--add", "--remove", "--ignore-skip-worktree-entries", "-z", "--stdin"];
  await git.withFilters(update, { env, input: pathList(files) });
  const tree = await git.text(["write-tree"], { env });
  return { ...proposal, tree, message: readFileSync(file, "utf8"), refusal };
}

/** A hook that stages everything must not put the user's own work into the commit. */
async function treeWithout(trial: Git, usersOwn: string[], staged: string, proposed: string): Promise<string> {
  if (staged === proposed || usersOwn.length === 0) return staged;
  const reset = ["--literal-pathspecs", "reset", "--quiet", proposed, "--pathspec-from-file=-", "--pathspec-file-nul"];
  await trial.withFilters(reset, { input: pathList(usersOwn) });
  return trial.text(["write-tree"]);
}

/** The user may have saved a file while the hooks ran, so edits are taken back only after hooks that were seen to write. */
async function protectOtherFiles({ branch, git }: Committing, folder: string, haveWritten: boolean): Promise<void> {
  const found = await compareWithSnapshot(join(folder, "snapshot"), join(folder, "patch"), git.command([]).env);
  if (!found?.files.length) return;
  const patch = `${recordStem(branch.place.root, branch.place)}.${fileTimestamp(Date.now())}.patch`;
  renameSync(join(folder, "patch"), patch);
  const what = `${someOf(found.files.map(({ path }) => path))} changed while your hooks ran`;
  const isTakenBack = haveWritten && (await git.succeeds(["apply", "-R", "--whitespace=nowarn", patch]));
  branch.notes.push(
    isTakenBack
      ? `${what}. That was taken back, and is kept in ${patch}`
      : `${what}. To take that back: ${undoCommand(found.top, patch)}`,
  );
}
