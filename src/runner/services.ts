import { cleanEnvironment, JOB_MARKER } from "../codex/environment.ts";
import type { Config } from "../config/config.ts";
import type { Task } from "../task/task.ts";
import type { Action, Context, RunnerOptions } from "./context.ts";
import { GroupCommit } from "./group-commit.ts";
import type { WakeAction } from "./wake/wake-action.ts";

export interface Services extends Context {
  /** Tells the actions which tasks there are now. */
  keepInStep(tasks: readonly Task[]): void;
  close(): Promise<void>;
}

/** Each action is loaded when a task first needs it, so that an idle pass pays for neither. */
export function createServices(options: RunnerOptions, runner: Pick<Context, "notify" | "isLeaving">): Services {
  const commits = new GroupCommit(options.store, options.onEvent);
  let execAction: Promise<Action> | undefined;
  let wakeAction: Promise<WakeAction> | undefined;
  let served: readonly Task[] = [];
  let base: { config: Config; env: NodeJS.ProcessEnv } | undefined;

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
      return (execAction ??= import("./exec/exec-action.ts").then(({ ExecAction }) => new ExecAction(services)));
    },
    environment(task) {
      const config = options.config();
      if (base?.config !== config) base = { config, env: cleanEnvironment(config.secrets()) };
      return { ...base.env, [JOB_MARKER]: task.id, CODEX_LOOP_STATE_ROOT: options.store.root };
    },
    keepInStep(tasks) {
      served = tasks;
      void wakeAction?.then((action) => action.keepInStep(tasks));
    },
    async close() {
      (await wakeAction)?.keepInStep([]);
      // The last commit's events are reported on the next turn.
      await new Promise(setImmediate);
    },
  };
  return services;
}
