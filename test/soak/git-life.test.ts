import assert from "node:assert/strict";
import { test } from "node:test";
import { soakGitLife } from "./git-life/soak.ts";

test("whatever the user does with Git, accept lands Codex's lines as diff showed them", async (t) => {
  const { problems, counts } = await soakGitLife(t, { seed: 1, histories: 4, stop: t.signal });
  assert.deepEqual(problems, []);
  assert.ok(counts["accepts that landed"]! > 0 && counts["runs that succeeded"]! > 2, JSON.stringify(counts));
});
