// A scripted night on the real Codex binary: some items, a gated loop, a nightly change, one question and one failure.
import { issue, range } from "../queue/queue.ts";
import { RealUser } from "../support/real-user.ts";
import type { Owner } from "../support/scratch.ts";

const ASKS = 7;

const EVENING = [
  "workflow ingest-github --github-json ../issues.json >/dev/null",
  "add --id ci --interval 5m --on-change 'cat ../ci.txt' --prompt 'Explain any failed CI run'",
  "add --id deps --when 'daily 2:00' --worktree --verify 'sh test.sh' --prompt 'Update one dependency'",
  "add --id green --interval 1m --worktree --until 'test -f fixed' --max-runs 2 --prompt 'Fix the flaky test'",
];

export const MORNING = [
  "inbox",
  `reply gh-${ASKS} 'Round half to even'`,
  "diff deps",
  "accept deps gh-1 gh-2 gh-3",
  "discard gh-4 green",
  "inbox clear",
  "run-due",
  "inbox",
];

function script(prompt: string): string {
  const edit = (command: string, reply: string) => `@model run ${command}\n@model reply ${reply}`;
  const number = /Bug (\d+)/.exec(prompt)?.[1];
  if (prompt.includes("half to even")) return edit("echo half-even > rounding", "Round half to even");
  if (number === String(ASKS)) return "@model reply LOOP: blocked Which rounding mode do you want?";
  if (number) return edit(`seq ${number} > fix-${number}`, `Fix bug ${number}`);
  if (prompt.includes("dependency"))
    return edit("sed s/1.0.0/1.3.0/ package.json > p; mv p package.json", "Update left-pad");
  if (prompt.includes("flaky")) return edit("echo try >> notes", "Tried a longer timeout");
  return `@model reply ${prompt.includes("failure") ? "test_login fails on main" : "LOOP: quiet"}`;
}

export class RealNight {
  readonly user: RealUser;
  readonly #show: (text: string) => unknown;

  private constructor(user: RealUser, show: (text: string) => unknown) {
    this.user = user;
    this.#show = show;
  }

  static async begin(owner: Owner, show: (text: string) => unknown = () => {}, items = 10): Promise<RealNight> {
    const user = await RealUser.create(owner);
    user.model.scriptFor = script;
    await user.commitFiles({ "package.json": '{ "dependencies": { "left-pad": "1.0.0" } }\n', "test.sh": "true\n" });
    user.write("issues.json", JSON.stringify(range(items).map((number) => issue(number))));
    user.write("ci.txt", "success\n");
    return new RealNight(user, show);
  }

  async type(line: string): Promise<string> {
    this.#show(`\n$ codex-loop ${line}\n`);
    const output = await this.user.shell(`codex-loop ${line}`);
    if (output) this.#show(`${output}\n`);
    return output;
  }

  async evening(): Promise<void> {
    for (const line of EVENING) await this.type(line);
  }

  /** What a daemon would do by morning, with the clock moved on by hand. */
  async pass(): Promise<void> {
    const { user } = this;
    await user.drain("--worktree", "--verify", "sh test.sh", "--concurrency", "3");
    await user.runNext("deps");
    await user.runNext("ci");
    user.write("ci.txt", "failure: test_login\n");
    await user.runNext("ci");
  }
}
