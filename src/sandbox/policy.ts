// The sandbox that Codex gives a job in a directory, and the arguments that keep a job and its checks within it.
import { readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { tolerating } from "../base/errors.ts";
import { dig, isObject, isString, listOf } from "../base/shape.ts";
import { SECOND } from "../schedule/duration.ts";
import { readTextIfPresent, UNREADABLE } from "../system/files.ts";
import { runOnHost } from "../system/host-command.ts";
import type { Access } from "../task/run.ts";
import { codexHome } from "../codex/environment.ts";
import { causeInStderr } from "../codex/failures.ts";
import { type Codex, withPrivateServer } from "../codex/private-server.ts";
import type { Trust } from "./trust.ts";

const LOOK_PROFILE = "codex-loop-look";
const OWN_PROFILE = "codex-loop-read-only";

export interface Policy extends Access {
  /** Codex's name for it, such as `workspaceWrite`. */
  type: string;
  profile?: string;
  /** Beside the workspace and the temporary directory. */
  writableRoots: string[];
  trust: Trust;
}

/** Undefined when Codex gives no answer. */
export async function askPolicy(codex: Codex, cwd: string, signal?: AbortSignal): Promise<Policy | undefined> {
  const [thread, config] = await withPrivateServer(
    codex,
    (ask) => Promise.all([ask("thread/start", { cwd, ephemeral: true }), ask("config/read", { cwd })]),
    signal,
  );
  const projects = dig(config, "config", "projects");
  const levels = Object.entries(isObject(projects) ? projects : {}).flatMap(([path, project]) => {
    const level = dig(project, "trust_level");
    return isString(level) ? [[path, level]] : [];
  });
  const [sandbox, profile] = [dig(thread, "sandbox"), dig(thread, "activePermissionProfile", "id")];
  if (!isObject(sandbox) || !isString(sandbox.type)) return undefined;
  const { type, writableRoots, networkAccess } = sandbox;
  return {
    type,
    // In a project that is marked as untrusted every write needs an approval, which `exec` never gives.
    canEdit: type !== "readOnly" && dig(thread, "approvalPolicy") !== "untrusted",
    network: type === "dangerFullAccess" || networkAccess === true || networkAccess === "enabled",
    profile: isString(profile) ? profile : undefined,
    writableRoots: listOf(isString)(writableRoots) ? writableRoots : [],
    trust: Object.fromEntries(levels),
  };
}

/** Why the sandbox cannot start, if it cannot. Every command of a job then fails, while Codex still exits 0. */
export async function sandboxProblem({ binary, env }: Codex, signal?: AbortSignal): Promise<string | undefined> {
  const argv = [binary, "sandbox", "-P", ":read-only", "--", "/bin/sh", "-c", ":"];
  const { exitCode, stderr } = await runOnHost({ argv, cwd: "/", env, timeoutMs: 15 * SECOND, signal });
  return exitCode ? (causeInStderr(stderr) ?? `exit ${exitCode}`) : undefined;
}

function configFolders(env: NodeJS.ProcessEnv, directory: string): string[] {
  const folders = [codexHome(env), "/etc/codex", join(directory, ".codex")];
  for (let inner = directory; inner !== dirname(inner); inner = dirname(inner))
    folders.push(join(dirname(inner), ".codex"));
  return folders;
}

/** Changes whenever Codex's answer for the directory might. */
export function policyVersion({ binary, env }: Codex, directory: string): string {
  const configs = configFolders(env, directory).map((folder) => join(folder, "config.toml"));
  const files = [binary, "/etc/codex/requirements.toml", "/etc/codex/managed_config.toml", ...configs];
  return files.map((path) => tolerating(UNREADABLE, () => statSync(path, { throwIfNoEntry: false })?.ctimeMs)).join();
}

export function namesAProfile(env: NodeJS.ProcessEnv, directory: string): boolean {
  const read = (folder: string) => tolerating(UNREADABLE, () => readTextIfPresent(join(folder, "config.toml"))) ?? "";
  return configFolders(env, directory).some((folder) => /^\s*default_permissions\s*=/m.test(read(folder)));
}

export interface SavedRules {
  allow: boolean;
  /** A file with a rule that forbids something. */
  forbiddingFile: string | undefined;
}

/** What the user's saved rules do. A rule that names no decision allows, and its command then has no sandbox. */
export function savedRules(env: NodeJS.ProcessEnv, directory: string): SavedRules {
  const files = configFolders(env, directory).flatMap((folder) => {
    const names = tolerating(
      UNREADABLE,
      () => statSync(join(folder, "rules"), { throwIfNoEntry: false }) && readdirSync(join(folder, "rules")),
    );
    return (names ?? []).filter((name) => name.endsWith(".rules")).map((name) => join(folder, "rules", name));
  });
  const rulesIn = (path: string) =>
    (tolerating(UNREADABLE, () => readTextIfPresent(path)) ?? "")
      .replace(/^\s*#.*/gm, "")
      .split(/\b(?:prefix|network)_rule\b/)
      .slice(1);
  const restricts = (rule: string) => /^[^)]*\bdecision\s*=\s*["'](forbidden|prompt)["']/.test(rule);
  const decisions = files.map((path) => ({ path, restricting: rulesIn(path).map(restricts) }));
  return {
    allow: decisions.some(({ restricting }) => restricting.includes(false)),
    forbiddingFile: decisions.find(({ restricting }) => restricting.includes(true))?.path,
  };
}

/** `--sandbox read-only` would drop what the user's own profile denies, so such a profile is extended. */
function readOnlyProfile(policy: Policy | undefined, denied?: string): string[] | undefined {
  const own = policy?.profile?.startsWith(":") ? undefined : policy?.profile;
  if (own === undefined && denied === undefined) return undefined;
  const roots = [":tmpdir", ":slash_tmp", ...(policy?.writableRoots ?? [])].map((path) => `${tomlString(path)}="read"`);
  const filesystem = [
    ...(own === undefined ? [] : [`":workspace_roots"={"."="read"}`, ...roots]),
    ...(denied === undefined ? [] : [`${tomlString(denied)}="deny"`]),
  ].join();
  return [
    "-c",
    `permissions.${OWN_PROFILE}={extends=${tomlString(own ?? ":read-only")},filesystem={${filesystem}},network={enabled=false}}`,
  ];
}

/**
 * For `codex exec`. An allow rule or an automatic reviewer would let a command out of even a read-only sandbox.
 * `--ignore-rules` would drop forbidding rules too. Where there are some, one file is denied instead: Codex lets no
 * command out of a sandbox that denies a path.
 */
export function readOnlyArguments(policy: Policy | undefined, { forbiddingFile }: SavedRules): string[] {
  const profile = readOnlyProfile(policy, forbiddingFile && realpathSync(forbiddingFile));
  return [
    ...(profile ? ["-c", `default_permissions="${OWN_PROFILE}"`, ...profile] : ["--sandbox", "read-only"]),
    "-c",
    `approval_policy="never"`,
    ...(forbiddingFile === undefined ? ["--ignore-rules"] : []),
  ];
}

/** For a task with no flag, which cannot write its workspace and keeps the rest of the user's policy. */
export function lookArguments(policy: Policy | undefined): { exec: string[]; check: string[] } {
  if (policy?.type === "readOnly") return { exec: [], check: checkArguments(policy, false) };
  const network = policy?.network ? ",network={enabled=true}" : "";
  const parent = tomlString(policy?.profile ?? (policy ? ":workspace" : ":read-only"));
  const profile = [
    "-c",
    `permissions.${LOOK_PROFILE}={extends=${parent},filesystem={":workspace_roots"={"."="read"}}${network}}`,
  ];
  return { exec: ["-c", `default_permissions="${LOOK_PROFILE}"`, ...profile], check: [...profile, "-P", LOOK_PROFILE] };
}

/** For `codex sandbox`, which by itself takes no notice of trust. */
export function checkArguments(policy: Policy | undefined, readOnly: boolean): string[] {
  if (readOnly) {
    const profile = readOnlyProfile(policy);
    return profile ? [...profile, "-P", OWN_PROFILE] : ["-P", ":read-only"];
  }
  if (policy?.type === "workspaceWrite" && policy.profile === undefined)
    return ["-c", `sandbox_mode="workspace-write"`];
  const builtIn = { readOnly: ":read-only", dangerFullAccess: ":danger-full-access" }[policy?.type ?? ""];
  return ["-P", policy?.profile ?? builtIn ?? ":workspace"];
}

/** The trust lasts for one process. Codex ignores the dotted form of this key. */
export function trustArguments(trust: Trust): string[] {
  const projects = Object.entries(trust).map(
    ([path, level]) => `${tomlString(path)}={trust_level=${tomlString(level)}}`,
  );
  return projects.length === 0 ? [] : ["-c", `projects={${projects.join()}}`];
}

/** Variables for the commands inside the sandbox alone. Codex's own process never sees them. */
export function variableArguments(variables: Record<string, string>): string[] {
  return Object.entries(variables).flatMap(([name, value]) => [
    "-c",
    `shell_environment_policy.set.${name}=${tomlString(value)}`,
  ]);
}

function tomlString(text: string): string {
  return JSON.stringify(text).replaceAll("\x7f", "\\u007f");
}
