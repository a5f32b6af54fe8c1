import { accessSync, constants, existsSync } from "node:fs";
import { errorMessage } from "../base/errors.ts";
import { describeRunner } from "../runner/overview.ts";
import { canCodexWrite, temporaryDirectories } from "../sandbox/writable.ts";
import { outdatedRunner, runnerHolder } from "../store/runner-lock.ts";
import { isDirectory } from "../system/files.ts";
import { nearestExisting } from "../system/paths.ts";
import { mayBeInSandbox } from "../system/sandbox.ts";
import { isItem, type Task } from "../task/task.ts";
import { writesInPlace } from "../task/workspace.ts";
import { type Diagnosis, failure, ok, type Subject, warning } from "./diagnosis.ts";

export function checkWritable(root: string): Diagnosis {
  const existing = nearestExisting(root);
  const fix = "Make it a writable directory, or choose another with --state-root.";
  if (!isDirectory(existing)) return failure("root", `${existing} is not a directory`, fix);
  try {
    accessSync(existing, constants.W_OK);
  } catch (error) {
    if (mayBeInSandbox()) return ok("root", `${root} is read-only from inside Codex's sandbox, as it should be`);
    return failure("root", `${root} cannot be written (${errorMessage(error)})`, fix);
  }
  return ok("root", existing === root ? `${root} is writable` : `${root} will be created with the first task`);
}

/** Whoever writes the state or the config can run commands on the host, so no task's sandbox may reach either. */
export function checkExposure({ store, config }: Subject, tasks: readonly Task[]): Diagnosis[] {
  const candidates = tasks.filter((task) => writesInPlace(task) || task.spec.to !== undefined);
  const writers = new Map(candidates.map(({ id, spec }) => [spec.cwd, id]));
  const guarded = {
    "the state root": store.root,
    ...(existsSync(config.user.path) && { "the config": config.user.path }),
    ...Object.fromEntries(tasks.flatMap(({ spec: { dotenv } }) => (dotenv ? [[`--dotenv ${dotenv}`, dotenv]] : []))),
  };
  const diagnoses = Object.entries(guarded).flatMap(([name, path]) => {
    const open = [...writers.keys(), ...temporaryDirectories()].find((directory) => canCodexWrite(directory, path));
    if (open === undefined) return [];
    const writer = writers.get(open);
    return warning(
      "isolation",
      `${name} is inside ${open}, where ${writer ? `the sandbox of ${writer}` : "any task's sandbox"} can write it and so run commands on the host`,
      writer
        ? `Move it out of that task's directory or under its .codex/, or give ${writer} a narrower --cwd.`
        : "Move it out of the temporary directory.",
    );
  });
  return diagnoses.length > 0 ? diagnoses : [ok("isolation", "no task's sandbox can write the state root")];
}

export function checkRunner(subject: Subject, tasks: readonly Task[]): Diagnosis {
  const runner = runnerHolder(subject.store.root);
  const message = describeRunner(runner, Date.now());
  const outdated = outdatedRunner(subject.store.root, runner);
  if (outdated) return failure("runner", outdated.cause, outdated.fix, subject.command("daemon stop --drain"));
  if (runner?.health === "running") return ok("runner", message);
  if (runner?.health === "stalled") {
    const fix = `End it with kill -KILL ${runner.pid} and start another, which adopts its runs. If it was only suspended, continue it:`;
    return failure("runner", message, fix, `kill -CONT ${runner.pid}`);
  }
  if (tasks.every(isItem)) return ok("runner", message);
  const fix = "Call run-due regularly, or start a daemon:";
  return warning("runner", `${message}, so nothing runs`, fix, subject.command("daemon --detach"));
}
