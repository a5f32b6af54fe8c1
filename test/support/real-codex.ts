import { appendFileSync, readdirSync, realpathSync, rmSync, symlinkSync } from "node:fs";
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
 * `asInstalled`, it goes without npm's launcher, the shell snapshot and Codex's own skills, a quarter of a run's cost.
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
  return model;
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
