// A user with the real Codex binary, a stand-in model, and a command that keeps each notification.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Queue } from "../queue/queue.ts";
import type { Model } from "./model.ts";
import { trust, useRealCodex } from "./real-codex.ts";
import type { Owner } from "./scratch.ts";

export class RealUser extends Queue {
  model!: Model;

  static async create(owner: Owner, { trusted = true, asInstalled = false } = {}): Promise<RealUser> {
    const user = new RealUser(owner);
    user.model = await useRealCodex(user, { asInstalled });
    if (trusted) trust(user);
    user.configure({ notifications: { command: ["/bin/sh", "-c", `cat >>${user.directory}/heard`] } });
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

/** A script line that adds a file with Codex's own patch tool. */
export function patch(path: string): string {
  const cmd = `apply_patch <<'E'\n*** Begin Patch\n*** Add File: ${path}\n+text\n*** End Patch\nE`;
  return `@model tool exec_command ${JSON.stringify({ cmd })}`;
}
