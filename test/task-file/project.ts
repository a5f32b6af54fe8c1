// A real repository whose remote is on a stand-in for GitHub, for the recipes to work on.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { GitHub, REMOTE_URL } from "../support/github.ts";
import { PROJECT, type Result, Scratch } from "../support/scratch.ts";

/** Like macOS's bash 3.2, posh cannot read `case … pattern)` inside `$( )`. The variable is for trying another shell. */
const STRICT_SHELL = process.env.CODEX_LOOP_TEST_SH || "posh";

/** The host commands of a built-in recipe, by key. */
export function commandsOf(recipe: string): Record<string, string> {
  const text = readFileSync(join(PROJECT, `references/recipes/${recipe}.md`), "utf8");
  return Object.fromEntries([...text.matchAll(/^([\w-]+): \|\n((?: .*\n)+)/gm)].map(([, key, lines]) => [key, lines]));
}

export class Project extends Scratch {
  github!: GitHub;

  static async create(owner: ConstructorParameters<typeof Scratch>[0], files: Record<string, string> = {}) {
    const project = new Project(owner);
    project.github = await GitHub.serve(project);
    project.write("home/.gitconfig", "[user]\nname = Ann\nemail = ann@example.com\n[init]\ndefaultBranch = main\n");
    project.write("home/.npmrc", "update-notifier=false\noffline=true\n");
    for (const [name, text] of Object.entries(files)) project.write(`work/${name}`, text);
    rmSync(join(project.work, ".git"), { recursive: true });
    await project.sh(`git init -q --bare ../origin.git; git init -q; git add .; git commit -qm first --allow-empty
      git remote add origin ${REMOTE_URL}; git push -qu origin main`);
    return project;
  }

  async sh(script: string): Promise<string> {
    const { code, stdout, stderr } = await this.spawn("sh", ["-ec", script]).done;
    assert.equal(code, 0, `${script}\n${stdout}${stderr}`);
    return stdout.trim();
  }

  /** One command of a recipe, under the strict shell. */
  perform(recipe: string, key: string, env: Record<string, string> = {}): Promise<Result> {
    return this.spawn(STRICT_SHELL, ["-c", commandsOf(recipe)[key]!], { env }).done;
  }

  /** One more turn of the task `job`. */
  async turn(): Promise<string> {
    const { stdout, stderr } = await this.runNext("job");
    return stdout + stderr;
  }
}
