import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, test } from "node:test";
import { needs } from "../support/needs.ts";
import { trust, useRealCodex } from "../support/real-codex.ts";
import { PROJECT } from "../support/scratch.ts";
import { commandsOf, Project } from "./project.ts";

describe("the recipes", { concurrency: true }, () => {
  test("parse under a shell that is as strict as macOS's", needs("posh"), () => {
    const problemIn = (command: string) => spawnSync("posh", ["-n", "-c", command], { encoding: "utf8" }).stderr;
    assert.match(problemIn("x=$(case a in a) echo ;; esac)"), /syntax error/);
    for (const recipe of readdirSync(join(PROJECT, "references/recipes")))
      for (const [key, command] of Object.entries(commandsOf(basename(recipe, ".md"))))
        assert.equal(problemIn(command), "", `${key} of ${recipe}`);
  });

  test("watch-log misses no error across bursts and rotation, and calls the model for nothing else", async (t) => {
    const project = await Project.create(t);
    await project.ok("add", "--id", "job", "--recipe", "watch-log");
    assert.match(await project.turn(), /There is no \*\.log/);
    const burst = "seq 250 | sed 's/.*/INFO request & had no error/' >>app.log";
    const rows: [string, string | undefined][] = [
      [burst, undefined],
      [`echo ERROR disk >>app.log; ${burst}`, "ERROR disk"],
      [burst, undefined],
      ["echo TypeError: x >>app.log; mv app.log app.log.1; echo FATAL y >app.log", "FATAL y,TypeError: x"],
      ["echo ERROR disk >>app.log; gzip <app.log.1 >app.log.2.gz; cp app.log app.log.1; : >app.log", "ERROR disk"],
      ["rm app.log.*", undefined],
      ["echo ERROR disk >>app.log; touch ../calls/fails", "ERROR disk"],
      ["rm ../calls/fails", "ERROR disk"],
      [burst, undefined],
    ];
    await project.ok("edit", "job", "--prompt", "!test -e $FAKE_CALLS/fails && fail no");
    for (const [script, expected] of rows) {
      const before = project.calls().length;
      await project.sh(script);
      await project.turn();
      const { prompt } = project.calls()[before] ?? {};
      const shown = prompt?.split(/(?:new \(\+\)|Every line is new)/)[1]?.split("```")[1];
      assert.equal(prompt && shown?.match(/(?<=^(\+ )?app\.log: ).*/gm)?.join(), expected, script);
    }
  });

  test("fix-until-green ends when npm test passes", async (t) => {
    const project = await Project.create(t, { "package.json": `{"scripts":{"test":"cat fixed"}}` });
    const model = await useRealCodex(project);
    trust(project);
    await project.ok("add", "--id", "job", "--recipe", "fix-until-green");
    model.scriptFor = () => "@model run touch fixed";
    await project.turn();
    assert.equal((await project.json("show", "job")).status, "done");
    assert.match(model.requests[0]!.prompt, /fixed: No such file/);
  });
});
