import assert from "node:assert/strict";
import { it } from "node:test";
import { Scratch } from "../support/scratch.ts";

it("off a terminal, the start of an id serves a command that reads and not one that changes a task", async (t) => {
  const scratch = new Scratch(t);
  await scratch.addDue("ci-nightly", "hi");
  for (const verb of ["cancel", "pause", "run-now", "discard"])
    await scratch.refused(1, /no task "ci".* whole id.*ci-nightly/, verb, "ci");
  assert.equal((await scratch.json("show", "ci")).status, "active");
});
