// Questions that cost no tokens, put to a `codex app-server` of our own. The first client would rename a shared one.
import { spawn } from "node:child_process";
import manifest from "../../package.json" with { type: "json" };
import { dig, tryParseJson } from "../base/shape.ts";
import { SECOND } from "../schedule/duration.ts";
import { endProcessTree } from "../system/process-tree.ts";

export const PATIENCE_MS = 10 * SECOND;

export interface Codex {
  binary: string;
  env: NodeJS.ProcessEnv;
}

/** Resolves with the request's result, or with undefined when Codex refuses or gives no answer. */
export type Ask = (method: string, params?: object) => Promise<unknown>;

export async function withPrivateServer<T>(
  { binary, env, cwd = "/" }: Codex & { cwd?: string },
  use: (ask: Ask) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const child = spawn(binary, ["app-server"], { cwd, env, detached: true, stdio: ["pipe", "pipe", "ignore"] });
  const waiting = new Map<unknown, (result: unknown) => void>();
  let isGone = false;
  const giveUp = () => {
    isGone = true;
    for (const resolve of waiting.values()) resolve(undefined);
  };
  child.on("error", giveUp).on("close", giveUp);
  signal?.addEventListener("abort", giveUp);
  let unfinished = "";
  child.stdin?.on("error", () => {});
  child.stdout?.setEncoding("utf8").on("data", (text: string) => {
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop()!;
    for (const message of lines.map(tryParseJson))
      if (!dig(message, "method")) waiting.get(dig(message, "id"))?.(dig(message, "result"));
  });
  const ask: Ask = (method, params = {}) => {
    if (isGone || signal?.aborted) return Promise.resolve(undefined);
    const [id, timer] = [waiting.size + 1, setTimeout(giveUp, PATIENCE_MS)];
    child.stdin?.write(`${JSON.stringify({ id, method, params })}\n`);
    return new Promise((resolve) => waiting.set(id, resolve)).finally(() => clearTimeout(timer));
  };
  try {
    const clientInfo = { name: manifest.name, version: manifest.version };
    await ask("initialize", { clientInfo, capabilities: { experimentalApi: true } });
    return await use(ask);
  } finally {
    signal?.removeEventListener("abort", giveUp);
    child.stdin?.end();
    // Any MCP servers that the server has started end with it.
    if (child.pid !== undefined && child.exitCode === null) await endProcessTree(child.pid, 500);
  }
}
