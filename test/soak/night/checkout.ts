// A user's real repository, with one edit of their own that is never committed.
import assert from "node:assert/strict";
import type { Scratch } from "../../support/scratch.ts";
import { until } from "../../support/until.ts";

const UNTOUCHED = "M mine\nmy edit";
const GIT_FINISHES_MS = 5000;

export class Checkout {
  readonly path: string;
  readonly #scratch: Scratch;

  private constructor(scratch: Scratch, name: string) {
    this.#scratch = scratch;
    this.path = scratch.folder(name);
  }

  static async create(scratch: Scratch, name: string): Promise<Checkout> {
    const checkout = new Checkout(scratch, name);
    await checkout.shell(`git init -q --template= -b main; git config user.name Test; git config user.email t@example.com
      echo deps >.gitignore; touch mine; git add .; git commit -qm first; echo my edit >mine`);
    return checkout;
  }

  async shell(script: string): Promise<string> {
    const { code, stdout, stderr } = await this.#scratch.spawn("/bin/sh", ["-ec", script], { cwd: this.path }).done;
    assert.equal(code, 0, stderr);
    return stdout.trim();
  }

  async moveBase(): Promise<void> {
    await this.shell("echo more >>theirs; git add theirs; git commit -qm mine theirs");
  }

  /** The Git of an `accept` that was killed goes on by itself, so only what lasts is amiss. */
  async halfMerged(): Promise<string | undefined> {
    let found = "";
    const look = "git --no-optional-locks status --short; find .git -maxdepth 1 -name '*.lock'; cat mine";
    const isWhole = async () => (found = await this.shell(look)) === UNTOUCHED;
    await until("the checkout is whole", isWhole, GIT_FINISHES_MS).catch(() => {});
    return found === UNTOUCHED ? undefined : found.slice(0, 200).replaceAll("\n", ", ");
  }

  /** The files of every commit that `refs` names. */
  async filesUnder(refs: string): Promise<Set<string>> {
    const list = `for commit in $(git for-each-ref --format='%(objectname)' ${refs}); do git ls-tree -r --name-only $commit; done`;
    return new Set((await this.shell(list)).split("\n"));
  }

  async emptyCommits(): Promise<number> {
    const trees = (await this.shell("git log --format=%T main")).split("\n");
    return trees.length - new Set(trees).size;
  }
}
