import { errorMessage } from "../base/errors.ts";
import { oneLine, shellWord } from "../base/text.ts";
import { AppServer } from "../codex/app-server/client.ts";
import { cleanEnvironment } from "../codex/environment.ts";
import { causeInStderr } from "../codex/failures.ts";
import { askVersion, whyCodexIsTooOld } from "../codex/version.ts";
import { inManual } from "../host/program.ts";
import { isDeniedBySandbox } from "../runner/wake/threads.ts";
import { describeHostPrograms, describeSandbox } from "../sandbox/briefing.ts";
import { sandboxProblem } from "../sandbox/policy.ts";
import { sandboxOf } from "../sandbox/sandbox.ts";
import type { CodexSetting } from "../sandbox/setting.ts";
import { findCodex, hostEnvironment } from "../sandbox/writable.ts";
import { SECOND } from "../schedule/duration.ts";
import { liveRunner } from "../store/runner-lock.ts";
import { readReport } from "../store/runner-report.ts";
import { isDirectory } from "../system/files.ts";
import { type HostResult, runOnHost } from "../system/host-command.ts";
import { isInRepository } from "../system/paths.ts";
import { mayBeInSandbox } from "../system/sandbox.ts";
import { applySpec } from "../task/apply-spec.ts";
import { hasCheck } from "../task/checks.ts";
import { describeReason, type Reason, reasonOfError } from "../task/reasons/reason.ts";
import { howToAllowSandbox } from "../task/reasons/sandbox.ts";
import type { Task } from "../task/task.ts";
import { needsEdits, workspaceOf } from "../task/workspace.ts";
import { type Diagnosis, failure, ok, restartCommand, type Subject, warning } from "./diagnosis.ts";

const MOST_KINDS_ASKED = 10;
const INSTALL = [
  "Name the right one with --codex-bin or the config key codex.binary, or install it:",
  "npm install -g @openai/codex",
] as const;

function whyFailed({ problem, stderr, exitCode }: HostResult): string {
  return problem ?? `failed: ${causeInStderr(stderr) ?? `exit ${exitCode}`}`;
}

/** If a daemon is running, this examines the Codex that the daemon would find, and not this shell's. */
export async function checkCodex(
  subject: Subject,
  flag: string | undefined,
  tasks: readonly Task[],
): Promise<Diagnosis[]> {
  const { store, config } = subject;
  const report = readReport(liveRunner(store.root));
  const wanted = config.codexBinary(flag ?? report?.codexBinary);
  const own = cleanEnvironment(config.secrets());
  const runner = report ? { ...own, CODEX_HOME: undefined, ...report.shell.toolchain } : own;
  const env = hostEnvironment(runner, store);
  const binary = findCodex(wanted, env, runner.PATH);
  if (binary === undefined && report && flag === undefined) {
    const fix = "Restart the daemon from a shell that has Codex, or name the program with the config key codex.binary:";
    return [failure("codex", `${wanted} is not where the running daemon looks for it`, fix, restartCommand(subject))];
  }
  if (binary === undefined) return [failure("codex", `${wanted} was not found, or is not executable`, ...INSTALL)];
  const version = await askVersion({ binary, env });
  const tooOld = whyCodexIsTooOld(binary, version.stdout);
  if (tooOld) return [failure("codex", tooOld, ...INSTALL)];
  if (version.exitCode !== 0) return [failure("codex", `${binary} --version ${whyFailed(version)}`, ...INSTALL)];
  const hasKey = report ? report.variables.includes("CODEX_API_KEY") : Boolean(process.env.CODEX_API_KEY);
  const [login, problem] = await Promise.all([
    hasKey || runOnHost({ argv: [binary, "login", "status"], cwd: "/", env, timeoutMs: 15 * SECOND }),
    sandboxProblem({ binary, env }),
  ]);
  return [
    ok("codex", `${oneLine(version.stdout, 80)} at ${binary}`.trim()),
    login === true || login.exitCode === 0
      ? ok("login", "Codex has credentials")
      : warning("login", "Codex is not logged in", "Unless you use a custom provider, run:", "codex login"),
    ...judgeSandbox(problem, tasks),
    ...(problem === undefined ? await checkTasks({ store, config, codexBinary: binary }, tasks) : []),
  ];
}

