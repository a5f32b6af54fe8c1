// A real repository with a local remote, and a scripted GitHub, for the recipes to work on.
import assert from "node:assert/strict";
import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { PROJECT, Scratch } from "../support/scratch.ts";

export class Project extends Scratch {
  readonly github = this.folder("github");

  static async create(owner: ConstructorParameters<typeof Scratch>[0], files: Record<string, string> = {}) {
    const project = new Project(owner);
    project.env.FAKE_GITHUB = project.github;
    symlinkSync(join(PROJECT, "test/task-file/gh"), join(project.bin, "gh"));
    project.write("home/.gitconfig", "[user]\nname = Ann\nemail = ann@example.com\n[init]\ndefaultBranch = main\n");
    project.write("home/.npmrc", "update-notifier=false\noffline=true\n");
    for (const [name, text] of Object.entries(files)) project.write(`work/${name}`, text);
    rmSync(join(project.work, ".git"), { recursive: true });
    await project.sh(`git init -q --bare ../origin.git; git init -q; git add .; git commit -qm first --allow-empty
      git remote add origin "$PWD/../origin.git"; git push -qu origin main`);
    return project;
  }

  async sh(script: string): Promise<string> {
    const { code, stdout, stderr } = await this.spawn("sh", ["-ec", script]).done;
    assert.equal(code, 0, `${script}\n${stdout}${stderr}`);
    return stdout.trim();
  }

  answer(name: "runs" | "pulls" | "commits" | "issues", entries: object[]): void {
    this.write(`github/${name}.json`, JSON.stringify(entries));
  }

  /** One more turn of the task `job`. */
  async turn(): Promise<string> {
    const { stdout, stderr } = await this.runNext("job");
    return stdout + stderr;
  }
}

/** A run with no conclusion is still going. */
export function workflowRun(databaseId: number, headSha: string, conclusion: string, more: object = {}) {
  const status = conclusion === "" ? "in_progress" : "completed";
  const url = `https://github.com/o/r/actions/runs/${databaseId}`;
  return { databaseId, headSha, headBranch: "main", workflowName: "CI", status, conclusion, url, ...more };
}

/** As gh prints a job whose steps it cannot tell apart: all of it, with the clean-up after the error. */
export function failedLog(cause: string): string {
  const lines = [...Array(2000).fill("installing"), cause, "##[error]Process completed with exit code 1."];
  return [...lines, ...Array(200).fill("Post job cleanup.")]
    .map((line) => `test\tUNKNOWN STEP\t2030-01-01T09:00:00.1234567Z ${line}\n`)
    .join("");
}
