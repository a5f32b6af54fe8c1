import { Tidier } from "../changes/tidier.ts";
import { environmentOf } from "../sandbox/environment.ts";
import { sharedWorktreeRoot } from "../sandbox/places.ts";
import { sleep } from "../system/time.ts";
import { effectiveTask } from "../task/effective.ts";
import { DEFAULT_LEASE_MS } from "../task/lease.ts";
import { isItem, type Task } from "../task/task.ts";
import type { Action, Context, RunnerOptions } from "./context.ts";
import { GroupCommit } from "./group-commit.ts";
import { MeterReader } from "./meter.ts";
import type { WakeAction } from "./wake/wake-action.ts";

/** The runs that the same pass has begun get this long to start, before Codex is asked about a later one. */
const HEAD_START_MS = 40;

export interface Services extends Context {
  /** Tells the actions which tasks there are now. */
  keepInStep(tasks: readonly Task[]): void;
  meter: MeterReader;
  /** Asks Codex now what a run that is nearly due would have to wait for. */
  lookAhead(task: Task, dueAt: number): Promise<void>;
  close(): Promise<void>;
}

/** Each action is loaded when a task first needs it, so that an idle pass pays for neither. */
export function createServices(options: RunnerOptions, runner: Pick<Context, "notify" | "isLeaving">): Services {
  const commits = new GroupCommit(options.store, options.onEvent);
  const tidier = new Tidier(options);
  let execAction: Promise<Action> | undefined;
  let wakeAction: Promise<WakeAction> | undefined;
  let served: readonly Task[] = [];

  const services: Services = {
    ...options,
    ...runner,
    commit: (step) => commits.commit(step),
    change: async (task, transition) =>
      transition(task) === task ? task : commits.commit((draft) => draft.change(task.id, transition)),
    actionFor(task) {
      if (task.spec.to !== undefined)
        return (wakeAction ??= import("./wake/wake-action.ts").then(
          ({ WakeAction }) => new WakeAction(services, served),
        ));
      return (execAction ??= import("./exec-action.ts").then(({ ExecAction }) => new ExecAction(services)));
    },
    environment(task) {
      const environment = environmentOf(task, options.store, options.config());
      return { ...environment.host, ...environment.task };
    },
    workerOf({ queue }) {
      const { workerId = `runner-${process.pid}`, ...flags } = queue ?? {
        defaults: {},
        concurrency: 1,
        ttlMs: DEFAULT_LEASE_MS,
      };
      return options.worker ?? { id: workerId, ...flags };
    },
    effective: (task) =>
      effectiveTask(task, {
        itemDefaults: isItem(task) ? services.workerOf(options.store.read()).defaults : undefined,
        worktreeForAll: sharedWorktreeRoot() !== undefined,
      }),
    settingFor(task) {
      const { store, config, codexBinary } = options;
      const own = isItem(task) ? services.workerOf(store.read()).codexBinary : undefined;
      return { store, config: config(), codexBinary: own ?? codexBinary };
    },
    meter: new MeterReader(),
    async lookAhead(task, dueAt) {
      await sleep(HEAD_START_MS);
      if (services.meter.isStale(options.store.read(), services, dueAt))
        void services.meter.refresh(task, services).catch(() => {});
      if (task.spec.to !== undefined) return;
      // Whatever is wrong is for the run itself to report.
      await services.actionFor(task);
      const { sandboxOf } = await import("../sandbox/sandbox.ts");
      await sandboxOf(services.effective(task), services.settingFor(task)).catch(() => {});
    },
    keepInStep(tasks) {
      served = tasks;
      tidier.keepInStep(options.store.read().tasks);
      void wakeAction?.then((action) => action.keepInStep(tasks));
    },
    async close() {
      await tidier.finish(options.once);
      (await wakeAction)?.keepInStep([]);
      // The last commit's events are reported on the next turn.
      await new Promise(setImmediate);
    },
  };
  return services;
}
