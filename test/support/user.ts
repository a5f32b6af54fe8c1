// A user with a command that keeps each notification. Their Codex is the fake, which costs far less than the real one.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Queue } from "../queue/queue.ts";
import type { Owner } from "./scratch.ts";

export class User extends Queue {
  constructor(owner: Owner) {
    super(owner);
    this.configure({ notifications: { command: ["/bin/sh", "-c", `cat >>${this.directory}/heard`] } });
  }

  static async withProject(owner: Owner): Promise<User> {
    const user = new User(owner);
    await user.commitFiles({ file: "one\n" });
    return user;
  }

  heard(): { event: string; title: string; text: string }[] {
    const path = join(this.directory, "heard");
    return existsSync(path)
      ? readFileSync(path, "utf8")
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line))
      : [];
  }

  has(path: string): boolean {
    return existsSync(join(this.work, path));
  }

  /** Adds a one-shot and makes it due. */
  async addOnce(id: string, prompt: string, ...flags: string[]) {
    await this.ok("add", "--id", id, "--at", "2099-01-01T00:00Z", "--prompt", prompt, ...flags);
    this.store.update((draft) =>
      draft.change(id, (task) => ({ ...task, status: { ...task.status, dueAt: Date.now() } })),
    );
  }

  async lastRun(id: string) {
    const [run] = await this.json("runs", id);
    return { ...run, reply: run.lastMessagePath && readFileSync(run.lastMessagePath, "utf8") };
  }
}
