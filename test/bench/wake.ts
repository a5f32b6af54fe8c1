// From the model's last byte for a worker's turn to the model request of the thread that is woken.
import { setTimeout as sleep } from "node:timers/promises";
import { dig } from "../../src/base/shape.ts";
import { AppServer } from "../../src/codex/app-server/client.ts";
import { Thread } from "../../src/codex/app-server/thread.ts";
import { RealAppServer } from "../support/app-server.ts";
import { until } from "../support/until.ts";
import { percentile, type Section } from "./measure.ts";

const WARM_UPS = 5;
const SAMPLES = 30;
/** A real turn lasts long enough for the work of starting it to be over. */
const TURN_MS = 200;

export const wake: Section = async () => {
  const cleanUps: (() => unknown)[] = [];
  const owner = { after: (cleanUp: () => unknown) => void cleanUps.unshift(cleanUp) };
  try {
    const server = await RealAppServer.start(owner);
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
          const { run, runCount } = user.store.require("wake").status;
          return !run && runCount === sample + 1 && (await target.request("thread/read")).thread.status.type === "idle";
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
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
};
