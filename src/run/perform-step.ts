// One step's work, with the end of its output kept in the run's evidence.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { constants } from "node:os";
import { errorMessage, Refusal, tolerating } from "../base/errors.ts";
import { withoutSecrets } from "../base/redact.ts";
import { Store } from "../store/store.ts";
import { PRIVATE_FILE } from "../system/files.ts";
import { LINGER_MS } from "../system/host-command.ts";
import { throughPipes } from "../system/shell.ts";
import { sleep } from "../system/time.ts";
import { outputSuffix } from "../task/run.ts";
import { dotenvSecrets } from "../sandbox/dotenv.ts";
import { readPlan } from "./job.ts";
import { STEPS } from "./steps.ts";

const KEPT_BYTES = 256 * 1024;
const FLUSH_MS = 200;

/** The end of a stream, in a file that never grows past the limit. */
class OutputTail {
  readonly #path: string;
  readonly #secrets: readonly string[];
  #chunks: Buffer[] = [];
  #size = 0;
  #wasCut = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(path: string, secrets: readonly string[]) {
    this.#path = path;
    this.#secrets = secrets;
  }

  add(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    while (this.#size - this.#chunks[0]!.length >= KEPT_BYTES) {
      this.#size -= this.#chunks.shift()!.length;
      this.#wasCut = true;
    }
    this.#timer ??= setTimeout(() => this.flush(), FLUSH_MS);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const text = withoutSecrets(Buffer.concat(this.#chunks).toString(), this.#secrets);
    tolerating(["ENOSPC", "ENOENT"], () =>
      writeFileSync(this.#path, (this.#wasCut ? "… earlier output was dropped\n" : "") + text, { mode: PRIVATE_FILE }),
    );
  }
}

export async function performStep(stem: string, name: string, env = process.env): Promise<number> {
  const plan = readPlan(stem);
  const step = plan?.run.steps.find((planned) => planned.name === name);
  if (!plan || !step) throw new Refusal(`${stem} is no run in flight with a step ${name}.`);
  const output = new OutputTail(stem + outputSuffix(name), dotenvSecrets(plan.job.task, new Store(plan.job.root)));
  const say = (line: string) => output.add(Buffer.from(`${line}\n`));
  const exec = async (argv: readonly string[], commandEnv = env) => {
    const [shell = "", ...args] = throughPipes(argv, "merged");
    const child = spawn(shell, args, {
      cwd: step.where,
      env: commandEnv,
      stdio: ["ignore", "pipe", "ignore"],
    });
    const drained = new AbortController();
    child.stdout.on("data", (chunk: Buffer) => output.add(chunk)).on("close", () => drained.abort());
    const [code, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
    await sleep(LINGER_MS, drained.signal);
    child.stdout.destroy();
    output.flush();
    return code ?? 128 + constants.signals[signal];
  };
  try {
    return (await STEPS[name]!.perform!({ ...plan, env, exec, say })) ?? 0;
  } catch (error) {
    say(errorMessage(error));
    return 1;
  } finally {
    output.flush();
  }
}
