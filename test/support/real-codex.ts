import { appendFileSync, readdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Model } from "./model.ts";
import { PROJECT, type Scratch } from "./scratch.ts";

const OFFLINE_FEATURES = [
  "apps",
  "plugins",
  "remote_plugin",
  "tool_suggest",
  "api_key_model_discovery",
  "daemon_auto_start",
  "daemon_updates",
  "in_app_updates",
];

function nativeBinary(): string {
  const vendor = join(PROJECT, `node_modules/@openai/codex-${process.platform}-${process.arch}/vendor`);
  return join(vendor, readdirSync(vendor)[0]!, "bin/codex");
}

/**
 * Puts the pinned Codex binary on the scratch's PATH, talking to a stand-in model and to nothing else. Unless
 * `asInstalled`, it goes without npm's launcher, the shell snapshot, Codex's own skills and a new home's set-up.
 */
export async function useRealCodex(scratch: Scratch, { asInstalled = false } = {}): Promise<Model> {
  const model = new Model();
  scratch.after(() => model.close());
  rmSync(join(scratch.bin, "codex"));
  // The variable is for trying another release.
  const binary =
    process.env.CODEX_LOOP_TEST_CODEX || (asInstalled ? join(PROJECT, "node_modules/.bin/codex") : nativeBinary());
  symlinkSync(realpathSync(binary), join(scratch.bin, "codex"));
  const config = [
    `model = "stand-in"`,
    `model_provider = "loopback"`,
    `model_providers.loopback = { name = "loopback", base_url = "${await model.listen()}", wire_api = "responses", request_max_retries = 0, stream_max_retries = 0 }`,
    `web_search = "disabled"`,
    `check_for_update_on_startup = false`,
    `cli_auth_credentials_store = "file"`,
    `analytics.enabled = false`,
    `feedback.enabled = false`,
    ...["exporter", "metrics_exporter", "trace_exporter"].map((name) => `otel.${name} = "none"`),
    ...OFFLINE_FEATURES.map((name) => `features.${name} = false`),
    ...(asInstalled ? [] : ["features.shell_snapshot = false", "skills.bundled.enabled = false"]),
  ];
  scratch.write(join(scratch.codexHome, "config.toml"), `${config.join("\n")}\n`);
  if (!asInstalled) await skipFirstStart(scratch);
  return model;
}

let emptyDatabases: Promise<[string, Buffer][]> | undefined;

/** Codex spends much of a short turn on making its databases and asking for the system's name. */
async function skipFirstStart(scratch: Scratch): Promise<void> {
  scratch.write("bin/lsb_release", "#!/bin/sh\nexit 1\n", 0o755);
  emptyDatabases ??= scratch.spawn(join(scratch.bin, "codex"), ["app-server"]).done.then(() =>
    readdirSync(scratch.codexHome)
      .filter((name) => /\.sqlite(-wal)?$/.test(name))
      .map((name) => [name, readFileSync(join(scratch.codexHome, name))]),
  );
  for (const [name, bytes] of await emptyDatabases) scratch.write(join(scratch.codexHome, name), bytes);
}

/** A trusted project is one that `codex exec` may write to. */
export function trust(scratch: Scratch, directory = scratch.work): void {
  appendFileSync(
    join(scratch.codexHome, "config.toml"),
    `projects.${JSON.stringify(directory)}.trust_level = "trusted"\n`,
  );
}

/** Adds dotted keys to Codex's config. */
export function configureCodex(scratch: Scratch, ...lines: string[]): void {
  appendFileSync(join(scratch.codexHome, "config.toml"), `${lines.join("\n")}\n`);
}
