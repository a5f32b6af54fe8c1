// A scripted night on the real Codex binary, which the demo shows and a test checks: a plan with one bad run, a metric
// whose benchmark Codex rewrites, a quiet watch and a question.
import { Reviewer } from "../review/reviewer.ts";
import { RealUser } from "../support/real-user.ts";
import type { Owner } from "../support/scratch.ts";
import { NEEDS_TERMINAL, startOnTerminal } from "../support/terminal.ts";
import { until } from "../support/until.ts";
import { scriptFor, SHOP } from "./shop.ts";

const EVENING = [
  "do --plan PLAN.md",
  "do cut queries --lower 'node bench.js' --max-runs 3",
  "do add VAT",
  "start 5m explain CI failures --id ci --on-change 'gh run list'",
];
const PATIENCE_MS = 240_000;

/** A command line, and what it printed on a terminal of 80 columns. */
export interface Exchange {
  line: string;
  output: string;
}

type Watcher = (exchange: Exchange) => unknown;

export class RealNight {
  readonly user: RealUser;
  readonly #watch: Watcher;

  private constructor(user: RealUser, watch: Watcher) {
    this.user = user;
    this.#watch = watch;
  }

  static async begin(owner: Owner, watch: Watcher = () => {}): Promise<RealNight> {
    const user = await RealUser.create(owner);
    user.model.scriptFor = scriptFor;
    user.env.npm_config_update_notifier = "false";
    user.write("bin/gh", "#!/bin/sh\necho 'completed  success  test  main'\n", 0o755);
    await user.commitFiles(SHOP);
    return new RealNight(user, watch);
  }

  async evening(): Promise<Exchange[]> {
    const exchanges: Exchange[] = [];
    for (const line of EVENING) exchanges.push(await this.type(line));
    return exchanges;
  }

  /** Waits until the daemon has done all that it can without a person. */
  async pass(): Promise<void> {
    const { store } = this.user;
    const rests = ({ status: { phase, run, last, dueAt } }: ReturnType<typeof store.require>) =>
      !run && (phase !== "active" || (last && dueAt! > Date.now()));
    await until("the night's work is over", () => store.read().tasks.every(rests), PATIENCE_MS);
  }

  async morning() {
    const inbox = await this.type("inbox");
    const review = await this.#acceptInReview("cut-queries");
    await this.type("diff plan --commits");
    await this.type("accept plan");
    await this.type("reply add-vat Per order");
    await this.pass();
    await this.type("accept add-vat");
    return { inbox, review };
  }

  /** Where there is no `script` to make a terminal, the output is that of a pipe. */
  async type(line: string): Promise<Exchange> {
    const { user } = this;
    const words = line.match(/'.*?'|\S+/g)!.map((word) => word.replaceAll("'", ""));
    const { code, stdout, stderr } = await (NEEDS_TERMINAL.skip ? user.start(words) : startOnTerminal(user, words))
      .done;
    if (code !== 0) throw new Error(`codex-loop ${line} exited with status ${code}:\n${stdout}${stderr}`);
    return this.#record(line, stderr + stdout);
  }

  async #acceptInReview(id: string): Promise<Exchange> {
    if (NEEDS_TERMINAL.skip) return this.type(`review ${id}`).finally(() => this.type(`accept ${id}`));
    const reviewer = new Reviewer(this.user, ["review", id]);
    await reviewer.sees();
    await reviewer.endsWith("a");
    return this.#record(`review ${id}`, reviewer.screen);
  }

  #record(line: string, printed: string): Exchange {
    const exchange = { line, output: printed.replaceAll("\r\n", "\n").trimEnd() };
    this.#watch(exchange);
    return exchange;
  }
}
