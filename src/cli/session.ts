import { readingFlag } from "../base/errors.ts";
import { shellWord } from "../base/text.ts";
import { Config } from "../config/config.ts";
import { allowanceOf } from "../runner/world.ts";
import { parseInstant } from "../schedule/instant.ts";
import { parseZone } from "../schedule/zone.ts";
import { liveRunner, outdatedRunner } from "../store/runner-lock.ts";
import { Store } from "../store/store.ts";
import type { State } from "../store/tasks-file.ts";
import { findExecutable } from "../system/paths.ts";
import { currentHolds, type Hold } from "../task/hold.ts";
import type { FlagValues, GLOBAL_FLAGS } from "./command.ts";
import { isTerminal, print, printJson, warn } from "./terminal.ts";

/** What the global flags mean for one invocation. Each part is loaded when a command first asks for it. */
export class Session {
  readonly flags: FlagValues<typeof GLOBAL_FLAGS> & { now?: string };
  /** Where the search for a project's config begins. */
  projectDirectory: string | undefined;
  #config: Config | undefined;
  #projectConfig: Config | undefined;
  #store: Store | undefined;
  #withoutMerged = (state: State) => state;
  readonly #onlyReads: boolean;

  constructor(flags: Session["flags"], onlyReads = false) {
    this.flags = flags;
    this.#onlyReads = onlyReads;
  }

  get json(): boolean {
    return this.flags.json === true;
  }

  /** The user's config alone, so that a broken file in some project cannot get in the way of `list` or `cancel`. */
  get config(): Config {
    return (this.#config ??= Config.load(this.flags.config));
  }

  /** With the working directory's project file over it, for the commands that define tasks. */
  get projectConfig(): Config {
    return (this.#projectConfig ??= Config.load(this.flags.config, this.projectDirectory ?? process.cwd()));
  }

  /** Under `--now`, its clock stands still at that instant. */
  get store(): Store {
    if (this.#store) return this.#store;
    const { now } = this.flags;
    const fixed =
      now === undefined
        ? undefined
        : parseInstant(now, "--now", () => this.config.get("scheduler.timezone") ?? machineZone());
    return (this.#store = new Store(
      this.config.stateRoot(this.flags["state-root"]),
      fixed === undefined ? Date.now : () => fixed,
      // A script's `cancel ci` must not end `ci-nightly`. A person sees what a prefix has matched.
      () => this.#onlyReads || isTerminal(1),
    ));
  }

  /** The state as people are shown it: without the changes that `lookForMerges` has found in their bases. */
  get shownState(): State {
    return this.#withoutMerged(this.store.read());
  }

  /** The code that runs Git is loaded only when the base of a change has moved, since `list` and `status` must start quickly. */
  async lookForMerges(): Promise<void> {
    if (!this.store.read().tasks.some(({ status }) => status.change?.pending)) return;
    const groups = (await import("../changes/uncompared.ts")).uncomparedChanges(this.store);
    if (groups.length > 0)
      this.#withoutMerged = await (await import("../changes/merged.ts")).lookForMerges(this, groups);
  }

  /** `--tz`, else the config's zone, else the machine's. */
  zone(flag?: string): string {
    return flag === undefined
      ? (this.projectConfig.get("scheduler.timezone") ?? machineZone())
      : readingFlag("tz", () => parseZone(flag, "--tz"));
  }

  /** Prints the JSON value or the lines for people, whichever was asked for. */
  show(json: () => unknown, lines: () => string[]): void {
    if (this.json) printJson(json());
    else print(lines().join("\n"));
  }

  /** A command as the user must type it to reach this same state root. */
  command(words: string): string {
    const scope = (["state-root", "config"] as const).flatMap((name) => {
      const value = this.flags[name];
      return value === undefined ? [] : ` --${name} ${shellWord(value)}`;
    });
    return `codex-loop ${words}${scope.join("")}`;
  }

  async stopRuns(taskIds: ReadonlySet<string>): Promise<void> {
    const { stopCalledOffRuns } = await import("../runner/stop-runs.ts");
    await stopCalledOffRuns(taskIds, { store: this.store, config: () => this.config, warn });
  }

  /** Where a runner that is started from here finds its state and config. */
  get scope() {
    return { root: this.store.root, configFlag: this.flags.config };
  }

  get hold(): Hold | undefined {
    return currentHolds(this.store.read(), allowanceOf(this.config), this.store.clock())[0];
  }

  warnIfNoCodex(flag?: string): void {
    const binary = this.config.codexBinary(flag);
    if (findExecutable(binary) !== undefined) return;
    warn(
      `${binary} was not found, so runs will fail. Give its path with: ${this.command("config set codex.binary PATH")}`,
    );
  }

  warnIfNoRunner(): void {
    const runner = liveRunner(this.store.root);
    const outdated = outdatedRunner(this.store.root, runner);
    if (outdated) warn(`${outdated.cause}. ${outdated.fix} ${outdated.command}`);
    else if (!runner)
      warn(`no daemon is running, so nothing runs yet. Start one with: ${this.command("daemon --detach")}`);
    else if (runner.health === "stalled")
      warn(`the runner (pid ${runner.pid}) is stalled. See: ${this.command("doctor")}`);
  }
}

function machineZone(): string {
  const zone: string | undefined = new Intl.DateTimeFormat().resolvedOptions().timeZone;
  return zone === undefined || zone === "Etc/Unknown" ? "UTC" : zone;
}
