import { toIso } from "../../schedule/instant.ts";
import type { Hold } from "../../task/hold.ts";

/** What keeps runs from starting, as `status`, `run-due` and `workflow work` all give it. */
export function holdJson(held: Hold | undefined) {
  return held ? { cause: held.cause, until: toIso(held.until), reason: held.reason } : null;
}
