// A user with the real Codex binary and a stand-in model.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BUNDLED_MODEL, type Model } from "./model.ts";
import { configureCodex, trust, useRealCodex } from "./real-codex.ts";
import type { Owner } from "./scratch.ts";
import { User } from "./user.ts";

export class RealUser extends User {
  model!: Model;

  static async create(owner: Owner, { trusted = true, asInstalled = false, onPlan = false } = {}): Promise<RealUser> {
    const user = new RealUser(owner);
    user.model = await useRealCodex(user, { asInstalled });
    if (trusted) trust(user);
    if (onPlan) usePlan(user);
    return user;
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

/** For a test that runs both ways. The title goes at the end of the test's own. */
export const LOGINS = [
  { onPlan: false, title: "with a custom provider" },
  { onPlan: true, title: "on a ChatGPT plan" },
];

/** A ChatGPT login and a bundled model. The provider stays ours, since the built-in one cannot be told not to retry. */
function usePlan(user: RealUser): void {
  logIn(user, 4_102_444_800);
  editCodexConfig(user, `model = "stand-in"`, `model = "${BUNDLED_MODEL}"`);
  editCodexConfig(user, "wire_api", "requires_openai_auth = true, $&");
  // The stand-in opens no tunnel, so a request for any real address ends there.
  user.env.HTTPS_PROXY = user.model.url;
  serveAccount(user);
}

/** Answers Codex's questions about the account. `usage` gives the body of `wham/usage`, if the plan has a meter. */
export function serveAccount(user: RealUser, usage?: () => object): void {
  const account = {
    id: "account",
    workspace_backend_origin: user.model.url.replace("http:", "https:"),
    account_routing_override: "NO_CONSTRAINT",
  };
  user.model.other = ({ url = "" }, response) => {
    const body = url.endsWith("/accounts/check") ? { accounts: [account] } : url.endsWith("/wham/usage") && usage?.();
    response.writeHead(body ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(body || {}));
  };
}

export function editCodexConfig(user: RealUser, from: string | RegExp, to: string): void {
  const path = join(user.codexHome, "config.toml");
  user.write(path, readFileSync(path, "utf8").replace(from, to));
}

/** A script line that adds a file with Codex's own patch tool. */
export function patch(path: string): string {
  const cmd = `apply_patch <<'E'\n*** Begin Patch\n*** Add File: ${path}\n+text\n*** End Patch\nE`;
  return `@model tool exec_command ${JSON.stringify({ cmd })}`;
}
