// Git runs here outside any sandbox, on trees that Codex has written, so it may run nothing that a tree can name.
import { dirname, relative } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { oneLine } from "../../base/text.ts";
import { isBefore } from "../../base/versions.ts";
import { MINUTE } from "../../schedule/duration.ts";
import { runOnHost } from "../../system/host-command.ts";
import { findExecutable, findUpwards } from "../../system/paths.ts";

/** The first that can merge without a work tree, with `merge-tree --write-tree`. */
const OLDEST_GIT = "2.38";
/** Git's exit status for an option that it does not know. */
const USAGE_ERROR = 129;

const SETTINGS = [
  // Hooks and a file monitor may be files of the work tree, and any directory can be dressed up as a bare repository.
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "safe.bareRepository=explicit",
  "submodule.recurse=false",
  "maintenance.auto=false",
  "core.splitIndex=false",
  "core.safecrlf=false",
  // With this on, Git would never look at a file again once it has checked it out.
  "core.ignoreStat=false",
  "worktree.useRelativePaths=false",
];
/** What Git sets for its hooks, where they would override the workspace. */
const LOCATION_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/;
const KEYS_READ = String.raw`^(filter\..*\.(smudge|clean|process|required)|hook\..*\.event|merge\..*\.driver|user\.(name|email)|commit\.gpgsign)$`;
/** A key may hold "=", so these values reach Git through the environment. */
const REPLACEMENTS = {
  CODEX_LOOP_EMPTY: "",
  CODEX_LOOP_PLAIN_MERGE: "git merge-file -L ours -L base -L theirs %A %O %B",
};

export interface GitOptions {
  input?: string | Buffer;
  env?: NodeJS.ProcessEnv;
  /** The exit statuses, beside 0, that are answers. */
  allow?: readonly number[];
  /** Git starts only once this has returned, and not at all if this process dies first. */
  beforeStart?: (pid: number) => void;
}

const AFTER_ONE_LINE = ["/bin/sh", "-c", 'read -r go && exec "$@"', "sh"];

export class Git {
  readonly cwd: string;
  readonly #env: NodeJS.ProcessEnv;
  readonly #signal: AbortSignal | undefined;
  #config: Promise<Map<string, string>> | undefined;
  #sameRepository: Git | undefined;

  /** `location` holds Git's own variables, such as GIT_DIR. */
  constructor(cwd: string, env: NodeJS.ProcessEnv, signal?: AbortSignal, location?: NodeJS.ProcessEnv) {
    const kept = Object.entries(env).filter(([name]) => !LOCATION_VARIABLES.test(name));
    this.cwd = cwd;
    this.#env = { ...Object.fromEntries(kept), ...location };
    this.#signal = signal;
  }

  /** For a tree that Codex has written, whose own `.git` is never followed. */
  inTree(workTree: string, gitDirectory: string, more?: NodeJS.ProcessEnv): Git {
    return new Git(workTree, this.#env, this.#signal, { GIT_DIR: gitDirectory, GIT_WORK_TREE: workTree, ...more });
  }

  /** As `inTree`, where `gitDirectory` is this repository's own, so that its config need not be read again. */
  inOtherTree(workTree: string, gitDirectory: string, more?: NodeJS.ProcessEnv): Git {
    const other = this.inTree(workTree, gitDirectory, more);
    other.#sameRepository = this;
    return other;
  }

  /** The output, without its last line break, of a command that touches only objects and refs. */
  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.#run(args, options)).output.toString().replace(/\n$/, "");
  }

