// Python environments. Set-up installs into the worktree's own, and never into the one that the user has active.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../base/errors.ts";
import { shellWord } from "../base/text.ts";
import { namesIn, readTextIfPresent } from "../system/files.ts";
import { sitePackages, startOf } from "./python-path.ts";
import { joinPaths } from "./writable.ts";

const OWN_VENV = ".venv";
/** These programs manage environments, and work only from their own. */
const MANAGERS = /^(conda|mamba)/;

/** What makes a venv in `directory` come first, for set-up, Codex's commands and the checks. It need not exist yet. */
export function venvVariables(env: NodeJS.ProcessEnv, directory: string): Record<string, string> {
  return {
    PATH: joinPaths([join(directory, "venv/bin"), join(directory, OWN_VENV, "bin"), env.PATH]),
    ...(activeEnvironment(env) !== undefined && { VIRTUAL_ENV: join(directory, OWN_VENV) }),
  };
}

/**
 * Gives the environment for set-up in `directory`. Where the user has a venv or a conda environment active, it first
 * makes a venv there that sees all of their packages and takes whatever is installed. `run` gives an exit status.
 */
export async function prepareForSetup(
  env: NodeJS.ProcessEnv,
  directory: string,
  run: (argv: string[]) => Promise<number>,
): Promise<NodeJS.ProcessEnv> {
  const [active, venv] = [activeEnvironment(env), join(directory, OWN_VENV)];
  if (active !== undefined && !existsSync(venv)) {
    const config = readTextIfPresent(join(active, "pyvenv.cfg")) ?? "";
    const system = /^include-system-site-packages *= *true/m.test(config) ? ["--system-site-packages"] : [];
    if ((await run([join(active, "bin/python"), "-I", "-m", "venv", "--without-pip", ...system, venv])) !== 0)
      throw new Refusal(`the Python of ${active} could not make a venv for --setup to install into`);
    inherit(active, venv);
  }
  // `conda install` then refuses, where it would have changed the user's environment. `uv venv` may replace ours.
  const conda = env.CONDA_PREFIX ? { CONDA_PREFIX: venv, CONDA_DEFAULT_ENV: venv } : {};
  return { ...env, ...venvVariables(env, directory), ...conda, ...(active && { UV_VENV_CLEAR: "1" }) };
}

function activeEnvironment({ VIRTUAL_ENV, CONDA_PREFIX }: NodeJS.ProcessEnv): string | undefined {
  return [VIRTUAL_ENV, CONDA_PREFIX].find((prefix) => prefix && existsSync(join(prefix, "bin/python")));
}

/** A script such as `pip` or `pytest` names its own Python, so each gets a twin that runs it with the new one. */
function inherit(active: string, venv: string): void {
  writeFileSync(join(venv, ".gitignore"), "*\n");
  const additions = sitePackages(active).map((site) => `import site; site.addsitedir(${JSON.stringify(site)})\n`);
  // Python reads these files in the order of their names, and what set-up installs must come first.
  for (const site of sitePackages(venv)) writeFileSync(join(site, "zz-inherited.pth"), additions.join(""));
  for (const name of namesIn(join(active, "bin"))) {
    const [script, twin] = [join(active, "bin", name), join(venv, "bin", name)];
    if (MANAGERS.test(name) || existsSync(twin) || !/^#!.*python|^#!.*\n'''exec'/.test(startOf(script))) continue;
    const text = `#!/bin/sh\nexec ${shellWord(join(venv, "bin/python"))} ${shellWord(script)} "$@"\n`;
    writeFileSync(twin, text, { mode: 0o755 });
  }
}
