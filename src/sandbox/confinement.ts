// The arguments that hold `codex exec` and `codex sandbox` to a task's limits, and the proof that Codex obeys them.
import { realpathSync } from "node:fs";
import { overrideArguments, type Overrides } from "../codex/overrides.ts";
import type { SavedRules } from "./config-files.ts";
import { hasOwnProfile, keepsTo, limitsFor, OUR_PROFILE, type Place, type Writes } from "./limits.ts";
import type { Policy } from "./policy.ts";

/** An automatic reviewer could let a command out of the sandbox. In `exec`, what is put to the user is refused. */
const NO_REVIEWER = { approvals_reviewer: "user" };
/** Connectors run outside the sandbox, and some of them write. */
const NO_WAY_OUT = { approval_policy: "never", ...NO_REVIEWER, "features.apps": false };

interface Confinement {
  exec: string[];
  check: string[];
}

export interface Request {
  writes: Writes;
  place: Place;
  rules: SavedRules;
}

/** `policy` is undefined when Codex gives no answer. */
export function confine(request: Request, policy: Policy | undefined): Confinement {
  const { writes, rules } = request;
  const { limits, overrides } = settingsFor(request, policy);
  const check = [...overrideArguments(limits.definition), ...underProfile(limits.profile)];
  if (writes === "checkout") return { exec: [], check };
  const ignoreRules = writes === "nothing" && rules.forbiddingFile === undefined ? ["--ignore-rules"] : [];
  if (policy || limits.profile === OUR_PROFILE)
    return { exec: [...overrideArguments(overrides), ...ignoreRules], check };
  // With no answer, a copy is left to the user's config, and any other task gets Codex's strictest sandbox.
  const sandbox = writes === "copy" ? [] : ["--sandbox", "read-only"];
  return { exec: [...sandbox, ...overrideArguments(exitsClosed(writes)), ...ignoreRules], check };
}

/**
 * Codex drops an override that managed settings forbid with no more than a warning, and a profile of the user's can
 * open a path in ways that ours does not close. In those cases Codex is asked what it grants.
 * The result is undefined when it gives no answer.
 */
export async function willHold(
  request: Request,
  policy: Policy,
  ask: (overrides: Overrides) => Promise<Policy | undefined>,
): Promise<boolean | undefined> {
  const { writes, place } = request;
  if (writes === "checkout" || !(policy.isManaged || hasOwnProfile(policy))) return true;
  const { isNarrower } = settingsFor(request, policy).limits;
  if (!isNarrower && (!policy.hasReviewer || policy.type === "dangerFullAccess")) return true;
  // The question is put in the checkout, where a copy's limits are those of a task that writes only outside it.
  const asked = writes === "copy" && isNarrower ? "outside" : writes;
  const { limits, overrides } = settingsFor({ ...request, writes: asked }, policy);
  const granted = await ask(overrides);
  return granted && keepsTo(asked, limits, granted, place);
}

/**
 * An allow rule lets a command out of even a read-only sandbox, and `--ignore-rules` would drop forbidding rules too.
 * Where there are some, their file is denied instead: Codex lets no command out of a sandbox that denies a path.
 */
function settingsFor({ writes, place, rules: { forbiddingFile } }: Request, policy: Policy | undefined) {
  const limits = limitsFor(writes, policy, place, forbiddingFile && realpathSync(forbiddingFile));
  return { limits, overrides: { default_permissions: limits.profile, ...limits.definition, ...exitsClosed(writes) } };
}

function exitsClosed(writes: Writes): Overrides {
  return writes === "nothing" ? NO_WAY_OUT : writes === "checkout" ? {} : NO_REVIEWER;
}

/** `codex sandbox` takes no notice of trust, nor of managed settings unless it is told to. */
function underProfile(profile: string): string[] {
  return ["-P", profile, "--include-managed-config"];
}
