// `auto` as the value of `--setup`, `--verify` or `--until`, which stands for the project's own command.
import { Refusal } from "../../base/errors.ts";
import { findProject, mayRunSetup } from "../../project/project.ts";
import { hostEnvironmentOf } from "../../sandbox/environment.ts";
import { sandboxOf } from "../../sandbox/sandbox.ts";
import { isInRepository } from "../../system/paths.ts";
import { applySpec } from "../../task/apply-spec.ts";
import { NotStarted } from "../../task/not-started.ts";
import { autoFlagsAmong } from "../../task/auto.ts";
import { codexSetting } from "../ask-codex.ts";
import type { Session } from "../session.ts";
import { warn } from "../terminal.ts";
import type { GivenFlags } from "./task.ts";
import { parseWorkspace } from "./values.ts";

/** The flags that replace each `auto` for a task in `cwd`. A check that is asked for in this way must pass. */
export async function resolveAuto(
  session: Session,
  flags: GivenFlags,
  typedCwd: string | undefined,
): Promise<Record<string, string>> {
  const wanted = autoFlagsAmong(flags);
  if (wanted.length === 0) return {};
  const cwd = parseWorkspace(typedCwd);
  const task = applySpec(undefined, { id: "auto", spec: { prompt: "", cwd, trigger: { kind: "queue" } } }, 0);
  const env = hostEnvironmentOf(task, session);
  const base = flags.base?.toString();
  const project = isInRepository(cwd)
    ? await findProject({ root: session.store.root, cwd, isExact: false, base, env })
    : undefined;

  const resolved: Record<string, string> = {};
  for (const flag of wanted.filter((name) => name !== "setup")) {
    if (project?.verify === undefined)
      throw new Refusal(
        `No check was found in ${cwd}. Give one with --${flag} CMD, or have it remembered with: ${session.command("init --verify CMD")}`,
        flag,
      );
    resolved[flag] = project.verify;
  }
  if (!wanted.includes("setup")) return resolved;
  const hasCopy = !("in-place" in flags) && (!("read-only" in flags) || "worktree" in flags);
  if (!hasCopy || project?.setup === undefined) return { ...resolved, setup: "none" };
  const sandbox = await sandboxOf(task, codexSetting(session)).catch((error: unknown) =>
    error instanceof NotStarted ? undefined : Promise.reject(error),
  );
  const mayRun = mayRunSetup(project, project.setup, sandbox);
  if (!mayRun) warn(setupWithheld(project.setup));
  return { ...resolved, setup: mayRun ? project.setup : "none" };
}

export function setupWithheld(setup: string): string {
  return `${setup} is not run, because Codex does not trust this project. Start codex there and trust the project, or give --setup yourself.`;
}
