// A user with the real Codex binary, a stand-in model, and a command that keeps each notification.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Queue } from "../queue/queue.ts";
import type { Model } from "./model.ts";
import { configureCodex, trust, useRealCodex } from "./real-codex.ts";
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

/** A made-up ChatGPT login, whose every request goes to the stand-in. */
export function logIn(user: RealUser, expiresAt: number): void {
  const part = (value: object) => Buffer.from(JSON.stringify(value)).toString("base64url");
  const account = { chatgpt_plan_type: "plus", chatgpt_account_id: "account", chatgpt_user_id: "user" };
  const token = `${part({ alg: "none" })}.${part({ email: "a@example.com", exp: expiresAt, "https://api.openai.com/auth": account })}.x`;
  const tokens = { id_token: token, access_token: token, refresh_token: "refresh", account_id: "account" };
  user.write("home/.codex/auth.json", JSON.stringify({ auth_mode: "chatgpt", tokens, last_refresh: new Date() }));
  configureCodex(user, `chatgpt_base_url = "${user.model.url}/backend-api"`);
  user.env.CODEX_REFRESH_TOKEN_URL_OVERRIDE = `${user.model.url}/refresh`;
}

/** A script line that adds a file with Codex's own patch tool. */
export function patch(path: string): string {
  const cmd = `apply_patch <<'E'\n*** Begin Patch\n*** Add File: ${path}\n+text\n*** End Patch\nE`;
  return `@model tool exec_command ${JSON.stringify({ cmd })}`;
}
