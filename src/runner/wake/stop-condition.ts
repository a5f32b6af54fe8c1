import { Refusal } from "../../base/errors.ts";
import { quoted } from "../../base/text.ts";
import { hasCompleted, isAtRest, type Thread, type Turn } from "../../codex/app-server/thread.ts";
import { sleep } from "../../system/time.ts";
import type { StopCondition, Observation } from "../../task/condition.ts";

/** Codex's lists trail its events by some milliseconds. What still holds after this long is taken as true. */
export const SECOND_LOOK_MS = 300;
const LOOKS_FOR_A_NEW_TURN = 8;

/** Sets the boundary of a new watch: the newest turn, or the one that `--turn` names. */
export async function bindToTurn(
  thread: Thread,
  watch: StopCondition,
  wanted: string | undefined,
): Promise<StopCondition> {
  if (wanted === undefined) {
    const newest = await thread.newestTurn();
    return { ...watch, turnId: newest?.id, turnEnded: newest && (await hasEnded(thread, newest)) };
  }
  // A turn that has only just started is not listed yet.
  for (let look = 1; look <= LOOKS_FOR_A_NEW_TURN; look++) {
    const isActive = (await thread.read()).status.type === "active";
    const turn = await thread.newestTurn(({ id }) => wanted === "latest" || id === wanted);
    const mayBeOutdated = wanted === "latest" && isActive && turn !== undefined && hasCompleted(turn) && look < 3;
    if (turn && !mayBeOutdated) return { ...watch, exact: true, turnId: turn.id };
    await sleep(SECOND_LOOK_MS);
  }
  throw new Refusal(
    `Thread ${thread.id} has no turn ${wanted === "latest" ? "yet" : quoted(wanted)}. Leave out --turn to wait for its next one.`,
  );
}

/** A turn that a crash cut off never gets an end time. It is over once a newer one exists or its thread stays at rest. */
export async function hasEnded(thread: Thread, turn: Turn): Promise<boolean> {
  if (hasCompleted(turn)) return true;
  for (let isFirstLook = true; ; isFirstLook = false) {
    const isResting = isAtRest(await thread.read());
    const newest = await thread.newestTurn();
    if (newest && (newest.id !== turn.id || hasCompleted(newest))) return true;
    if (!isResting || !isFirstLook) return isResting;
    await sleep(SECOND_LOOK_MS);
  }
}

/** The turns from the newest back to the boundary, or undefined when the boundary is not in the history. */
async function turnsSince(thread: Thread, boundary: string | undefined): Promise<Turn[] | undefined> {
  const turns: Turn[] = [];
  for await (const turn of thread.turns()) {
    turns.push(turn);
    if (turn.id === boundary || (boundary === undefined && turns.length === 2)) return turns;
  }
  return boundary === undefined ? turns : undefined;
}

export async function judgeStop(thread: Thread, watch: StopCondition): Promise<Observation> {
  const lookAgain = () => sleep(SECOND_LOOK_MS).then(() => turnsSince(thread, watch.turnId));
  const turns = (await turnsSince(thread, watch.turnId)) ?? (await lookAgain());
  if (!turns)
    return { status: "failed", reason: { code: "turn-forgotten", turnId: watch.turnId, threadId: thread.id } };

  const candidates = watch.exact ? turns.slice(-1) : turns.slice(0, watch.turnEnded ? -1 : undefined);
  // Of several ends since the last look the newest stands for all.
  for (const turn of candidates) {
    if (turn === turns[0] && !(await hasEnded(thread, turn))) continue;
    return {
      status: "ready",
      reason: { code: "turn-ended", turnId: turn.id },
      condition: { ...watch, turnId: turn.id, turnEnded: true },
    };
  }
  return { status: "waiting", reason: { code: "turn-awaited", threadId: thread.id }, condition: watch };
}
