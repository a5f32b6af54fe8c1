// How a task's flags narrow the user's own policy. Nothing here widens it.
import { join, relative } from "node:path";
import { isWithin } from "../base/paths.ts";
import type { Overrides, Table } from "../codex/overrides.ts";
import { homeDirectory, realPath } from "../system/paths.ts";
import type { Policy } from "./policy.ts";

export const OUR_PROFILE = "codex-loop";
const READ_ONLY = ":read-only";

/** What Codex may write: its checkout, a copy of that, only what lies outside the checkout, or nothing. */
export type Writes = "checkout" | "copy" | "outside" | "nothing";

/** The paths are real ones, with no link in them. */
export interface Place {
  cwd: string;
  /** The top of the checkout around `cwd`. */
  top: string;
  tmpdir: string | undefined;
}

export interface Limits {
  /** The name of a permission profile, which Codex and the checks share. */
  profile: string;
  /** The definition of that profile, where it is ours. */
  definition: Overrides;
  /** Whether the profile takes something away from the user's. If not, it only restates that. */
  isNarrower: boolean;
}

/**
 * `--sandbox` would drop what the user's own profile denies, so that profile is extended instead.
 * `denied` is a file to deny, under "nothing".
 */
export function limitsFor(writes: Writes, policy: Policy | undefined, place: Place, denied?: string): Limits {
  if (writes === "nothing") return writingNothing(policy, place, denied);
  if (!policy) return extending(writes === "outside" ? READ_ONLY : ":workspace", {}, false);
  if (policy.type === "dangerFullAccess") return extending(policy.profile ?? ":danger-full-access", {}, false);
  if (policy.type === "readOnly") return extending(policy.profile ?? READ_ONLY, {}, false);
  const closed = writes === "checkout" ? {} : closingCheckout(writes, policy, place);
  const isNarrower = Object.keys(closed).length > 0;
  if (hasOwnProfile(policy)) return extending(policy.profile, closed, isNarrower);
  // `:workspace` takes no notice of `sandbox_workspace_write`, so what that says is restated.
  const restated = {
    ...entries(policy.writableRoots, "write"),
    ...(!policy.writesSlashTmp && { ":slash_tmp": "read" }),
    ...(!policy.writesTmpdir && { ":tmpdir": "read" }),
  };
  return extending(":workspace", { ...restated, ...closed }, isNarrower, policy.network || undefined);
}

/** Whether `granted`, which is Codex's answer to a request for `limits`, keeps to them. */
export function keepsTo(writes: Writes, limits: Limits, granted: Policy, { top }: Place): boolean {
  if (granted.hasReviewer) return false;
  if (writes === "nothing") return granted.type === "readOnly" && !granted.network && !granted.requiresConnectors;
  if (!limits.isNarrower || granted.type === "readOnly") return true;
  return granted.profile === limits.profile && !granted.writableRoots.some((root) => isWithin(realPath(root), top));
}

export function hasOwnProfile(policy: Policy): policy is Policy & { profile: string } {
  return policy.profile?.startsWith(":") === false;
}

function writingNothing(policy: Policy | undefined, { cwd }: Place, denied: string | undefined): Limits {
  const denial = entries(denied === undefined ? [] : [denied], "deny");
  if (!policy || !hasOwnProfile(policy)) return extending(READ_ONLY, denial, true);
  const roots = policy.writableRoots;
  const temporary = { ":tmpdir": "read", ":slash_tmp": "read" };
  return extending(
    policy.profile,
    { ...reading(roots), ...readingWorkspace(roots, cwd), ...temporary, ...denial },
    true,
    false,
  );
}

/** Codex obeys the entry with the longest path, so a writable root inside the checkout needs an entry of its own. */
function closingCheckout(writes: Writes, policy: Policy, { cwd, top, tmpdir }: Place): Table {
  const ownTmpdir = policy.writesTmpdir && tmpdir !== undefined ? [tmpdir] : [];
  const open = [...policy.writableRoots, ...ownTmpdir, ...(policy.writesSlashTmp ? ["/tmp"] : [])];
  const inside = policy.writableRoots.filter((root) => isWithin(realPath(root), top));
  return {
    ...(open.some((root) => isWithin(top, realPath(root))) && { [top]: "read" }),
    ...(isWithin(realPath("/tmp"), top) && { ":slash_tmp": "read" }),
    ...(ownTmpdir.some((path) => isWithin(path, top)) && { ":tmpdir": "read" }),
    ...reading(inside),
    ...(writes === "outside" && readingWorkspace(inside, cwd)),
  };
}

/** Of two entries for one path Codex obeys the one that writes, so ours must replace the user's, however that is spelt. */
function reading(roots: readonly string[]): Table {
  const underHome = roots.filter((root) => isWithin(root, homeDirectory()));
  return entries([...roots, ...underHome.map((root) => join("~", relative(homeDirectory(), root)))], "read");
}

function readingWorkspace(roots: readonly string[], cwd: string): Table {
  const inside = roots.filter((root) => isWithin(root, cwd)).map((root) => relative(cwd, root) || ".");
  return { ":workspace_roots": entries([".", ...inside], "read") };
}

function entries(paths: readonly string[], access: string): Table {
  return Object.fromEntries(paths.map((path) => [path, access]));
}

/** Managed settings may allow only profiles that they name, so ours is used only where it says something. */
function extending(parent: string, filesystem: Table, isNarrower: boolean, network?: boolean): Limits {
  if (Object.keys(filesystem).length === 0 && network === undefined)
    return { profile: parent, definition: {}, isNarrower };
  const profile = { extends: parent, filesystem, network: network === undefined ? undefined : { enabled: network } };
  return { profile: OUR_PROFILE, definition: { [`permissions.${OUR_PROFILE}`]: profile }, isNarrower };
}
