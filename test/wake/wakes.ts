// What the wake tests share.
import assert from "node:assert/strict";
import { describeReason } from "../../src/task/reasons/reason.ts";
import { isEnded } from "../../src/task/task.ts";
import { after, before } from "node:test";
import { RealAppServer } from "../support/app-server.ts";
import type { Owner, Scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";

/** A daemon that polls this seldom can only be reacting to events. */
export const NO_POLLING = ["--poll-ms", "600000"];
export const UNKNOWN_THREAD = "00000000-0000-4000-8000-000000000000";
export const SIDE_BY_SIDE = { concurrency: 6 };

/** One server for the tests of a `describe`. Each test gets a state root and a target thread of its own. */
export function shareServer() {
  const cleanUps: (() => unknown)[] = [];
  let server: RealAppServer;
  before(async () => (server = await RealAppServer.start({ after: (cleanUp) => cleanUps.push(cleanUp) })));
  after(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));
  return async (test: Owner, threadParams?: object) => {
    const user = server.user(test);
    const target = await server.thread(threadParams);
    /** Adds the wake `w`, whose message is "wake up". */
    const add = (...words: string[]) => user.json("add", ...words, "--id", "w", "--to", target.id, "wake up");
    return { server, user, target, add };
  };
}

/** Adds the wake `w`, ready at once, whose message is "wake up". */
export function addReady(user: Scratch, threadId: string, ...flags: string[]) {
  return user.json("add", "cmd", "--id", "w", "--to", threadId, ...flags, "wake up", "--", "true");
}

/** Waits until the task has ended, asserts how, and returns its reason. */
export async function endsAs(user: Scratch, status: string, id = "w"): Promise<string> {
  const state = await until(`${id} has ended`, () => {
    const task = user.store.require(id);
    assert.ok(isEnded(task) && !task.status.run, JSON.stringify(task));
    return task.status;
  });
  assert.equal(state.phase, status, describeReason(state.reason));
  return describeReason(state.reason!);
}

export function waitsBecause(user: Scratch, reason: RegExp, id = "w") {
  return until(`${id} waits because ${reason}`, () => {
    const { status } = user.store.require(id);
    assert.match(describeReason(status.reason) ?? "", reason);
    return status.phase === "active";
  });
}

export function hasFired(user: Scratch, count: number, id = "w") {
  return until(`${id} has fired ${count} time(s)`, () => user.store.require(id).status.totals?.runs === count);
}