function judgeSandbox(problem: string | undefined, tasks: readonly Task[]): Diagnosis[] {
  if (problem === undefined) return [ok("sandbox", "Codex can start its sandbox")];
  // A sandbox need not start inside another, so there a failure says nothing.
  if (mayBeInSandbox()) return [];
  const isNeeded = tasks.some((task) => hasCheck(task.spec) || needsEdits(task));
  const fix = `Codex can run no command without its sandbox. ${howToAllowSandbox(inManual("ci.md"))}`;
  return [(isNeeded ? failure : warning)("sandbox", `codex sandbox failed: ${problem}`, fix)];
}

/** Describes the sandbox that a new task would get here, and names each stored task whose sandbox keeps it from its work. */
async function checkTasks(setting: CodexSetting, tasks: readonly Task[]): Promise<Diagnosis[]> {
  const cwd = process.cwd();
  const spec = {
    prompt: "",
    cwd,
    trigger: { kind: "interval", everyMs: 1 },
    ...(isInRepository(cwd) ? { worktree: true } : { inPlace: true }),
  } as const;
  const editor = applySpec(undefined, { id: "here", spec }, 0);
  const here = await sandboxOf(editor, setting);
  const facts = [...describeSandbox(editor, here), ...describeHostPrograms(editor, here)];
  const diagnoses = [
    ok("task", `in ${cwd}, with ${"worktree" in spec ? "--worktree" : "--in-place"}: ${facts.join(" ")}`),
  ];
  const spawned = tasks.filter((task) => task.spec.to === undefined && isDirectory(task.spec.cwd));
  const kindOf = (task: Task) =>
    JSON.stringify([task.spec.cwd, workspaceOf(task), task.spec.readOnly, needsEdits(task)]);
  const kinds = [...new Map(spawned.map((task) => [kindOf(task), task])).values()];
  kinds.sort((first, second) => Number(needsEdits(second)) - Number(needsEdits(first)));
  for (const task of kinds.slice(0, MOST_KINDS_ASKED)) diagnoses.push(...(await checkTask(task, setting)));
  return diagnoses;
}

async function checkTask(task: Task, setting: CodexSetting): Promise<Diagnosis[]> {
  const cannotWork = (reason: Reason) => failure("task", `${task.id} cannot do its work`, describeReason(reason));
  try {
    const sandbox = await sandboxOf(task, setting);
    if (sandbox.obstacle) return [cannotWork(sandbox.obstacle)];
    const fix = "Keep the script that such a command runs outside the project, and name it by its full path.";
    return describeHostPrograms(task, sandbox).map((fact) => warning("isolation", `${task.id}: ${fact}`, fix));
  } catch (error) {
    return [cannotWork(reasonOfError(error))];
  }
}

export function checkAppServers(tasks: readonly Task[]): Promise<Diagnosis[]> {
  const endpoints = new Set(tasks.flatMap((task) => task.spec.endpoint ?? []));
  const check = async (endpoint: string) => {
    try {
      (await AppServer.connect(endpoint)).close();
      return ok("app-server", `${endpoint} answers`);
    } catch (error) {
      const unseen = `${endpoint} cannot be checked from inside Codex's sandbox`;
      if (isDeniedBySandbox(error)) return warning("app-server", unseen, "Run doctor in a terminal.");
      const [cause = ""] = errorMessage(error).split("; ");
      const fix = "Messages wait until the app-server is up. Open Codex, or run:";
      return failure("app-server", cause, fix, `codex app-server --listen ${shellWord(endpoint)}`);
    }
  };
  return Promise.all([...endpoints].map(check));
}
