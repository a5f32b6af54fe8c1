// A reminder for a thread that the user may have left.
import assert from "node:assert/strict";
import { it } from "node:test";
import { Scratch } from "../support/scratch.ts";

it("a reminder passes a hold, and waits in the inbox while its thread is closed", async (t) => {
  const scratch = new Scratch(t);
  await scratch.addDue("job", "!fail 'You have hit your usage limit.'");
  await scratch.ok("run-due");
  const thread = "01900000-0000-7000-8000-000000000001";
  await scratch.ok("add", "--id", "remind", "--when", "in 1m", "--to", thread, "--prompt", "Check the deploy");
  await scratch.runNext("remind");
  const inbox = await scratch.ok("inbox");
  assert.match(inbox, /On hold: [^]*^NEEDS YOU\n +remind +no Codex app-server is listening .* show remind$/m);
});
