// A run's steps go under a small shell parent that needs nothing from the runner once it is released.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, closeSync, existsSync, openSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { tolerating } from "../base/errors.ts";
import { entryScript, nodeBinary } from "../host/program.ts";
import { makeDirectory, PRIVATE_FILE, readTextIfPresent } from "../system/files.ts";
import { identify } from "../system/identity.ts";
import { outputSuffix, RUN_FILES, type Step } from "../task/run.ts";
import type { RunPlan } from "./run-plan.ts";

/** The name under which the wrapper records the engine's own exit status and output. */
export const ENGINE = "steps";

export interface WrapperPlan {
  plan: RunPlan;
  steps: readonly Step[];
  env: NodeJS.ProcessEnv;
  prompt: string;
}

export interface Wrapper {
  identity: string;
  exited: Promise<unknown>;
  /** `prepare` writes whatever else the steps need. */
  release(prepare: () => void): void;
  abandon(): void;
}

/**
 * It blocks on stdin until the claim is committed. If the runner dies first, the read fails and no step starts.
 * The shell runs the trap only once its child has ended, so one that outlasts SIGTERM can still be found and adopted.
 * Users' text arrives only as arguments.
 */
function shellArguments({ plan, steps }: WrapperPlan): string[] {
  const file = (suffix: string) => `"$loop_stem${suffix}"`;
  const [name, directory, argv, streams] = needsEngine(steps)
    ? [ENGINE, "/", [nodeBinary(), entryScript(), ENGINE, plan.stem], `</dev/null >${file(outputSuffix(ENGINE))} 2>&1`]
    : [
        "codex",
        plan.directory,
        plan.codexCommand,
        `<${file(RUN_FILES.prompt)} >${file(RUN_FILES.events)} 2>${file(RUN_FILES.stderr)}`,
      ];
  const script = [
    "read -r loop_go || exit",
    "trap exit TERM",
    "loop_stem=$1 loop_directory=$2; shift 2",
    `echo started >${file(RUN_FILES.exit)} || exit`,
    `(cd "$loop_directory" && exec "$@") ${streams}`,
    `printf '${name}=%s \\n' $? >>${file(RUN_FILES.exit)}`,
  ];
  return ["-c", script.join("\n"), "codex-loop-run", plan.stem, directory, ...argv];
}

/** A run that is only Codex does without a Node process. */
export function needsEngine(steps: readonly Step[]): boolean {
  return steps.length > 1;
}

export async function spawnWrapper(wrapped: WrapperPlan): Promise<Wrapper> {
  const { plan, steps, env, prompt } = wrapped;
  const { stem } = plan;
  // Made before the claim, so that its absence afterwards means that someone removed the logs.
  makeDirectory(dirname(stem));
  const child = spawn("/bin/sh", shellArguments(wrapped), {
    cwd: "/",
    env,
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  if (child.pid === undefined) throw (await once(child, "error"))[0];
  child.stdin.on("error", () => {});
  // A runner that has lost its lock exits and leaves the run to its successor.
  child.unref();
  return {
    identity: identify(child.pid),
    exited: once(child, "exit"),
    abandon: () => void child.stdin.destroy(),
    release(prepare) {
      // Made here so that they are private, while Codex keeps the user's umask.
      writeFileSync(stem + RUN_FILES.prompt, prompt, { mode: PRIVATE_FILE });
      for (const suffix of filesOf(steps)) closeSync(openSync(stem + suffix, "w", PRIVATE_FILE));
      prepare();
      child.stdin.write("go\n", () => child.stdin.destroy());
    },
  };
}

function filesOf(steps: readonly Step[]): string[] {
  const outputs = steps.flatMap(({ name }) => (name === "codex" ? [] : outputSuffix(name)));
  if (needsEngine(steps)) outputs.push(outputSuffix(ENGINE));
  return [RUN_FILES.exit, RUN_FILES.events, RUN_FILES.stderr, RUN_FILES.lastMessage, ...outputs];
}

export function recordExit(stem: string, name: string, exitCode: number): void {
  appendFileSync(stem + RUN_FILES.exit, `${name}=${exitCode} `, { mode: PRIVATE_FILE });
}

/** How far a run's wrapper got. The exit statuses share a line, which it ends when it has finished. */
export function wrapperProgress(stem: string) {
  const text = readTextIfPresent(stem + RUN_FILES.exit) ?? "";
  const exits = new Map([...text.matchAll(/([\w-]+)=(\d+)\s/g)].map(([, name, code]) => [name!, Number(code)]));
  const wasPrepared = text !== "" || existsSync(dirname(stem));
  return { wasPrepared, started: text !== "", finished: exits.size > 0 && text.endsWith("\n"), exits };
}

export function wrapperFinishedAt(stem: string): number {
  return Math.round(statSync(stem + RUN_FILES.exit).mtimeMs);
}

function remove(path: string): void {
  tolerating(["ENOENT"], () => unlinkSync(path));
}

/** Drops what only the steps needed, and the files for errors where they are empty. */
export function tidyLogs(stem: string): void {
  for (const suffix of [RUN_FILES.plan, RUN_FILES.nextFacts]) remove(stem + suffix);
  for (const suffix of [RUN_FILES.stderr, outputSuffix(ENGINE)])
    if (statSync(stem + suffix, { throwIfNoEntry: false })?.size === 0) remove(stem + suffix);
}

/** For a run that will have no record. A crash part-way leaves it looking unstarted, which comes to the same. */
export function removeLogs(stem: string, steps: readonly Step[]): void {
  for (const suffix of [...filesOf(steps), ...Object.values(RUN_FILES)]) remove(stem + suffix);
}
