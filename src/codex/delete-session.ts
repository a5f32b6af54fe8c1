// Has Codex delete threads, so that its databases lose them too.
//
// For each delete, Codex reads every session file in its home to look for forks: 30 s among a year's. So the thread is
// archived in its own home, which Codex refuses while anyone has it open, and then deleted by a second server whose home
// shares the databases and the archive but has no other sessions. The caller looks for forks outside the archive, once.
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal, tolerating } from "../base/errors.ts";
import { dig, isString } from "../base/shape.ts";
import { makeDirectory } from "../system/files.ts";
import { type Ask, type Codex, withPrivateServer } from "./private-server.ts";

const ARCHIVE = "archived_sessions";
/** The second home has no login, and must fetch and send nothing. */
const OFFLINE_CONFIG = `model_provider = "none"
model_providers.none = { name = "none", base_url = "none:" }
cli_auth_credentials_store = "file"
analytics.enabled = false
skills.bundled.enabled = false
features = { apps = false, plugins = false, remote_plugin = false, api_key_model_discovery = false }
`;

export interface SessionDeleter {
  /** Whether `codex exec` began the thread, and nobody has named it, pinned it or queued a message for it. */
  isUnclaimed(threadId: string): Promise<boolean>;
  /**
   * Deletes the thread and the subagents that Codex knows of. The result is false when Codex refuses, as for an open
   * thread.
   */
  delete(threadId: string): Promise<boolean>;
}

export function withSessionDeleter<T>(
  codex: Codex,
  home: string,
  use: (deleter: SessionDeleter) => Promise<T>,
): Promise<T> {
  const inHome = (more: NodeJS.ProcessEnv) => ({ ...codex, env: { ...codex.env, ...more } });
  return withPrivateServer(inHome({ CODEX_HOME: home }), async (askOwn) => {
    const own = throwingOnceGone(askOwn, home);
    const configured = dig(await own("config/read"), "config", "sqlite_home");
    const databases = isString(configured) ? configured : codex.env.CODEX_SQLITE_HOME || home;
    let second: Ask;
    const lookUps = { found: 0, missed: 0 };
    const deleter: SessionDeleter = {
      async isUnclaimed(threadId) {
        const thread = dig(await own("thread/read", { threadId }), "thread");
        if (dig(thread, "source") !== "exec" || ["name", "section", "isPinned"].some((key) => dig(thread, key)))
          return false;
        const queued = dig(await own("thread/queue/list", { threadId }), "data");
        return !Array.isArray(queued) || queued.length === 0;
      },
      async delete(threadId) {
        // The second server knows the thread only from the databases, so this proves that both servers share them.
        const isShared = Boolean(await second("thread/read", { threadId }));
        lookUps[isShared ? "found" : "missed"]++;
        if (!isShared || !(await own("thread/archive", { threadId }))) return false;
        // A crash here leaves the thread archived, and whole.
        if (await second("thread/delete", { threadId })) return true;
        await own("thread/unarchive", { threadId });
        return false;
      },
    };
    return withPrivateServer(
      inHome({ CODEX_HOME: makeSecondHome(home), CODEX_SQLITE_HOME: databases }),
      async (ask) => {
        second = throwingOnceGone(ask, home);
        const result = await use(deleter);
        if (lookUps.found > 0 || lookUps.missed === 0) return result;
        throw new Refusal(`Codex finds none of them in its databases in ${databases}`);
      },
    );
  });
}

/** Throws once the server has gone, so that an undefined answer always means a refusal. */
function throwingOnceGone(ask: Ask, home: string): Ask {
  return async (method, params) => {
    const result = await ask(method, params);
    if (result !== undefined || (await ask("thread/loaded/list"))) return result;
    throw new Refusal(`codex app-server gave no answer for ${home}; check Codex with: codex-loop doctor`);
  };
}

/** The second home is not in the system's temporary directory, where Codex could rewrite its config. */
function makeSecondHome(home: string): string {
  const second = join(home, "tmp", "codex-loop-prune");
  makeDirectory(second);
  makeDirectory(join(home, ARCHIVE));
  tolerating(["EEXIST"], () => symlinkSync(`../../${ARCHIVE}`, join(second, ARCHIVE)));
  writeFileSync(join(second, "config.toml"), OFFLINE_CONFIG);
  return second;
}
