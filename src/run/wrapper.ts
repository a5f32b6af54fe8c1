// A run's steps go under a small shell parent that needs nothing from the runner once it is released.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { tolerating } from "../base/errors.ts";
import { makeDirectory, PRIVATE_FILE, readTextIfPresent } from "../system/files.ts";
import { identify } from "../system/identity.ts";
import { EVIDENCE, outputSuffix, type Step } from "../task/run.ts";

export interface WrapperPlan {
  /** The absolute path that the evidence files share. */
  stem: string;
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
 * The shell runs the trap only once a step has ended, so one that outlasts SIGTERM can still be found and adopted.
 * Users' text arrives only as arguments, which the script names by their position.
 */
function shellArguments({ stem, steps }: WrapperPlan): string[] {
  const values = [stem];
  const word = (value: string) => `"\${${values.push(value)}}"`;
  const file = (suffix: string) => `"$1${suffix}"`;
  const statusOf = (name: string) => `loop_${steps.findIndex((step) => step.name === name) + 1}`;
  const lines = steps.map(({ name, argv, where, runIf }) => {
    const streams =
      name === "codex"
        ? `<${file(EVIDENCE.prompt)} >${file(EVIDENCE.events)} 2>${file(EVIDENCE.stderr)}`
        : `</dev/null >${file(outputSuffix(name))} 2>&1`;
    const command = `(cd ${word(where)} && exec ${argv.map(word).join(" ")}) ${streams}`;
    const record = `${statusOf(name)}=$?; printf '${name}=%s ' $${statusOf(name)} >>${file(EVIDENCE.exit)}`;
    return `${runIf.map((earlier) => `[ "$${statusOf(earlier)}" = 0 ] && `).join("")}{ ${command}; ${record}; }`;
  });
  const opening = ["read -r loop_go || exit", "trap exit TERM", `echo started >${file(EVIDENCE.exit)} || exit`];
  return ["-c", [...opening, ...lines, `echo >>${file(EVIDENCE.exit)}`].join("\n"), "codex-loop-run", ...values];
}

export async function spawnWrapper(plan: WrapperPlan): Promise<Wrapper> {
  const { stem, env } = plan;
  // Made before the claim, so that its absence afterwards means that someone removed the evidence.
  makeDirectory(dirname(stem));
  const child = spawn("/bin/sh", shellArguments(plan), {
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
      // Made here so that they are private, while the job keeps the user's umask.
      writeFileSync(stem + EVIDENCE.prompt, plan.prompt, { mode: PRIVATE_FILE });
      for (const suffix of filesOf(plan.steps)) closeSync(openSync(stem + suffix, "w", PRIVATE_FILE));
      prepare();
      child.stdin.write("go\n", () => child.stdin.destroy());
    },
  };
}

function filesOf(steps: readonly Step[]): string[] {
  const outputs = steps.flatMap(({ name }) => (name === "codex" ? [] : outputSuffix(name)));
  return [EVIDENCE.exit, EVIDENCE.events, EVIDENCE.stderr, EVIDENCE.lastMessage, ...outputs];
}

/** How far a run's wrapper got. The exit statuses share a line, which it ends when it has finished. */
export function wrapperProgress(stem: string) {
  const text = readTextIfPresent(stem + EVIDENCE.exit) ?? "";
  const exits = new Map([...text.matchAll(/([\w-]+)=(\d+)\s/g)].map(([, name, code]) => [name!, Number(code)]));
  const wasPrepared = text !== "" || existsSync(dirname(stem));
  return { wasPrepared, started: text !== "", finished: exits.size > 0 && text.endsWith("\n"), exits };
}

export function wrapperFinishedAt(stem: string): number {
  return Math.round(statSync(stem + EVIDENCE.exit).mtimeMs);
}

function remove(path: string): void {
  tolerating(["ENOENT"], () => unlinkSync(path));
}

/** Drops the copies of the prompt, and stderr when it is empty. */
export function tidyEvidence(stem: string): void {
  for (const suffix of [EVIDENCE.prompt, EVIDENCE.plan, EVIDENCE.nextFacts]) remove(stem + suffix);
  if (statSync(stem + EVIDENCE.stderr, { throwIfNoEntry: false })?.size === 0) remove(stem + EVIDENCE.stderr);
}

/** For a run that will have no record. A crash part-way leaves it looking unstarted, which comes to the same. */
export function removeEvidence(stem: string, steps: readonly Step[]): void {
  for (const suffix of [...filesOf(steps), ...Object.values(EVIDENCE)]) remove(stem + suffix);
}
