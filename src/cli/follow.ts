// `--follow` on `do` and `start`: what Codex is doing in each task, live, until the work is over.
import { Refusal } from "../base/errors.ts";
import { counted, oneLine } from "../base/text.ts";
import { explainWaiting } from "../runner/overview.ts";
import { formatElapsed, SECOND } from "../schedule/duration.ts";
import { newestRuns } from "../store/history.ts";
import { liveRunner } from "../store/runner-lock.ts";
import { servingDaemon } from "../store/standby.ts";
import { elapsed, sleep } from "../system/time.ts";
import { isDue } from "../task/claim.ts";
import { withProgress } from "../task/inbox-rows.ts";
import { titleOfItem } from "../task/plan.ts";
import { describeOpenItems } from "../task/progress.ts";
import { describeReason } from "../task/reasons/reason.ts";
import { isEnded, type Task } from "../task/task.ts";
import { INTERRUPTED } from "./command.ts";
import type { Session } from "./session.ts";
import { isTerminal, write } from "./terminal.ts";
import { LiveRun } from "./views/live-run.ts";
import { logLine } from "./views/log-line.ts";
import { Progress } from "./views/progress.ts";

const POLL_MS = 100;
/** Off a terminal there is no line to redraw, so the time and tokens get a line of their own this seldom. */
const TALLY_MS = 10 * SECOND;
const MOST_RUNS_BETWEEN_POLLS = 10;

type Until = "end" | "first-run";

/** Gives the exit status: 0 if all went well. Under `--json` it writes to stderr. */
export async function follow(session: Session, tasks: readonly Task[], until: Until): Promise<number> {
  const screen = new Screen(session);
  const followers = tasks.map((task) => new Follower(session, screen, task, until));
  const stop = new AbortController();
  process.once("SIGINT", () => stop.abort());
  try {
    for (let left = followers; !stop.signal.aborted; await sleep(POLL_MS, stop.signal)) {
      const isServed = servingDaemon(session.store.root) !== undefined;
      for (const follower of left) await follower.look();
      left = left.filter(({ wentWell }) => wentWell === undefined);
      if (left.length === 0) return followers.every(({ wentWell }) => wentWell) ? 0 : 1;
      if (!isServed)
        throw new Refusal(`The daemon has stopped. To go on with the work: ${session.command("daemon --detach")}`);
    }
  } finally {
    screen.progress.clear();
  }
  write(2, `\nThe work goes on. See it with: ${session.command("status")}\n`);
  return INTERRUPTED;
}

/** The lines of several tasks, with a heading wherever they pass from one to another. */
class Screen {
  readonly progress = new Progress();
  readonly #descriptor: 1 | 2;
  #speaker: string | undefined;

  constructor({ json }: Session) {
    this.#descriptor = json ? 2 : 1;
  }

