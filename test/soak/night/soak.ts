// The soak of a night's work, on real Git: set-up, the runner's commits, `--then`, retries, `--after-task`, `accept`,
// `discard` and notifications. Runners and reviews are killed and stopped as in ../soak.ts, and also as they start a
// program or send a request. Then undisturbed runners finish, what is pending is accepted, and the audits compare Git,
// the scripts' own diary and what the channels heard with what was asked for.
import { setTimeout as sleep } from "node:timers/promises";
import { HOUR } from "../../../src/schedule/duration.ts";
import type { RunRecord } from "../../../src/task/run.ts";
import type { Result, Scratch } from "../../support/scratch.ts";
import { until } from "../../support/until.ts";
import { auditLeftovers } from "../audit.ts";
import { Chaos, type Exposure, exposure, isUnexpected } from "../chaos.ts";
import { Random } from "../random.ts";
import type { SoakOptions } from "../soak.ts";
import { auditAlerts } from "./audit-alerts.ts";
import { auditChanges } from "./audit-changes.ts";
import { auditFollowers, auditHostSteps, auditResults } from "./audit-steps.ts";
import { Checkout } from "./checkout.ts";
import { Scripts } from "./scripts.ts";
import { listen } from "./listeners.ts";
import { hasWork, Reviewer } from "./reviewer.ts";

const WORKER = ["workflow", "work", "--ttl-ms", "300"];
/** Two steps: just before that Git starts, and just after. */
const MOVING_THE_CHECKOUT = "^spawn(ed)? .* merge --quiet";
/** The steps of a notification: taking the channel's lock, the request, and the command once it has its input. */
const SENDING = "^fetch |^spawned .*heard|^mkdirSync .*notify-\\w+\\.lock";
/** Telegram's refusals and the transient faults are the soak's own doing. */
const FAIR_WARNINGS = /^.*warning: (.*HTTP 429.*stays pending|items that met a \w+ fault).*\n/gm;

export async function soakNight(scratch: Scratch, { seed, signals, entry, stop }: SoakOptions) {
  const problems: string[] = [];
  const complain = (problem: string) => void problems.push(problem);
  let runnerKills = 0;
  const checkRunner = (args: string[], result: Result) => {
    if (result.signal === "SIGKILL") runnerKills++;
    const stderr = result.stderr.replace(FAIR_WARNINGS, "");
    if (isUnexpected({ ...result, stderr })) complain(`error: ${args.join(" ")} said ${stderr.trim()}`);
  };
  const chaos = new Chaos(scratch, { entry, outward: true });
  const scripts = new Scripts(scratch);
  const listeners = await listen(scratch);
  let lanes = 0;
  const newRandom = () => new Random(seed, ++lanes);
  const repeat = async (step: () => Promise<unknown>) => {
    while (chaos.signals < signals && !stop?.aborted) await step();
  };

  const reviewers: Reviewer[] = [];
  for (const name of ["ann", "bob"]) {
    const random = newRandom();
    const underFire = (args: string[]) => {
      const aim = random.percent(40) ? { only: MOVING_THE_CHECKOUT, skip: random.below(2) } : undefined;
      return chaos.run(args, random, exposure(random, { steps: random.pick([40, 90]), killChance: 70, aim }));
    };
    const desk = { scratch, scripts, underFire, complain };
    reviewers.push(new Reviewer(name, await Checkout.create(scratch, name), newRandom(), desk));
  }
  await Promise.all(reviewers.map((reviewer) => reviewer.add("loop")));
  const runnerLane = (commands: string[][]) => {
    const random = newRandom();
    return repeat(async () => {
      const args = random.pick(commands);
      if (random.percent(5)) listeners.refuseOne();
      const plan: Exposure = {
        steps: random.pick([40, 120, 300]),
        mostStops: 2,
        killChance: 85,
        aim: random.percent(25) ? { only: SENDING, skip: random.below(4) } : undefined,
        timer: { signal: "SIGKILL", afterMs: 500 + random.below(4000) },
      };
      const result = await chaos.run(args, random, plan);
      checkRunner(args, result);
      // It was busy, or found nothing more to do.
      if (result.signal === null) await sleep(700);
    });
  };
  await Promise.all([
    ...reviewers.map((reviewer) => repeat(() => reviewer.step())),
    runnerLane([["daemon"], ["daemon"], ["run-due"]]),
    runnerLane([WORKER]),
  ]);

  const finish = () => finishWork(scratch, checkRunner).catch((error: Error) => complain(`error: ${error.message}`));
  await finish();
  await Promise.all(reviewers.map((reviewer) => reviewer.acceptTheRest()));
  // The followers of those changes have waited for them.
  await finish();
  // A task that is cancelled with nothing pending gives up its worktree.
  await scratch.ok("cancel", "--all");
  listeners.close();

  const records: RunRecord[] = await scratch.json("runs", "--limit", "1000000");
  const rounds = reviewers.flatMap((reviewer) => reviewer.rounds);
  const alerts = auditAlerts(listeners.heard(), records, runnerKills);
  problems.push(
    ...(await Promise.all(reviewers.map(auditChanges))).flat(),
    ...auditResults(scripts, rounds, records),
    ...auditHostSteps(scripts, rounds, records),
    ...auditFollowers(scripts, new Map(reviewers.flatMap((reviewer) => [...reviewer.followers])), rounds, records),
    ...alerts.problems,
    ...auditLeftovers(scratch, { records }),
  );
  const reviewed = (kind: keyof Reviewer["reviews"]) => reviewers.reduce((sum, { reviews }) => sum + reviews[kind], 0);
  const counts = {
    results: rounds.length,
    retries: records.filter(({ retryAt }) => retryAt).length,
    "--setup commands": scripts.entries("setup").length,
    "--then commands": scripts.entries("then").length,
    "--after-task runs": scripts.entries("followed").length,
    accepts: reviewed("accept"),
    discards: reviewed("discard"),
    "accepts and discards killed": reviewed("killed"),
    ...alerts.counts,
  };
  return { ...chaos.landed, processes: chaos.processes, counts, problems };
}

/** Each pass is an hour after the last, so that no retry is waited for. */
async function finishWork(scratch: Scratch, checkRunner: (args: string[], result: Result) => void): Promise<void> {
  let hours = 0;
  const isFinished = async () => {
    const now = ["--now", new Date(Date.now() + Math.min(++hours, 12) * HOUR).toISOString()];
    for (const args of [WORKER, ["run-due"]]) checkRunner(args, await scratch.run(...args, ...now));
    const { tasks, log } = scratch.store.read();
    return !tasks.some(hasWork) && !Object.values(log.cursors).some(({ pending }) => pending);
  };
  await until("all work is done", isFinished, 120_000).catch(() => {
    const { tasks, log } = scratch.store.read();
    const left = [...tasks.filter(hasWork), ...Object.values(log.cursors).filter(({ pending }) => pending)];
    throw new Error(`work is left: ${JSON.stringify(left)}`);
  });
}
