// What the user's own Codex config gives in a directory. Codex is asked, which costs no tokens.
import { dig, entriesAt, isObject, isString, listOf } from "../base/shape.ts";
import { causeInStderr } from "../codex/failures.ts";
import type { Overrides } from "../codex/overrides.ts";
import { type Codex, withPrivateServer } from "../codex/private-server.ts";
import { SECOND } from "../schedule/duration.ts";
import { runOnHost } from "../system/host-command.ts";
import { realDirectory } from "../system/paths.ts";
import type { Access } from "../task/run.ts";
import { type Hook, type HostProgram, hooksIn, serversIn } from "./host-programs.ts";

export interface Policy extends Access {
  /** Codex's name for the sandbox: `readOnly`, `workspaceWrite` or `dangerFullAccess`. */
  type: string;
  /** The permission profile. A config that uses `sandbox_mode` and its kin has none. */
  profile?: string;
  /** What is writable beside the task's directory and the temporary directories. */
  writableRoots: string[];
  writesSlashTmp: boolean;
  writesTmpdir: boolean;
  /** A model, and not a person, answers requests to leave the sandbox, so `exec` can have one granted. */
  hasReviewer: boolean;
  /** An administrator's settings apply, and may outrank our overrides. */
  isManaged: boolean;
  requiresConnectors: boolean;
  /** Managed settings allow no sandbox that edits, so trusting the folder cannot help. */
  forbidsEdits: boolean;
  /** Codex's `trust_level` for each directory that has one. */
  trust: Record<string, string>;
  hooks: Hook[];
  servers: HostProgram[];
}

/** The result is undefined when Codex gives no answer. */
export function askPolicy(
  codex: Codex,
  cwd: string,
  overrides: Overrides,
  signal?: AbortSignal,
): Promise<Policy | undefined> {
  return withPrivateServer(
    { ...codex, cwd },
    async (ask) => {
      const [settings, managed, hooks] = await Promise.all([
        ask("config/read", { cwd, includeLayers: true }),
        ask("configRequirements/read"),
        ask("hooks/list", { cwds: [cwd] }),
      ]);
      // A thread would start the user's MCP servers, which a question does not need.
      const servers = entriesAt(settings, "config", "mcp_servers").map(([name]) => [name, { enabled: false }]);
      const config = { ...overrides, mcp_servers: Object.fromEntries(servers) };
      // The thread takes the server's directory. Codex would record a named one as trusted, if the config lets it write there.
      const thread = await ask("thread/start", { ephemeral: true, config });
      return readPolicy(thread, settings, dig(managed, "requirements"), hooks);
    },
    signal,
  );
}

function readPolicy(thread: unknown, settings: unknown, requirements: unknown, hooks: unknown): Policy | undefined {
  const [sandbox, profile] = [dig(thread, "sandbox"), dig(thread, "activePermissionProfile", "id")];
  if (!isObject(sandbox) || !isString(sandbox.type)) return undefined;
  const { type, writableRoots, networkAccess } = sandbox;
  const approvals = dig(thread, "approvalPolicy");
  const modes = dig(requirements, "allowedSandboxModes");
  const layers = entriesAt(settings, "layers").map(([, layer]) => String(dig(layer, "name", "type")));
  const levels = entriesAt(settings, "config", "projects").flatMap(([path, project]) => {
    const level = dig(project, "trust_level");
    return isString(level) ? [[realDirectory(path), level]] : [];
  });
  return {
    type,
    // In a project that is marked as untrusted every write needs an approval, which `exec` never gives.
    canEdit: type !== "readOnly" && approvals !== "untrusted",
    network: type === "dangerFullAccess" || networkAccess === true || networkAccess === "enabled",
    profile: isString(profile) ? profile : undefined,
    writableRoots: listOf(isString)(writableRoots) ? writableRoots : [],
    writesSlashTmp: sandbox.excludeSlashTmp === false,
    writesTmpdir: sandbox.excludeTmpdirEnvVar === false,
    hasReviewer: approvals !== "never" && dig(thread, "approvalsReviewer") !== "user",
    isManaged: isObject(requirements) || layers.some((layer) => /managed|mdm/i.test(layer)),
    requiresConnectors: dig(requirements, "featureRequirements", "apps") === true,
    forbidsEdits: listOf(isString)(modes) && modes.every((mode) => mode === "read-only"),
    trust: Object.fromEntries(levels),
    hooks: hooksIn(hooks),
    servers: serversIn(dig(settings, "config")),
  };
}

/** Why the sandbox cannot start, if it cannot. Each of Codex's commands then fails, while Codex itself still exits 0. */
export async function sandboxProblem({ binary, env }: Codex, signal?: AbortSignal): Promise<string | undefined> {
  const argv = [binary, "sandbox", "-P", ":read-only", "--", "/bin/sh", "-c", ":"];
  const { exitCode, stderr } = await runOnHost({ argv, cwd: "/", env, timeoutMs: 15 * SECOND, signal });
  return exitCode ? (causeInStderr(stderr) ?? `exit ${exitCode}`) : undefined;
}
