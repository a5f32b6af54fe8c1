// What wakes cost, on the real binary: their delay, and the daemon's CPU while they wait.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { dig } from "../../src/base/shape.ts";
import { AppServer } from "../../src/codex/app-server/client.ts";
import { Thread } from "../../src/codex/app-server/thread.ts";
import type { StopCondition } from "../../src/task/condition.ts";
import { describeReason } from "../../src/task/reasons/reason.ts";
import { RealAppServer } from "../support/app-server.ts";
import type { Owner } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { type Figure, percentile, type Section } from "./measure.ts";
import { cpuMs } from "./runner.ts";

const WARM_UPS = 5;
const SAMPLES = 30;
/** A real turn lasts long enough for the work of starting it to be over. */
const TURN_MS = 200;
const WAITING_WAKES = 500;
/** Long enough for the looks that follow a change, and for V8 to tidy its heap after them. */
const SETTLE_MS = 45_000;
const WINDOW_MS = 20_000;

export const wake: Section = async () => [...(await onServer(latency)), ...(await onServer(idleCost))];

async function onServer(measure: (server: RealAppServer, owner: Owner) => Promise<Figure[]>): Promise<Figure[]> {
  const cleanUps: (() => unknown)[] = [];
  const owner = { after: (cleanUp: () => unknown) => void cleanUps.unshift(cleanUp) };
  try {
    return await measure(await RealAppServer.start(owner), owner);
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}

/** Each wake watches a thread of its own, which is the most work. */
async function idleCost(server: RealAppServer, owner: Owner): Promise<Figure[]> {
  const user = server.user(owner);
  const target = await server.thread();
  await user.ok("add", "stop", target.id, "--id", "first", "--to", target.id, "wake up");
  const { spec } = user.store.require("first");
  const triggers: StopCondition[] = [];
  while (triggers.length < WAITING_WAKES) {
    const worker = await server.thread();
    triggers.push({ kind: "stop", threadId: worker.id, turnId: await worker.say(), turnEnded: true });
  }
  await user.ok("cancel", "first");
  user.store.update((draft) => {
    for (const [index, trigger] of triggers.entries())
      draft.add({ id: `wake_${index}`, spec: { ...spec, trigger }, dueAt: null });
  });
  const { pid } = await user.daemon();
  const share = async (state: string, reason: RegExp): Promise<Figure> => {
    await sleep(SETTLE_MS);
    const before = cpuMs(pid);
    await sleep(WINDOW_MS);
    const value = (100 * (cpuMs(pid) - before)) / WINDOW_MS;
    const waiting = user.store.read().tasks.filter(({ status }) => reason.test(describeReason(status.reason) ?? ""));
    assert.equal(waiting.length, WAITING_WAKES);
    return { measure: `idle CPU with ${WAITING_WAKES} wakes ${state}`, value, unit: "% of a core", target: 0.2 };
  };
  const loaded = await share("that wait on turn ends", /waiting for a turn/);
  await server.crash();
  const down = await share("whose server is down", /no Codex app-server/);
  await server.boot();
  return [loaded, down, await share("whose threads are not on the server", /waiting for a turn/)];
}

/** From the model's last byte for a worker's turn to the model request of the thread that is woken. */
async function latency(server: RealAppServer, owner: Owner): Promise<Figure[]> {
  const user = server.user(owner);
  const newSide = async () => ({
    worker: await server.thread(),
    target: await server.thread(),
    latencies: [] as number[],
  });
  const [ours, floor] = [await newSide(), await newSide()];
  await user.ok("add", "stop", ours.worker.id, "--repeat", "--id", "wake", "--to", ours.target.id, "wake up");
  await user.daemon();

  // The least that any client could do: it checks nothing and stores nothing.
  const bare: AppServer = await AppServer.connect(server.endpoint, {
    onClose() {},
    onNotification(_, params) {
      if (dig(params, "threadId") !== floor.worker.id || dig(params, "status", "type") !== "idle") return;
      void new Thread(bare, floor.target.id).send("thread/queue/add", "wake up", "floor");
    },
  });
  owner.after(() => bare.close());

  for (let sample = 0; sample < WARM_UPS + SAMPLES; sample++) {
    for (const { worker, target, latencies } of [ours, floor]) {
      const turn = await worker.busy();
      await sleep(TURN_MS);
      const lastByteAt = performance.now();
      turn.release();
      const { at } = await until("the wake reaches the model", () => target.modelRequests()[sample]);
      latencies.push(at - lastByteAt);
      await until("all is at rest again", async () => {
        const { run, totals } = user.store.require("wake").status;
        return (
          !run && totals?.runs === sample + 1 && (await target.request("thread/read")).thread.status.type === "idle"
        );
      });
    }
  }
  const median = ({ latencies }: typeof ours) => percentile(latencies.slice(WARM_UPS), 0.5);
  return [
    {
      measure: "a worker's turn end to the woken thread's model request, p50",
      value: median(ours),
      unit: "ms",
      target: 50,
    },
    { measure: "the same for a bare client that checks and stores nothing", value: median(floor), unit: "ms" },
  ];
}
