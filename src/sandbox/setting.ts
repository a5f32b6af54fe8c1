import type { Config } from "../config/config.ts";
import type { Store } from "../store/store.ts";

/** What it takes to find a task's Codex. */
export interface CodexSetting {
  store: Store;
  config: Config;
  /** The `--codex-bin` flag. */
  codexBinary?: string;
  signal?: AbortSignal;
}
