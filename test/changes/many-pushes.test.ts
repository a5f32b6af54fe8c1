import assert from "node:assert/strict";
import { it } from "node:test";
import { Git } from "../../src/changes/git/git.ts";
import { lastTrustedCommit, notePushed } from "../../src/changes/git/unreviewed.ts";
import { Scratch } from "../support/scratch.ts";

it("many pushes leave one ref, and each pushed commit is still unreviewed", async (t) => {
  const scratch = new Scratch(t);
  const git = new Git(scratch.work, scratch.env);
  const commit = (ref: string, email: string, parents: string[]) =>
    `commit ${ref}\ncommitter N <${email}> 1 +0000\ndata ${ref.length}\n${ref}\n${parents.map((line) => `${line}\n`).join("")}\n`;
  const users = await git.text(["rev-parse", "main"]);
  for (const round of ["first", "second"]) {
    const pushed = Array.from({ length: 51 }, (_, index) => `refs/codex-loop/pushed/${round}-${index}`);
    // A merge leaves the pushed commit off the line of first parents, where only the note of its push gives it away.
    const input = [
      ...pushed.map((ref) => commit(ref, "unreviewed@codex-loop.invalid", [`from ${users}`])),
      commit(`refs/heads/${round}`, "user@example.com", [`from ${users}`, `merge ${pushed[7]}`]),
    ];
    await git.text(["fast-import", "--quiet"], { input: input.join("") });
    await notePushed(git, (await git.findCommit(pushed[0]!))!);
    assert.equal(
      await git.text(["for-each-ref", "--format=%(refname)", "refs/codex-loop"]),
      "refs/codex-loop/pushed-list",
    );
  }
  await git.text(["fast-import", "--quiet"], {
    input: commit("refs/heads/own", "user@example.com", [`from ${users}`]),
  });
  const [first, second, own] = (await git.text(["rev-parse", "first", "second", "own"])).split("\n");
  const trusted = () => Promise.all([first!, second!, own!].map((base) => lastTrustedCommit(git, base)));
  assert.deepEqual(await trusted(), [users, users, own]);

  await git.text(["gc", "--quiet", "--prune=now"]);
  await git.updateRef("refs/codex-loop/reviewed", `${first}^2`);
  assert.deepEqual(await trusted(), [first, users, own]);
});
