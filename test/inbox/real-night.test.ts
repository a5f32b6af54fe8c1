import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { issue, Queue } from "../queue/queue.ts";
import { NEEDS_TERMINAL, withoutColour } from "../support/terminal.ts";
import { pictureOf } from "./night-picture.ts";
import { RealNight } from "./real-night.ts";

test("the demo's night is read in one inbox, and only its good work lands", NEEDS_TERMINAL, async (t) => {
  const night = await RealNight.begin(t);
  const { user } = night;
  const evening = await night.evening();
  await night.pass();
  const page = join(user.directory, "page.html");
  await user.ok("inbox", "--html", page);
  assert.match(readFileSync(page, "utf8"), /not kept<\/dt>\s*<dd>Use a smaller cart: it edited only the protected/);
  assert.match(await user.ok("list"), /^cut-queries .*80 → 2 .* unreviewed: 1 file/m);
  assert.match(await user.ok("runs", "plan"), /the project's check exited with status 1 +\(dropped/);

  const morning = await night.morning();
  const inbox = withoutColour(morning.inbox.output);
  assert.match(inbox, /^ {2}add-vat +Round VAT per line or per order\? .* reply add-vat '…'$/m);
  assert.match(inbox, /^ {2}plan +2 of 3 items, 2 kept, 1 dropped +reply plan '…'\n.*\n +open: Hide the cents/m);
  assert.match(inbox, /^ +80 → 2 \(−98%\), 2 kept, 1 dropped +diff · accept · discard\n +1 file .*\n.*\n1 quiet run/m);
  assert.match(
    withoutColour(morning.review.output),
    /^ +not kept {2}Use a smaller cart: it edited only the protected bench\.js$/m,
  );
  assert.equal(
    await user.shell("git status --short; git log --format=%s"),
    "Add VAT, rounded once per order\nGroup thousands with commas\nShow refunds with a minus sign\nLoad all stock at once\nLoad all prices at once\nfirst",
  );
  assert.equal(await user.shell("git log --format=%s bench.js"), "first");
  assert.ok(!pictureOf(evening, morning).includes(user.directory));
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
