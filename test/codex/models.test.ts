import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { configureCodex } from "../support/real-codex.ts";
import { editCodexConfig, RealUser } from "../support/real-user.ts";
import { Scratch } from "../support/scratch.ts";

const add = (...flags: string[]) => ["add", "--prompt", "hi", ...flags];

async function withBuiltInProvider(owner): Promise<RealUser> {
  const user = await RealUser.create(owner, { onPlan: true });
  editCodexConfig(user, /^model_provider =.*/m, "");
  configureCodex(user, `openai_base_url = "${user.model.url}/v1"`);
  return user;
}

describe("--model and --effort", { concurrency: 2 }, () => {
  it("are refused where Codex's list for a ChatGPT plan lacks them", async (t) => {
    const user = await withBuiltInProvider(t);
    await user.refused(1, /Did you mean gpt-6\.2-sol\?/, ...add("--model", "gpt-6.2-sool"));
    await user.refused(1, /"minimal" for gpt-6\.2-sol\. It lists low, medium/, ...add("--effort", "minimal"));
    await user.ok(...add("--id", "a", "--model", "gpt-6.3-astra", "--effort", "persistent"));
    await user.refused(1, /"persistent" for gpt-5\.5/, "edit", "a", "--model", "gpt-5.5");
    await user.enqueue("item");
    await user.refused(1, /does not list "gpt-9"/, "workflow", "work", "--model", "gpt-9");
    assert.deepEqual(
      (await user.json("list")).map(({ model }) => model),
      ["gpt-6.3-astra"],
    );
  });

  it("get only a warning with no ChatGPT login, since an API key has more models", async (t) => {
    const user = await withBuiltInProvider(t);
    editCodexConfig(user, /^openai_base_url =.*/m, "");
    rmSync(join(user.codexHome, "auth.json"));
    const { code, stderr } = await user.run(...add("--model", "o3"));
    assert.deepEqual([code, /does not list "o3"/.test(stderr)], [0, true]);
  });

  it("pass without a word for a custom provider's own model", async (t) => {
    const user = await RealUser.create(t, { onPlan: true });
    const { code, stderr } = await user.run(...add("--model", "qwen3:32b", "--effort", "none"));
    assert.deepEqual([code, /does not list/.test(stderr)], [0, false]);
  });

  it("start Codex only when one is given, and pass when it gives no list", async (t) => {
    const scratch = new Scratch(t);
    const asked = join(scratch.directory, "asked");
    rmSync(join(scratch.bin, "codex"));
    scratch.write("bin/codex", `#!/bin/sh\ntouch ${asked}\n`, 0o755);
    await scratch.ok(...add());
    assert.equal(existsSync(asked), false);
    await scratch.ok(...add("--model", "any"));
    assert.equal(existsSync(asked), true);
  });
});