  async succeeds(args: readonly string[]): Promise<boolean> {
    return (await this.#run(args, { allow: [1, 128] })).exitCode === 0;
  }

  /** Runs a command that reads attributes, with every filter and merge driver turned off. */
  async onFiles(args: readonly string[], options?: GitOptions): Promise<{ exitCode: number; output: Buffer }> {
    const overrides = [...(await this.config()).keys()].flatMap((key) => {
      if (key.startsWith("merge.")) return `${key}=CODEX_LOOP_PLAIN_MERGE`;
      if (key.startsWith("hook.")) return `${key}=CODEX_LOOP_EMPTY`;
      if (!key.startsWith("filter.")) return [];
      return [key, key.replace(/\w+$/, "required")].map((name) => `${name}=CODEX_LOOP_EMPTY`);
    });
    return this.#run([...overrides.map((override) => `--config-env=${override}`), ...args], options);
  }

  /** Runs a command on the user's checkout with their filters, as for Git LFS. Only `accept` has their consent to that. */
  async withFilters(args: readonly string[], options?: GitOptions): Promise<Buffer> {
    return (await this.#run(args, options)).output;
  }

  /** Runs a command that moves a ref, which newer Gits tell the hooks in their config. */
  async updateRef(...args: string[]): Promise<void> {
    await this.onFiles(["update-ref", ...args]);
  }

  /** Each of `refs` is a name, a space and the commit that it must still be at. All of them go, or none. */
  async deleteRefs(refs: readonly string[]): Promise<void> {
    const input = refs.map((ref) => `delete ${ref}\n`).join("");
    if (input !== "") await this.onFiles(["update-ref", "--no-deref", "--stdin"], { input });
  }

  /** Why this Git cannot keep a task's change, if it is missing or too old. */
  async whyUnfit(): Promise<string | undefined> {
    const git = findExecutable("git", this.#env.PATH);
    const needed = `codex-loop needs Git ${OLDEST_GIT} or later`;
    if (git === undefined) return `git is not on PATH, and ${needed}`;
    const { stdout } = await runOnHost({ argv: [git, "--version"], cwd: "/", env: this.#env, timeoutMs: MINUTE });
    const version = /^git version (\d+\.\d+)/.exec(stdout)?.[1];
    return version && isBefore(version, OLDEST_GIT) ? `${git} is Git ${version}, and ${needed}` : undefined;
  }

  /** The settings that name programs or the user. */
  config(): Promise<Map<string, string>> {
    if (this.#sameRepository) return this.#sameRepository.config();
    return (this.#config ??= this.text(["config", "-z", "--get-regexp", KEYS_READ], { allow: [1] }).then(
      (text) => new Map([...text.matchAll(/([^\0\n]+)\n?([^\0]*)\0/g)].map(([, key, value]) => [key!, value!])),
    ));
  }

  async findCommit(revision: string): Promise<string | undefined> {
    const args = ["rev-parse", "--quiet", "--verify", "--end-of-options", `${revision}^{commit}`];
    return (await this.text(args, { allow: [1] })) || undefined;
  }

  /** A fresh clone lacks what an earlier one made and no branch holds. */
  async hasObjects(...ids: string[]): Promise<boolean> {
    return !(await this.text(["cat-file", "--batch-check"], { input: ids.join("\n") })).includes(" missing");
  }

  treeOf(commit: string): Promise<string> {
    return this.text(["rev-parse", `${commit}^{tree}`]);
  }

  isAncestor(older: string, newer: string): Promise<boolean> {
    return this.succeeds(["merge-base", "--is-ancestor", older, newer]);
  }

  /** Refuses a `.git` that was put into a tracked directory of another repository, as an agent working there could. */
  async requireGenuine(top: string): Promise<void> {
    for (let inner = top; inner !== dirname(inner);) {
      const outer = findUpwards(dirname(inner), ".git");
      if (outer === undefined) return;
      inner = dirname(outer);
      const list = ["--literal-pathspecs", "-C", inner, "ls-files", "--stage", "--", relative(inner, top)];
      // A submodule has the mode 160000. What Git cannot read as a repository tracks nothing.
      if (/^1[02]0/.test(await this.text(list, { allow: [128] })))
        throw new Refusal(
          `${top} is tracked by ${inner} but has a .git of its own. Remove that if you did not make it`,
        );
    }
  }

  /** How to start Git, for a command that needs the terminal. */
  command(args: readonly string[]): { argv: string[]; cwd: string; env: NodeJS.ProcessEnv } {
    const git = findExecutable("git", this.#env.PATH);
    if (git === undefined) throw new Refusal("git is not on PATH");
    return { argv: [git, ...SETTINGS.flatMap((setting) => ["-c", setting]), ...args], cwd: this.cwd, env: this.#env };
  }

  async #run(args: readonly string[], { input, env, allow = [], beforeStart }: GitOptions = {}) {
    const chunks: Buffer[] = [];
    const { argv, cwd } = this.command(args);
    const { exitCode, problem, stderr } = await runOnHost({
      argv: beforeStart ? [...AFTER_ONE_LINE, ...argv] : argv,
      cwd,
      env: { ...this.#env, ...REPLACEMENTS, LC_ALL: "C", ...env },
      signal: this.#signal,
      timeoutMs: 10 * MINUTE,
      input: beforeStart ? Buffer.concat([Buffer.from("\n"), Buffer.from(input ?? "")]) : input,
      onSpawn: beforeStart,
      onOutput: (chunk) => chunks.push(chunk),
    });
    if (exitCode === 0 || (exitCode !== null && allow.includes(exitCode)))
      return { exitCode, output: Buffer.concat(chunks) };
    const unfit = exitCode === USAGE_ERROR && (await this.whyUnfit());
    if (unfit) throw new Refusal(unfit);
    const cause = /^(?:fatal|error): (.*(?:\n\t.*)*)/m.exec(stderr)?.[1] ?? stderr;
    throw new Refusal(problem ? `git ${problem}` : `git: ${oneLine(cause)}`);
  }
}

/** A config value as Git reads a switch. A key with no value is on. */
export function isTrue(value: string | undefined): boolean {
  return /^(true|yes|on|1|)$/i.test(value ?? "no");
}

export interface Repository {
  top: string;
  /** Where objects and refs are, which all of its worktrees share. */
  commonDirectory: string;
  gitDirectory: string;
  /** The workspace's place under `top`. */
  subdirectory: string;
}

/** The repository around `git.cwd`. */
export async function findRepository(git: Git): Promise<Repository> {
  const questions = ["--show-toplevel", "--git-common-dir", "--git-dir", "--show-prefix"];
  const answers = await git.text(["rev-parse", "--path-format=absolute", ...questions]);
  const [top = "", commonDirectory = "", gitDirectory = "", subdirectory = ""] = answers.split("\n");
  await git.requireGenuine(top);
  return { top, commonDirectory, gitDirectory, subdirectory };
}
