import assert from "node:assert/strict";
import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { processInfo } from "../../src/system/process-table.ts";
import { needs } from "../support/needs.ts";
import { type Owner, PROJECT, Scratch, type Started } from "../support/scratch.ts";
import { until } from "../support/until.ts";

interface Answers {
  sandboxed?: boolean;
  failing?: ("ps" | "sysctl")[];
  boot?: string;
}

class Mac extends Scratch {
  constructor(owner: Owner) {
    super(owner);
    this.env.NODE_OPTIONS = `--require ${JSON.stringify(join(PROJECT, "test/system/macos-preload.cjs"))}`;
    this.become({});
  }

  /** For the processes that start from now on, under a new name; under an old one, also for those that use it. */
  become(answers: Answers, name = "host"): void {
    this.env.MACOS = join(this.directory, `${name}.json`);
    renameSync(this.write("answers", JSON.stringify(answers)), this.env.MACOS);
  }

  /** How often that process has run `ps`, and how often it has only asked whether a pid is in use. */
  looks({ pid }: Started): { ps: number; probes: number } {
    const log = readFileSync(`${this.env.MACOS}.log`, "utf8");
    const count = (start: string) => log.split("\n").filter((line) => line.startsWith(`${pid} ${start}`)).length;
    return { ps: count("-"), probes: count("probe") };
  }

  /** Starts a run, kills its runner, and returns the next one. */
  async adopter(): Promise<Started> {
    await this.addDue("job", "!hold");
    const first = this.start(["run-due"]);
    await this.started(1);
    await kill(first);
    return this.start(["run-due"]);
  }

  async isLockStale(): Promise<boolean> {
    return (await this.json("status")).lockStale;
  }
}

async function kill({ child, done }: Started): Promise<void> {
  child.kill("SIGKILL");
  await done;
}

describe("macOS, with simulated answers", { concurrency: true, ...needs("ps") }, () => {
  it("inside Codex's sandbox, a live daemon is live and a dead one is dead", async (t) => {
    const mac = new Mac(t);
    const daemon = await mac.daemon();
    mac.become({ sandboxed: true }, "sandbox");
    assert.equal(await mac.isLockStale(), false);
    await mac.refused(1, /busy/, "run-due");
    await kill(daemon);
    assert.equal(await mac.isLockStale(), true);
  });

  for (const failing of ["ps", "sysctl"] as const) {
    it(`a daemon that started while ${failing} failed keeps its lock for as long as it lives`, async (t) => {
      const mac = new Mac(t);
      mac.become({ failing: [failing] });
      const daemon = await mac.daemon();
      mac.become({});
      await mac.refused(1, /busy/, "run-due");
      await kill(daemon);
      await mac.ok("run-due");
    });
  }

  it("a lock from an earlier boot is stale, though its pid is in use", async (t) => {
    const mac = new Mac(t);
    await mac.daemon();
    mac.become({ boot: "0D9B7C1E-1111-4222-8333-444455556666" }, "later");
    assert.equal(await mac.isLockStale(), true);
  });

  it("the original runner's lock holds inside the sandbox", async (t) => {
    const mac = new Mac(t);
    const owner = { pid: mac.spawn("sleep", ["600"]).pid, procStart: Date.now() };
    mac.write(join(mac.root, "scheduled_tasks.lock/owner.json"), JSON.stringify(owner));
    mac.become({ sandboxed: true });
    await mac.refused(1, /busy: the original loop runner/, "run-due");
  });

  it("an adopted run is watched with few calls of ps, and outlasts one that fails", async (t) => {
    const mac = new Mac(t);
    const adopter = await mac.adopter();
    await until("it has looked many times", () => mac.looks(adopter).probes + mac.looks(adopter).ps > 20);
    const { ps, probes } = mac.looks(adopter);
    assert.ok(ps < probes, `${ps} calls of ps in ${probes} looks`);

    mac.become({ failing: ["ps"] });
    await until("ps has failed", () => mac.looks(adopter).ps > ps + 1);
    mac.release();
    assert.match((await adopter.done).stdout, /^run job succeeded/);
  });

  it("a run is ended without ps too", async (t) => {
    const mac = new Mac(t);
    await mac.addDue("job", "!hold");
    const runner = mac.start(["run-due"]);
    const [call] = await mac.started(1);
    mac.become({ failing: ["ps"] });
    runner.child.kill("SIGTERM");
    await runner.done;
    await until("Codex has ended", () => !processInfo(call!.pid));
  });
});
