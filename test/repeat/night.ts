// A project with a check, and a fake Codex that does the next of a list of things in each of its turns.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Queue } from "../queue/queue.ts";
import type { Owner } from "../support/scratch.ts";

export const CHECK = "sh check.sh";
/** The check is red while there is a file called `broken`. */
export const CHECKED = { "check.sh": "if [ -e broken ]; then echo 'not ok 1 parses tabs'; exit 1; fi\n" };

export class Night extends Queue {
  static async with(owner: Owner, files: Record<string, string> = CHECKED): Promise<Night> {
    const night = new Night(owner);
    await night.commitFiles(files);
    return night;
  }

  /** Adds the task "a", with no daemon, and gives its turns their scripts in order. */
  async add(turns: string[], ...flags: string[]): Promise<void> {
    this.script(turns);
    const prompt = `!n=$(wc -l <"$FAKE_CALLS/order"); tool; . ${this.directory}/turn-$((n))`;
    await this.ok("add", "--id", "a", "--at", "now", "--prompt", prompt, ...flags);
  }

  script(turns: string[], first = 1): void {
    for (const [index, turn] of turns.entries()) this.write(join(this.directory, `turn-${first + index}`), turn);
  }

  /** The task's runs, oldest first. */
  async history() {
    return (await this.json("runs", "a", "--limit", "100")).toReversed();
  }

  async prompts(): Promise<string[]> {
    return (await this.history()).map(({ promptPath }) => readFileSync(promptPath, "utf8"));
  }

  get branch(): string {
    return this.store.require("a").status.change!.worktree!.branch;
  }

  async subjects(range = `main..${this.branch}`): Promise<string[]> {
    return (await this.shell(`git log --reverse --format=%s ${range}`)).split("\n").filter(Boolean);
  }
}
