// A real repository with one task, "a", that works in a worktree.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Queue } from "../queue/queue.ts";
import type { Owner } from "../support/scratch.ts";

export const text = (...path: string[]) => readFileSync(join(...path), "utf8");

export class Project extends Queue {
  /** What the fake Codex runs in its turn. It is outside the repository, so a test can change it between runs. */
  readonly script = join(this.directory, "job.sh");

  static async with(owner: Owner, files: Record<string, string>, ...flags: string[]): Promise<Project> {
    const project = new Project(owner);
    await project.commitFiles(files);
    await project.addDue("a", `!. ${project.script}`, "--worktree", ...flags);
    return project;
  }

  /** Makes one run, and gives its record. */
  async turn(script: string) {
    this.write(this.script, script);
    await this.run("run-due", "--now", new Date(this.store.require("a").status.dueAt! + 3_600_000).toISOString());
    return JSON.parse(text(this.root, "history.jsonl").trim().split("\n").at(-1)!);
  }

  get pending() {
    return this.store.require("a").status.change?.pending;
  }

  get checkout() {
    return this.store.require("a").status.change!.worktree!;
  }

  /** The user's own next commit. */
  commit(script: string): Promise<string> {
    return this.shell(`${script}; git add -A; git commit -qm mine`);
  }

  async worktrees(): Promise<string[]> {
    const parent = join(this.root, "worktrees");
    return readdirSync(parent).flatMap((name) => (name.includes(".") ? [] : join(parent, name)));
  }

  /** The pending change, as `git diff --name-status` would show it. */
  files(): Promise<string> {
    return this.shell(`git diff --name-status main...${this.checkout.branch} | tr '\\t\\n' ' ,'`);
  }
}
