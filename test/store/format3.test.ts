import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { Queue } from "../queue/queue.ts";
import { PROJECT } from "../support/scratch.ts";

/** The fixture's pending change was made on the commit that these dates give. */
const SAME_COMMIT = { GIT_AUTHOR_DATE: "2027-01-01T00:00:00Z", GIT_COMMITTER_DATE: "2027-01-01T00:00:00Z" };

it("a root in format 3 opens whole, beside a fresh clone", async (t) => {
  const queue = new Queue(t);
  cpSync(join(PROJECT, "state-fixtures/version-3"), queue.root, { recursive: true });
  const frozen = readFileSync(join(queue.root, "tasks.json"), "utf8");
  queue.write(
    join(queue.root, "tasks.json"),
    frozen.replaceAll("/srv/widgets", queue.work).replaceAll("/srv/loop-state", queue.root),
  );
  Object.assign(queue.env, SAME_COMMIT);
  await queue.commitFiles({ file: "one\n" });

  const inbox = await queue.json("inbox");
  const rows = (section: string) => inbox[section].map(({ taskId, text }) => `${taskId}: ${text}`);
  assert.deepEqual(["needsYou", "ready", "failed", "findings"].map(rows), [
    ["asks: Which rounding mode?"],
    ["deps: 1 file +1 −0, check red → green"],
    ["broken: the --verify check exited with status 1"],
    ["green: it has ended (the --until check already passes, so the model was not called)", "ci: test_login fails"],
  ]);
  assert.match(await queue.ok("show", "ci"), /test_login fails/);
  assert.equal((await queue.item("child")).status, "queued");
  assert.deepEqual((await queue.json("runs")).map(({ taskId, status }) => `${taskId} ${status}`).toSorted(), [
    "asks blocked",
    "broken failed",
    "ci succeeded",
    "cut-off failed",
    "deps succeeded",
    "dropped succeeded",
    "green succeeded",
    "limited limited",
  ]);
  assert.equal(queue.store.require("dropped").status.unread?.discarded, "Wrong file");
  const cutOff = queue.store.require("cut-off").status;
  const state = queue.store.read();
  assert.deepEqual(
    [cutOff.next?.cutOff !== undefined, cutOff.next?.retry?.tries, state.limits?.[0]?.cause],
    [true, 1, "usage-limit"],
  );
  assert.ok(state.log.cursors.telegram?.pending?.length);

  await queue.ok("accept", "deps", "--no-verify");
  assert.equal(await queue.shell("cat file; git log -1 --format=%s"), "one\ntwo\nUpdate left-pad");
});