  say(taskId: string, lines: readonly string[]): void {
    if (lines.length === 0) return;
    const heading = taskId === this.#speaker ? [] : [logLine("task", "bold", taskId, "bold")];
    this.#speaker = taskId;
    this.progress.around(() => write(this.#descriptor, `${[...heading, ...lines].join("\n")}\n`));
  }
}

class Follower {
  /** Undefined while there is more to follow. */
  wentWell: boolean | undefined;
  readonly #session: Session;
  readonly #screen: Screen;
  readonly #added: Task;
  readonly #until: Until;
  readonly #closedRuns = new Set<string>();
  #live: LiveRun | undefined;
  #lastRunAt: number | undefined;
  #why: string | undefined;
  #looksWithWhy = 0;
  #nextSlowLookAt = elapsed() + SECOND;
  #nextTallyAt = 0;
  #talliedTokens = 0;

  constructor(session: Session, screen: Screen, added: Task, until: Until) {
    this.#session = session;
    this.#screen = screen;
    this.#added = added;
    this.#until = until;
  }

  async look(): Promise<void> {
    const { store } = this.#session;
    const task = store.require(this.#added.id);
    const { run, last } = task.status;
    if (last?.at !== this.#lastRunAt) this.#closeRuns(task);
    this.#lastRunAt = last?.at;
    if (this.#isOver(task)) return this.#finish(task);
    if (!run) this.#screen.progress.remove(task.id);
    else if (run.id !== this.#live?.id) this.#announce(task, run.startedAt);
    if (run) this.#screen.say(task.id, this.#open(task, run.id).news());
    if (elapsed() < this.#nextSlowLookAt) return;
    this.#nextSlowLookAt = elapsed() + SECOND;
    if (run) await this.#tally(task, run.startedAt);
    else if (isDue(task, store.clock())) this.#sayWhyItWaits(task);
  }

  #announce({ id, status }: Task, startedAt: number): void {
    const repair = status.next?.repair;
    if (repair) this.#screen.say(id, [logLine("again", "yellow", `try ${repair + 1}, in the same thread`)]);
    else if (status.next?.item) this.#screen.say(id, [logLine("item", "bold", titleOfItem(status.next.item))]);
    this.#screen.progress.add(id, startedAt);
  }

  #open(task: Task, runId: string): LiveRun {
    if (this.#live?.id !== runId) this.#live = new LiveRun(this.#session.store.root, task, runId);
    return this.#live;
  }

  /** A short run can begin and end between two looks, so the history says which have ended. */
  #closeRuns(task: Task): void {
    const { store } = this.#session;
    // The short gaps between several runs do not add up to one wait.
    this.#why = undefined;
    for (const record of newestRuns(store.root, store.read(), MOST_RUNS_BETWEEN_POLLS, task.id).toReversed()) {
      const isOwn = Date.parse(record.startedAt) >= task.status.createdAt && record.id !== task.status.run?.id;
      if (!isOwn || this.#closedRuns.has(record.id)) continue;
      this.#closedRuns.add(record.id);
      this.#screen.say(task.id, this.#open(task, record.id).rest(record));
    }
  }

  #isOver(task: Task): boolean {
    const { phase, run, totals } = task.status;
    const hasRun = Boolean(totals?.runs || totals?.gateSkips || task.status.streak?.failures);
    return (this.#until === "first-run" && hasRun) || (!run && (isEnded(task) || phase === "blocked"));
  }

  #finish(task: Task): void {
    const { phase, last, reason, change } = task.status;
    const isGood = !last || last.status === "succeeded" || last.cause === "still-red";
    this.wentWell = phase === "done" || (phase === "active" && isGood);
    const why = phase === "active" ? "its gate is closed" : withProgress(task, describeReason(reason) ?? phase);
    const isExplained = last !== undefined && !task.spec.repeat && (phase === "active" || phase === "done" || !isGood);
    const next = phase === "blocked" || change?.pending ? this.#session.command(`review ${task.id}`) : undefined;
    this.#screen.progress.remove(task.id);
    this.#screen.say(task.id, [
      ...(isExplained ? [] : [logLine("result", "bold", why)]),
      ...describeOpenItems(task).map((item) => logLine("", "bold", item, "yellow")),
      ...(next === undefined ? [] : [logLine("next", "bold", next, "cyan")]),
    ]);
  }

  async #tally(task: Task, startedAt: number): Promise<void> {
    const tokens = (task.status.totals?.tokens ?? 0) + (await this.#live!.tokens(task.status.run!));
    this.#screen.progress.note(task.id, counted(tokens, "token"));
    if (isTerminal(2) || tokens === this.#talliedTokens || elapsed() < this.#nextTallyAt) return;
    [this.#talliedTokens, this.#nextTallyAt] = [tokens, elapsed() + TALLY_MS];
    const tally = `${formatElapsed(startedAt, Date.now())}, ${counted(tokens, "token")}`;
    this.#screen.say(task.id, [logLine("so far", "dim", tally, "dim")]);
  }

  #sayWhyItWaits(task: Task): void {
    const { store, config } = this.#session;
    const why = explainWaiting(store, config, liveRunner(store.root)).why(task);
    // A wait that is over by the next look needs no word.
    this.#looksWithWhy = why === this.#why ? this.#looksWithWhy + 1 : 0;
    this.#why = why;
    if (why && this.#looksWithWhy === 1) this.#screen.say(task.id, [logLine("waiting", "yellow", oneLine(why))]);
  }
}
