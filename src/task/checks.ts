// The checks: commands that say whether the work is good.
import type { Options } from "./options.ts";

/**
 * Each key is an option that holds a command. The checks run in this order, after Codex and in `accept`.
 * A goal ends its task when it passes, and while it is red the task goes on. Any other red check fails the run.
 */
export const CHECKS = {
  verify: { isGoal: false },
  until: { isGoal: true },
} satisfies Partial<Record<keyof Options, { isGoal: boolean }>>;

export type CheckName = keyof typeof CHECKS;

export const CHECK_NAMES = Object.keys(CHECKS) as CheckName[];

/** The step that follows the checks, without whose end none of them counts as green. */
export const RECHECK_STEP = "recheck";

export function isCheckName(name: string): name is CheckName {
  return Object.hasOwn(CHECKS, name);
}

export function checksOf(options: Options): { name: CheckName; command: string; isGoal: boolean }[] {
  return CHECK_NAMES.flatMap((name) => {
    const command = options[name];
    return command === undefined ? [] : { name, command, ...CHECKS[name] };
  });
}

export function hasCheck(options: Options): boolean {
  return CHECK_NAMES.some((name) => options[name] !== undefined);
}
