// What the host runs or reads on trust, where a Codex that edits its directory in place could rewrite it.
import { entryScript, nodeBinary } from "../host/program.ts";
import type { CodexSetting } from "./setting.ts";
import { canCodexWrite } from "./writable.ts";

/** Which of our own files Codex, at work in `directory`, can write, if any. */
export function ownFileIn(directory: string, { store, config }: CodexSetting): string | undefined {
  const paths = {
    "the state root": store.root,
    "your config": config.user.path,
    "codex-loop itself": entryScript(),
    Node: nodeBinary(),
  };
  const [name, path] = Object.entries(paths).find(([, own]) => canCodexWrite(directory, own)) ?? [];
  return name && `${name} (${path})`;
}
