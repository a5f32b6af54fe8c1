// Git runs here outside any sandbox, in a repository whose work tree agents can write to.
import { dirname, relative } from "node:path";
import { Refusal } from "../base/errors.ts";
import { oneLine } from "../base/text.ts";
import { MINUTE } from "../schedule/duration.ts";
import { runOnHost } from "../system/host-command.ts";
import { findExecutable, findUpwards } from "../system/paths.ts";

// Hooks and a file monitor may be files of the work tree, and any directory can be dressed up as a bare repository.
const SETTINGS = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "safe.bareRepository=explicit"];
/** What Git sets for its hooks, where they would override the workspace. */
const LOCATION_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/;
const EMPTY_VARIABLE = "CODEX_LOOP_EMPTY";
const LFS_COMMAND = /^git-lfs (filter-process|(smudge|clean)( --skip)? -- %f)( --skip)?$/;

export class Git {
  readonly #cwd: string;
  readonly #env: NodeJS.ProcessEnv;
  readonly #signal: AbortSignal;

  constructor(cwd: string, env: NodeJS.ProcessEnv, signal: AbortSignal) {
    const kept = Object.entries(env).filter(([name]) => !LOCATION_VARIABLES.test(name));
    this.#cwd = cwd;
    this.#env = { ...Object.fromEntries(kept), [EMPTY_VARIABLE]: "", LC_ALL: "C" };
    this.#signal = signal;
  }

  /** Its output, cut to the first 16 KiB. Exit status 1 is Git's "not found"; anything else but 0 throws. */
  async query(...args: string[]): Promise<string> {
    return (await this.#run(args, [0, 1])).stdout;
  }

  /** Runs a command that writes, with the programs that the repository's own config names turned off. */
  async change(...args: string[]): Promise<void> {
    const pattern = String.raw`^(filter\..*\.(smudge|clean|process)|hook\..*\.event)$`;
    const { stdout, stdoutCut } = await this.#run(["config", "-z", "--show-scope", "--get-regexp", pattern], [0, 1]);
    if (stdoutCut) throw new Refusal("the repository's config names too many filters and hooks to turn off");
    const keys = [...stdout.matchAll(/([^\0]*)\0([^\0\n]*)\n?([^\0]*)\0/g)].flatMap(
      ([, scope, key = "", value = ""]) => {
        if (key.startsWith("hook.")) return key;
        const isOwn = (scope === "local" || scope === "worktree") && !LFS_COMMAND.test(value);
        return isOwn ? [key, key.replace(/\w+$/, "required")] : [];
      },
    );
    await this.#run([...keys.map((key) => `--config-env=${key}=${EMPTY_VARIABLE}`), ...args], [0]);
  }

  /** Refuses a `.git` that was put into a tracked directory of another repository, as an agent working there could. */
  async requireGenuine(top: string): Promise<void> {
    for (let inner = top; inner !== dirname(inner);) {
      const outer = findUpwards(dirname(inner), ".git");
      if (outer === undefined) return;
      inner = dirname(outer);
      const list = ["--literal-pathspecs", "-C", inner, "ls-files", "--stage", "--", relative(inner, top)];
      // A submodule has the mode 160000. What Git cannot read as a repository tracks nothing.
      if (/^1[02]0/.test((await this.#run(list, [0, 128])).stdout))
        throw new Refusal(
          `${top} is tracked by ${inner} but has a .git of its own. Remove that if you did not make it`,
        );
    }
  }

  async #run(args: readonly string[], expected: readonly number[]) {
    const git = findExecutable("git");
    if (git === undefined) throw new Refusal("git is not on PATH");
    const argv = [git, ...SETTINGS.flatMap((setting) => ["-c", setting]), ...args];
    const place = { cwd: this.#cwd, env: this.#env, signal: this.#signal };
    const result = await runOnHost({ argv, ...place, timeoutMs: 10 * MINUTE });
    if (result.exitCode !== null && expected.includes(result.exitCode)) return result;
    const cause = /^(?:fatal|error): (.*)/m.exec(result.stderr)?.[1] ?? result.stderr;
    throw new Refusal(result.problem ? `git ${result.problem}` : `git: ${oneLine(cause)}`);
  }
}
