// The sandbox that a task's run will get, asked of Codex before any token is spent.
import { join } from "node:path";
import { overrideArguments } from "../codex/overrides.ts";
import type { Codex } from "../codex/private-server.ts";
import { inManual } from "../host/program.ts";
import { projectTop, realDirectory } from "../system/paths.ts";
import { hasCheck } from "../task/checks.ts";
import { NotStarted } from "../task/not-started.ts";
import type { Reason } from "../task/reasons/reason.ts";
import type { Access } from "../task/run.ts";
import type { Task } from "../task/task.ts";
import { needsEdits, workspaceOf } from "../task/workspace.ts";
import { policyOf, problemStarting, wasLate } from "./answers.ts";
import { mayHaveProfile, savedRules } from "./config-files.ts";
import { confine, type Request, willHold } from "./confinement.ts";
import { cacheVariables } from "./caches.ts";
import { type Environment, environmentOf } from "./environment.ts";
import { ownFileIn } from "./exposure.ts";
import type { Writes } from "./limits.ts";
import type { Policy } from "./policy.ts";
import { pythonPathFor } from "./python-path.ts";
import type { CodexSetting } from "./setting.ts";
import { type Copy, trustOfCopy } from "./trust.ts";
import { venvVariables } from "./venv.ts";
import { findCodex } from "./writable.ts";

export interface Sandbox {
  codex: Codex;
  environment: Environment;
  /** What the user's own config gives here. It is undefined when Codex gives no answer. */
  policy: Policy | undefined;
  /** What the task gets of that. */
  access: Access | undefined;
  /** The user's config turns the sandbox off, and the task is not `--read-only`. */
  isOff: boolean;
  /** Whether Codex may be able to edit the directory in which it runs. */
  writes: boolean;
  /** A saved rule lets some command out of the sandbox. */
  hasAllowRules: boolean;
  /** Why the model must not be called. */
  obstacle?: Reason;
  execArguments: string[];
  /** `codex sandbox … --`, for a check. */
  checkCommand: string[];
}

export function codexFor(task: Task, { store, config, codexBinary }: CodexSetting) {
  const environment = environmentOf(task, store, config);
  const wanted = config.codexBinary(codexBinary);
  const binary = findCodex(wanted, environment.host);
  if (binary !== undefined) return { codex: { binary, env: environment.host }, environment };
  throw new NotStarted({ cause: "failed", reason: { code: "codex-not-found", binary: wanted }, exitCode: 127 });
}

/** `copy` is the task's worktree, once that has been planned. Codex is always asked in the checkout. */
export async function sandboxOf(task: Task, setting: CodexSetting, copy?: Copy): Promise<Sandbox> {
  const { codex, environment } = codexFor(task, setting);
  const request = requestOf(task, codex.env);
  const { writes, place, rules } = request;
  const [policy, problem] = await Promise.all([
    policyOf(codex, place.cwd, setting),
    needsEdits(task) || hasCheck(task.spec) ? problemStarting(codex) : undefined,
  ]);
  const edits = workspaceOf(task).writes;
  const holds = policy
    ? await willHold(request, policy, (overrides) => policyOf(codex, place.cwd, setting, overrides))
    : mayGoUnasked(request, codex);
  if (holds === undefined || (!policy && !holds))
    throw new NotStarted({ cause: "transient", reason: { code: "policy-unknown" } });

  const isOff = policy?.type === "dangerFullAccess" && writes !== "nothing";
  const access =
    writes === "nothing"
      ? { canEdit: false, network: false }
      : policy && { canEdit: policy.canEdit && (edits || isOff), network: policy.network };
  const exposed = writes === "checkout" && access?.canEdit && !isOff ? ownFileIn(place.cwd, setting) : undefined;
  const obstacles: (Reason | false)[] = [
    problem?.includes("config.toml") === true && { code: "codex-config-broken", detail: problem },
    problem !== undefined && !isOff && { code: "sandbox-cannot-start", detail: problem, manual: inManual("ci.md") },
    !holds && { code: "limit-dropped", isManaged: policy?.isManaged === true, isReadOnly: writes === "nothing" },
    needsEdits(task) &&
      access?.canEdit === false &&
      (policy?.forbidsEdits ? { code: "edits-forbidden" } : { code: "needs-trust", directory: place.top }),
    exposed !== undefined && { code: "own-file-exposed", file: exposed, cwd: task.spec.cwd },
  ];
  const caches =
    isOff || writes === "nothing"
      ? {}
      : cacheVariables(environment.host, copy?.path ?? place.cwd, place.cwd, policy?.writableRoots ?? []);
  const venv =
    copy && task.spec.setup !== undefined
      ? venvVariables({ ...environment.host, ...environment.task }, join(copy.path, copy.repository.subdirectory))
      : {};
  const { exec, check } = confine(request, policy);
  const shared = overrideArguments({
    ...(copy && policy && trustOfCopy(policy, copy)),
    ...commandVariables(environment, copy, { ...caches, ...venv }),
  });
  return {
    codex,
    environment,
    policy,
    access,
    isOff,
    writes: access?.canEdit ?? edits,
    hasAllowRules: rules.allow && writes !== "nothing",
    obstacle: obstacles.find((reason) => reason !== false),
    execArguments: [...exec, ...shared],
    checkCommand: [codex.binary, "sandbox", ...check, ...shared, "--"],
  };
}

/** With no answer a copy gets no trust, so it is better to wait for one that was only late. */
function mayGoUnasked({ writes, place }: Request, { env }: Codex): boolean {
  if (writes === "checkout") return true;
  return writes === "copy" ? !wasLate(place.cwd) : !mayHaveProfile(env, place.cwd);
}

function requestOf(task: Task, env: NodeJS.ProcessEnv): Request {
  const cwd = realDirectory(task.spec.cwd);
  const place = { cwd, top: projectTop(cwd), tmpdir: env.TMPDIR ? realDirectory(env.TMPDIR) : undefined };
  return { writes: writesOf(task), place, rules: savedRules(env, cwd) };
}

function writesOf(task: Task): Writes {
  const { place, writes } = workspaceOf(task);
  if (task.spec.readOnly) return "nothing";
  if (!writes) return "outside";
  return place === "worktree" ? "copy" : "checkout";
}

/** These variables may lead into Codex's tree, so they are for the commands in the sandbox and never for Codex's own process. */
function commandVariables(
  { host, task }: Environment,
  copy: Copy | undefined,
  more: Record<string, string>,
): Record<string, string> {
  const PYTHONPATH = copy && pythonPathFor({ ...host, ...task }, copy.repository.top, copy.path);
  const variables = Object.entries({ ...task, ...more, ...(PYTHONPATH && { PYTHONPATH }) });
  return Object.fromEntries(variables.map(([name, value]) => [`shell_environment_policy.set.${name}`, value]));
}
