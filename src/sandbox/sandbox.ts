// The sandbox that a task's job will get, asked of Codex before any token is spent.
import type { Codex } from "../codex/private-server.ts";
import { inManual } from "../host/program.ts";
import { noteWritableRoots } from "../store/environments.ts";
import { projectTop } from "../system/paths.ts";
import { hasCheck } from "../task/checks.ts";
import { NotStarted } from "../task/not-started.ts";
import type { Reason } from "../task/reasons/reason.ts";
import type { Access } from "../task/run.ts";
import type { Task } from "../task/task.ts";
import { needsEdits, workspaceOf, writesInPlace } from "../task/workspace.ts";
import { type Environment, environmentOf } from "./environment.ts";
import { ownFileIn } from "./exposure.ts";
import {
  askPolicy,
  checkArguments,
  lookArguments,
  namesAProfile,
  type Policy,
  policyVersion,
  readOnlyArguments,
  sandboxProblem,
  savedRules,
  trustArguments,
  variableArguments,
} from "./policy.ts";
import { pythonPathFor } from "./python-path.ts";
import type { CodexSetting } from "./setting.ts";
import { type Copy, trustOfCopy } from "./trust.ts";
import { findCodex } from "./writable.ts";

export interface Sandbox {
  codex: Codex;
  environment: Environment;
  /** Undefined when Codex gives no answer. */
  access: Access | undefined;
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

const policies = new Map<string, { version: string; policy: Promise<Policy | undefined> }>();
const sandboxStarts = new Map<string, Promise<string | undefined>>();

export function codexFor(task: Task, { store, config, codexBinary }: CodexSetting) {
  const environment = environmentOf(task, store, config);
  const wanted = config.codexBinary(codexBinary);
  const binary = findCodex(wanted, environment.host);
  if (binary !== undefined) return { codex: { binary, env: environment.host }, environment };
  throw new NotStarted({ cause: "failed", reason: { code: "codex-not-found", binary: wanted }, exitCode: 127 });
}

/** `worktree` is where the task's copy is, once that has been planned. */
export async function sandboxOf(task: Task, setting: CodexSetting, worktree?: Copy): Promise<Sandbox> {
  const { codex, environment } = codexFor(task, setting);
  const { cwd, readOnly = false } = task.spec;
  const workspace = workspaceOf(task);
  // A worktree has the trust of its repository's top.
  const directory = workspace.place === "worktree" ? projectTop(cwd) : cwd;
  const mustStart = needsEdits(task) || hasCheck(task.spec);
  const [policy, problem] = await Promise.all([
    policyOf(codex, directory, setting),
    mustStart ? problemStarting(codex) : undefined,
  ]);
  const isSandboxOff = policy?.type === "dangerFullAccess" && !readOnly;
  const onlyLooks = !workspace.writes && !readOnly && !isSandboxOff;
  if (!workspace.writes && !policy && namesAProfile(codex.env, directory))
    throw new NotStarted({ cause: "transient", reason: { code: "policy-unknown" } });

  const rules = savedRules(codex.env, directory);
  const access = readOnly
    ? { canEdit: false, network: false }
    : policy && { canEdit: policy.canEdit && !onlyLooks, network: policy.network };
  // It leads into Codex's tree, so it is for the sandbox alone and never for a host command.
  const PYTHONPATH =
    worktree && pythonPathFor({ ...environment.host, ...environment.task }, worktree.repository.top, worktree.path);
  const variables = [
    ...(worktree && policy ? trustArguments(trustOfCopy(policy.trust, worktree)) : []),
    ...variableArguments({ ...environment.task, ...(PYTHONPATH && { PYTHONPATH }) }),
  ];
  const exposed = writesInPlace(task) && access?.canEdit && !isSandboxOff ? ownFileIn(cwd, setting) : undefined;
  const obstacles: (Reason | false)[] = [
    problem?.includes("config.toml") === true && { code: "codex-config-broken", detail: problem },
    problem !== undefined &&
      !isSandboxOff && { code: "sandbox-cannot-start", detail: problem, manual: inManual("ci.md") },
    needsEdits(task) && access?.canEdit === false && { code: "needs-trust", directory },
    exposed !== undefined && { code: "own-file-exposed", file: exposed, cwd },
  ];
  const look = onlyLooks ? lookArguments(policy) : undefined;
  return {
    codex,
    environment,
    access,
    writes: access?.canEdit ?? workspace.writes,
    hasAllowRules: rules.allow && !readOnly,
    obstacle: obstacles.find((reason) => reason !== false),
    execArguments: [...(readOnly ? readOnlyArguments(policy, rules) : (look?.exec ?? [])), ...variables],
    checkCommand: [codex.binary, "sandbox", ...(look?.check ?? checkArguments(policy, readOnly)), ...variables, "--"],
  };
}

/** Answers are kept for as long as Codex's config is unchanged, so that only a directory's first run waits for one. */
async function policyOf(codex: Codex, directory: string, { store, signal }: CodexSetting): Promise<Policy | undefined> {
  const key = [codex.binary, codex.env.CODEX_HOME, directory].join("\0");
  const version = policyVersion(codex, directory);
  if (policies.get(key)?.version !== version)
    policies.set(key, { version, policy: askPolicy(codex, directory, signal) });
  const known = policies.get(key)!;
  const policy = await known.policy;
  // No answer may be a passing fault, so it is asked for again after a while.
  if (!policy)
    setTimeout(() => policies.get(key) === known && policies.delete(key), signal?.aborted ? 0 : 60_000).unref();
  else if (store.read().tasks.length > 0) noteWritableRoots(store.root, policy.writableRoots);
  return policy;
}

async function problemStarting(codex: Codex): Promise<string | undefined> {
  if (!sandboxStarts.has(codex.binary)) sandboxStarts.set(codex.binary, sandboxProblem(codex));
  const problem = await sandboxStarts.get(codex.binary);
  if (problem !== undefined) sandboxStarts.delete(codex.binary);
  return problem;
}
