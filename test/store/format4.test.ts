import assert from "node:assert/strict";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { resume } from "../../src/task/manage.ts";
import { Queue } from "../queue/queue.ts";
import { FAKE_CODEX, type Owner, PROJECT } from "../support/scratch.ts";

const FIXTURE = join(PROJECT, "state-fixtures/version-4");
/** The fixture's changes were made on the commit that these dates and files give. */
const SAME_COMMIT = { GIT_AUTHOR_DATE: "2027-01-01T00:00:00Z", GIT_COMMITTER_DATE: "2027-01-01T00:00:00Z" };
const FILES = {
  "PLAN.md": "- [ ] Parse tabs\n- [ ] Store the results\n- [ ] Parse comments\n- [ ] Document it\n",
  "check.sh": "if [ -e broken ]; then echo 'not ok 1 parses comments'; exit 1; fi\n",
  "old.test.js": "test\n",
  size: "412\n",
};

/** The frozen root beside a fresh clone, with the stored paths turned into this user's. */
async function restored(owner: Owner): Promise<Queue> {
  const user = new Queue(owner);
  cpSync(FIXTURE, user.root, { recursive: true });
  const state = user
    .stateText()
    .replaceAll("/srv/widgets", user.work)
    .replaceAll("/srv/loop-state", user.root)
    .replaceAll("/home/user", user.home);
  user.write(join(user.root, "tasks.json"), state);
  Object.assign(user.env, SAME_COMMIT);
  await user.commitFiles(FILES);
  return user;
}

describe("a root in format 4", { concurrency: true }, () => {
  it("opens whole, with every kind of task and every group of a status", async (t) => {
    const user = await restored(t);
    const frozen = user.stateText();
    const { tasks } = user.store.read();
    assert.deepEqual(
      tasks.map(({ id, spec, status }) => `${id} ${spec.trigger.kind} ${status.phase}`),
      [
        "ci interval active",
        "review calendar active",
        "tidy grid paused",
        "flagged once done",
        "asks once blocked",
        "dropped once done",
        "broken once failed",
        "announce after active",
        "leased queue active",
        "queued queue active",
        "remind once active",
        "on-goal goal active",
        "on-stop stop active",
        "on-approval approval active",
        "on-file cmd active",
        "on-reset reset active",
        "smaller once paused",
        "plan once active",
        "flying once active",
        "limited once active",
      ],
    );
    for (const group of ["next", "unread", "streak", "progress", "change", "baseline", "totals", "run", "lease"])
      assert.ok(
        tasks.some(({ status }) => group in status),
        group,
      );

    const inbox = await user.json("inbox");
    const rows = (section: string) => inbox[section].map(({ taskId, text }) => `${taskId}: ${text}`);
    assert.deepEqual(["needsYou", "ready", "failed", "findings"].map(rows), [
      ["asks: Which rounding mode?"],
      [
        "flagged: 1 file +0 −1, check green, deletes tests",
        "smaller: 412 → 350 (−15%), 1 kept, 1 dropped; 1 file +1 −1, check green",
      ],
      ["broken: the --verify check exited with status 1"],
      ["ci: test_login fails"],
    ]);
    assert.deepEqual((await user.json("runs")).map(({ taskId, status }) => `${taskId} ${status}`).toSorted(), [
      "asks blocked",
      "broken failed",
      "ci succeeded",
      "dropped succeeded",
      "flagged succeeded",
      "limited limited",
      "plan blocked",
      "plan failed",
      "plan succeeded",
      "smaller succeeded",
      "smaller succeeded",
    ]);
    assert.match(await user.ok("show", "plan"), /1 of 4 items[^]*open: Store the results \(Codex asks: Which database/);
    assert.equal((await user.item("leased")).lease.workerId, "nightly");
    assert.match((await user.item("on-reset")).reason, /usage limit lasts until/);
    assert.equal(user.stateText(), frozen);
  });

  it("goes on once its hold has ended, and its changes land", async (t) => {
    const user = await restored(t);
    // Each turn does what its task needs next.
    const turn = user.write(
      "turn",
      `tool
      case $CODEX_LOOP_JOB in
        plan) rm -f broken; echo >>work ;;
        smaller) echo 300 >size ;;
      esac`,
    );
    rmSync(join(user.bin, "codex"));
    const codex = `[ "$1" = exec ] || exec ${FAKE_CODEX} "$@"\n{ cat; printf '\\n!. ${turn}\\n'; } | ${FAKE_CODEX} "$@"`;
    user.write("bin/codex", `#!/bin/sh\n${codex}\n`, 0o755);
    const holdEnds = user.store.read().limits![0]!.until!;
    const at = (instant: number) => ["--now", new Date(instant).toISOString()];
    // The command would read the real clock, which may be years from the fixture's.
    user.store.update((draft) => draft.change("smaller", (task) => resume(task, holdEnds - 1000)));

    const held = await user.run("run-due", ...at(holdEnds - 1000));
    assert.match(held.stdout, /^run flying interrupted [^]*due tasks are waiting: held by Codex's usage limit/);
    assert.deepEqual(user.calls(), []);

    const { thread } = user.store.require("plan").status;
    const { stdout } = await user.run("run-due", ...at(holdEnds));
    assert.deepEqual(stdout.trim().split("\n").toSorted(), [
      "run limited succeeded",
      "run plan succeeded (kept)",
      "run plan succeeded (kept)",
      "run smaller succeeded (kept)",
      "task limited done: its run succeeded",
      "task plan blocked: its plan has 1 item that it could not do",
      "task smaller done: reached --max-runs 3",
    ]);
    assert.match(user.calls().find(({ args }) => args.includes(thread!.id))!.prompt, /not ok 1 parses comments/);
    assert.deepEqual((await user.item("smaller")).progress, { kept: 2, dropped: 1, first: 412, best: 300 });
    assert.match((await user.item("on-reset")).reason, /^no Codex app-server is listening/);
    assert.equal((await user.claim("next", ...at(holdEnds))).id, "queued");

    await user.ok("accept", "plan", "smaller", "flagged", "--no-verify");
    assert.equal(
      await user.shell("git ls-files | xargs; cat size; grep -F '[ ]' PLAN.md"),
      "PLAN.md check.sh size tabs work\n300\n- [ ] Store the results",
    );
  });
});
