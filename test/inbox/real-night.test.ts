import assert from "node:assert/strict";
import { test } from "node:test";
import { shortId } from "../../src/task/id.ts";
import { issue, Queue } from "../queue/queue.ts";
import { MORNING, RealNight } from "./real-night.ts";

test("a night is read with one inbox, and settled with one reply, one accept and one discard", async (t) => {
  const night = await RealNight.begin(t, undefined, 7);
  await night.evening();
  await night.pass();
  const { user } = night;
  const sections = async () => {
    const { needsYou, ready, failed, findings } = await user.json("inbox");
    return [needsYou, ready, failed, findings].map((rows) =>
      rows
        .map(({ taskId }) => shortId(taskId))
        .toSorted()
        .join(" "),
    );
  };
  assert.deepEqual(await sections(), ["gh-7", "deps gh-1 gh-2 gh-3 gh-4 gh-5 gh-6", "green", "ci"]);
  assert.match(await user.ok("inbox"), /^ {2}gh-7 +Which rounding mode do you want\? .* reply gh-7 '…'$/m);

  for (const line of MORNING) await night.type(line);
  assert.deepEqual(await sections(), ["", "gh-5 gh-6 gh-7", "", ""]);
  assert.equal(
    await user.shell("git status --short; git log --format=%s"),
    "Fix bug 3\nFix bug 2\nFix bug 1\nUpdate left-pad\nfirst",
  );
});

test("an entry's number is enough, until two repositories have it", async (t) => {
  const queue = new Queue(t);
  await queue.ingest([issue(1), issue(12)]);
  assert.match((await queue.item("GH-1")).id, /^gh-acme-app-\w+-1$/);
  await queue.ingest([issue(1, { url: "https://github.com/acme/web/issues/1" })]);
  await queue.refused(1, /"gh-1" is short for several ids: gh-acme-app-\w+-1, gh-acme-web-/, "cancel", "gh-1");
  await queue.ok("cancel", "gh-12");
  assert.equal((await queue.item("gh-12")).status, "cancelled");
});
