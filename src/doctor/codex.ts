import { errorMessage } from "../base/errors.ts";
import { oneLine, shellWord } from "../base/text.ts";
import { AppServer } from "../codex/app-server/client.ts";
import { cleanEnvironment } from "../codex/environment.ts";
import { causeInStderr } from "../codex/failures.ts";
import { isDeniedBySandbox } from "../runner/wake/threads.ts";
import { SECOND } from "../schedule/duration.ts";
import { type HostResult, runOnHost } from "../system/host-command.ts";
import { findExecutable } from "../system/paths.ts";
import { mayBeInSandbox } from "../system/sandbox.ts";
import { hasCheck, type Task } from "../task/task.ts";
import { type Diagnosis, failure, ok, warning } from "./diagnosis.ts";

const INSTALL = [
  "Name the right one with --codex-bin or the config key codex.binary, or install it:",
  "npm install -g @openai/codex",
] as const;

function whyFailed({ problem, stderr, exitCode }: HostResult): string {
  return problem ?? `failed: ${causeInStderr(stderr) ?? `exit ${exitCode}`}`;
}

export async function checkCodex(
  wanted: string,
  secrets: readonly string[],
  tasks: readonly Task[],
): Promise<Diagnosis[]> {
  const binary = findExecutable(wanted);
  if (binary === undefined) return [failure("codex", `${wanted} was not found, or is not executable`, ...INSTALL)];
  const ask = (...args: string[]) =>
    runOnHost({ argv: [binary, ...args], cwd: "/", env: cleanEnvironment(secrets), timeoutMs: 15 * SECOND });
  const version = await ask("--version");
  if (version.exitCode !== 0) return [failure("codex", `${binary} --version ${whyFailed(version)}`, ...INSTALL)];
  const isLoggedIn = Boolean(process.env.CODEX_API_KEY) || (await ask("login", "status")).exitCode === 0;
  return [
    ok("codex", `${oneLine(version.stdout, 80)} at ${binary}`.trim()),
    isLoggedIn
      ? ok("login", "Codex has credentials")
      : warning("login", "Codex is not logged in", "Unless you use a custom provider, run:", "codex login"),
    ...judgeSandbox(await ask("sandbox", "-P", ":read-only", "--", "true"), tasks),
  ];
}

/** Where the sandbox cannot start, every command of a job fails while the run itself still succeeds. */
function judgeSandbox(probe: HostResult, tasks: readonly Task[]): Diagnosis[] {
  if (probe.exitCode === 0) return [ok("sandbox", "Codex can start its sandbox")];
  // A sandbox need not start inside another, so there a failure says nothing.
  if (mayBeInSandbox()) return [];
  const isNeeded = tasks.some((task) => hasCheck(task.spec));
  const fix =
    "Jobs can run no command in it. On Linux it needs user namespaces, which containers and Ubuntu's AppArmor can deny; references/ci.md shows how to allow them.";
  return [(isNeeded ? failure : warning)("sandbox", `codex sandbox ${whyFailed(probe)}`, fix)];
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
      const fix = "Messages are kept until it is up. Open Codex, or run:";
      return failure("app-server", cause, fix, `codex app-server --listen ${shellWord(endpoint)}`);
    }
  };
  return Promise.all([...endpoints].map(check));
}
