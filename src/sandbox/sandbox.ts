// The sandbox that a task's job will get, asked of Codex before any token is spent.
import {
  askPolicy,
  checkArguments,
  namesAProfile,
  type Policy,
  policyVersion,
  readOnlyArguments,
  sandboxProblem,
  savedRules,
  variableArguments,
} from "./policy.ts";
import type { Codex } from "../codex/private-server.ts";
import type { Place } from "../changes/git/branch.ts";
import { inManual } from "../host/program.ts";
import { pythonPathFor } from "./python-path.ts";
import { noteWritableRoots } from "../store/environments.ts";
import { projectTop } from "../system/paths.ts";
import { needsEdits, READ_ONLY_FOR_ITS_HOST_COMMAND, whyCodexAllowsNoEdits } from "../task/needs.ts";
import type { Access } from "../task/run.ts";
import { hasCheck, type Task, workspaceOf } from "../task/task.ts";
import { type CodexSetting, NotStarted } from "../runner/context.ts";
import { type Environment, environmentOf } from "./environment.ts";
import { ownFileIn, whyOthersForbidEdits } from "./exposure.ts";
import { findCodex } from "./writable.ts";

export interface Sandbox {
  codex: Codex;
  environment: Environment;
  /** Undefined when Codex gives no answer. */
  access: Access | undefined;
  /** By our flags, whatever Codex would allow. */
  readOnly: boolean;
  /** Set when it is read-only although the user did not ask for that. It ends with the fix. */
  whyReadOnly?: string;
  /** A saved rule lets some command out of the sandbox. */
  hasAllowRules: boolean;
  /** Why the model must not be called, with the fix. */
  obstacle?: string;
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
  const where = wanted.includes("/") ? "" : " on PATH, outside the directories that jobs can write";
  const reason = `Codex was not found: ${wanted} is not an executable${where}. Install it, or name it with: codex-loop config set codex.binary PATH`;
  throw new NotStarted({ cause: "failed", reason, exitCode: 127 });
}

/** Answers are kept for as long as Codex's config is unchanged, so that only a directory's first run waits for one. */
export async function sandboxOf(task: Task, setting: CodexSetting, worktree?: Place): Promise<Sandbox> {
  const inWorktree = worktree !== undefined || task.spec.worktree === true;
  const { codex, environment } = codexFor(task, setting);
  const { cwd } = task.spec;
  // A worktree has the trust of its repository's top.
  const directory = inWorktree ? projectTop(cwd) : cwd;
  const mustStart = needsEdits(task) || hasCheck(task.spec);
  const [policy, problem] = await Promise.all([
    policyOf(codex, directory, setting),
    mustStart ? problemStarting(codex) : undefined,
  ]);
  // With no answer from Codex it may. One with full access gains nothing by what it could rewrite.
  const mayEditCheckout = !inWorktree && policy?.canEdit !== false && policy?.type !== "dangerFullAccess";
  const { guardsHostCommand, writes } = workspaceOf(task);
  const whyReadOnly =
    guardsHostCommand && !inWorktree
      ? READ_ONLY_FOR_ITS_HOST_COMMAND
      : writes && mayEditCheckout
        ? whyOthersForbidEdits(task, setting.store.read().tasks, setting)
        : undefined;
  const readOnly = whyReadOnly !== undefined || task.spec.readOnly === true;
  if (readOnly && !policy && namesAProfile(codex.env, directory))
    throw new NotStarted({
      cause: "passing-fault",
      reason: "Codex did not say which permission profile applies, and a read-only job must keep its deny rules",
    });

  const rules = savedRules(codex.env, directory);
  const access = readOnly
    ? { canEdit: false, network: false }
    : policy && { canEdit: policy.canEdit, network: policy.network };
  // It leads into the job's tree, so it is for the sandbox alone and never for a host command.
  const PYTHONPATH =
    worktree && pythonPathFor({ ...environment.host, ...environment.job }, worktree.repository.top, worktree.path);
  const variables = variableArguments({ ...environment.job, ...(PYTHONPATH && { PYTHONPATH }) });
  const exposed = mayEditCheckout && access?.canEdit ? ownFileIn(cwd, setting) : undefined;
  const obstacles = [
    problem?.includes("config.toml") === true && `Codex cannot read its config (${problem}). Correct that file.`,
    problem !== undefined &&
      (readOnly || policy?.type !== "dangerFullAccess") &&
      `Codex's sandbox cannot start (${problem}). ${howToAllowSandbox()}`,
    needsEdits(task) &&
      access?.canEdit === false &&
      `It needs to edit files. ${whyReadOnly ?? whyCodexAllowsNoEdits(task)}`,
    exposed !== undefined &&
      `The job could rewrite ${exposed} and so run commands outside its sandbox. Move that out of ${cwd}, or give the task --worktree or --read-only.`,
  ];
  return {
    codex,
    environment,
    access,
    readOnly,
    whyReadOnly,
    hasAllowRules: rules.allow && !readOnly,
    obstacle: obstacles.find((text) => text !== false),
    execArguments: [...(readOnly ? readOnlyArguments(policy, rules) : []), ...variables],
    checkCommand: [codex.binary, "sandbox", ...checkArguments(policy, readOnly), ...variables, "--"],
  };
}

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

export function howToAllowSandbox(): string {
  return `On Linux it needs user namespaces, which containers and Ubuntu's AppArmor can deny; ${inManual("ci.md")} shows how to allow them.`;
}
