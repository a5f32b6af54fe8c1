// A throwaway home, state root and Git workspace, and the command line as a user would run it there.
import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { deflateSync } from "node:zlib";
import { newestRuns } from "../../src/store/history.ts";
import { liveRunner } from "../../src/store/runner-lock.ts";
import { Store } from "../../src/store/store.ts";
import { isRunning, pidOf } from "../../src/system/identity.ts";
import { endProcessTree, signalProcess } from "../../src/system/process-tree.ts";
import { until } from "./until.ts";
import { WarmProcess } from "./warm.ts";

export const PROJECT = fileURLToPath(new URL("../..", import.meta.url));
export const ENTRY = join(PROJECT, "scripts/loop.mjs");
export const FAKE_CODEX = join(PROJECT, "test/support/fake-codex");
/** A `--next-run-at` that makes a task due at once. */
export const LONG_AGO = "2020-01-01T00:00:00Z";

const WARM_PROCESSES = Array.from({ length: 8 }, () => new WarmProcess(ENTRY));
const LASTING_COMMANDS = /^(daemon(?! stop)|wait)\b/;
const LASTING_FLAGS = /^(-|-f|--follow|--watch|--detach)$|=-$/;

/** A brief command reads no input and waits for no signal. */
function isBrief(args: readonly string[]): boolean {
  const words = args.filter((word) => word !== "--json");
  return !LASTING_COMMANDS.test(words.join(" ")) && !words.some((word) => LASTING_FLAGS.test(word));
}

/** A test's context, or anything else that can run a function afterwards. */
export interface Owner {
  after(cleanUp: () => unknown): void;
}

export interface Result {
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

export interface Started {
  child: ChildProcess;
  pid: number;
  /** What it has printed so far. */
  output: { stdout: string; stderr: string };
  done: Promise<Result>;
}

export interface SpawnOptions {
  env?: Record<string, string | undefined>;
  cwd?: string;
  input?: string | Buffer;
}

/** What Codex was sent: the task's own part, and the note that follows it. */
export function splitNote(sent: string): { prompt: string; note: string | undefined } {
  const [prompt = "", note] = sent.split("\n\n(Scheduler's note) ");
  return { prompt, note };
}

export class Scratch {
  // Not /tmp: Codex's sandbox may write there, and tests need places where it may not.
  readonly directory = realpathSync(mkdtempSync("/var/tmp/codex-loop-"));
  readonly home = this.folder("home");
  readonly codexHome = this.folder("home/.codex");
  readonly bin = this.folder("bin");
  readonly root = join(this.home, ".local/state/codex-loop");
  readonly configPath = join(this.home, ".config/codex-loop/config.json");
  readonly work = this.workspace("work");
  readonly store = new Store(this.root);
  readonly env: Record<string, string | undefined> = {
    HOME: this.home,
    CODEX_HOME: this.codexHome,
    PATH: `${this.bin}:${dirname(process.execPath)}:/usr/bin:/bin`,
    TZ: "UTC",
    LANG: "C.UTF-8",
    // Without it every Mac has a desktop to notify.
    SSH_CONNECTION: "scratch",
    FAKE_CALLS: this.folder("calls"),
  };
  /** The program that commands go to. */
  entry = ENTRY;
  readonly #started = new Set<Started>();
  readonly #cleanUps: (() => unknown)[] = [];

  /** `codex` on its PATH is the fake, until `useRealCodex` replaces it. */
  constructor(owner: Owner) {
    symlinkSync(FAKE_CODEX, join(this.bin, "codex"));
    symlinkSync(ENTRY, join(this.bin, "codex-loop"));
    // No test may keep a real machine awake.
    for (const name of ["systemd-inhibit", "caffeinate"]) this.write(`bin/${name}`, "#!/bin/sh\n", 0o755);
    owner.after(() => this.#cleanUp());
  }

  folder(name: string): string {
    mkdirSync(join(this.directory, name), { recursive: true });
    return join(this.directory, name);
  }

  /** A repository with one empty commit. Writing its files saves each test two Git processes. */
  workspace(name: string): string {
    const store = (type: string, content: string) => {
      const object = `${type} ${content.length}\0${content}`;
      const id = createHash("sha1").update(object).digest("hex");
      this.write(`${name}/.git/objects/${id.slice(0, 2)}/${id.slice(2)}`, deflateSync(object));
      return id;
    };
    const person = "Test <test@example.com> 0 +0000";
    const commit = store("commit", `tree ${store("tree", "")}\nauthor ${person}\ncommitter ${person}\n\nempty\n`);
    this.write(`${name}/.git/refs/heads/main`, `${commit}\n`);
    this.write(`${name}/.git/HEAD`, "ref: refs/heads/main\n");
    return this.folder(name);
  }

  /** `path` is absolute or relative to the scratch folder. */
  write(path: string, content: string | Buffer, mode = 0o644): string {
    const absolute = path.startsWith("/") ? path : join(this.directory, path);
    mkdirSync(dirname(absolute), { recursive: true });
    writeFileSync(absolute, content, { mode });
    return absolute;
  }

  configure(config: object): void {
    this.write(this.configPath, JSON.stringify(config));
  }

  /** Runs after the scratch's processes have ended and before its folder goes. */
  after(cleanUp: () => unknown): void {
    this.#cleanUps.push(cleanUp);
  }

  spawn(program: string, args: string[], { env, cwd = this.work, input }: SpawnOptions = {}): Started {
    const child = spawn(program, args, { cwd, env: { ...this.env, ...env }, detached: true });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const)
      child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
    child.stdin.on("error", () => {}).end(input);
    const done = new Promise<Result>((resolve, reject) => {
      child.on("error", reject).on("close", (code, signal) => {
        this.#started.delete(started);
        resolve({ code, signal, ...output });
      });
    });
    const started = { child, pid: child.pid!, output, done };
    this.#started.add(started);
    return started;
  }

  start(args: string[], options?: SpawnOptions): Started {
    return this.spawn(process.execPath, [this.entry, ...args], options);
  }

  /** A brief command goes to a warm process if one is idle, since Node's start is most of what the suite costs. */
  async run(...args: string[]): Promise<Result> {
    const isPlain = this.entry === ENTRY && this.env.NODE_OPTIONS === undefined && isBrief(args);
    const warm = isPlain ? WARM_PROCESSES.find(({ isBusy }) => !isBusy) : undefined;
    return warm ? warm.call({ argv: args, cwd: this.work, env: this.env }) : this.start(args).done;
  }

  /** The stdout of a command that must succeed. */
  async ok(...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await this.run(...args);
    assert.equal(code, 0, `codex-loop ${args.join(" ").slice(0, 300)}\n${stdout}${stderr}`);
    return stdout;
  }

  async json(...args: string[]) {
    return JSON.parse(await this.ok("--json", ...args));
  }

  /** Asserts that a command exits with `code` and says something like `pattern` on stderr. */
  async refused(code: number, pattern: RegExp, ...args: string[]): Promise<Result> {
    const result = await this.run(...args);
    assert.match(result.stderr, pattern);
    assert.equal(result.code, code, result.stderr);
    return result;
  }

  /** Adds a 1m loop that is due at once. */
  addDue(id: string, prompt: string, ...flags: string[]) {
    return this.json("add", "--id", id, "--interval", "1m", "--next-run-at", LONG_AGO, "--prompt", prompt, ...flags);
  }

  /** One `run-due` at the instant when the task is next due. */
  async runNext(id: string): Promise<Result> {
    return this.run("run-due", "--now", (await this.json("show", id)).nextRunAt);
  }

  async daemon(...flags: string[]): Promise<Started> {
    const daemon = this.start(["daemon", ...flags]);
    await until("the daemon is up", () => daemon.output.stdout.includes("daemon: started"));
    return daemon;
  }

  /** The task's runs, newest first, once it has at least `count`. */
  async runs(id: string, count = 1) {
    await until(`${id} has ${count} run(s)`, () => {
      const runs = newestRuns(this.root, this.store.read(), 1000, id);
      // A record is written just before the commit that ends its run.
      return runs.length >= count && runs.at(-count)!.id !== this.store.require(id).status.run?.id;
    });
    return this.json("runs", id, "--limit", "1000");
  }

  /** Each start of the fake Codex, in order. */
  calls() {
    const read = (name: string) => readFileSync(join(this.env.FAKE_CALLS!, name), "utf8");
    const pids = existsSync(join(this.env.FAKE_CALLS!, "order"))
      ? read("order").trim().split("\n").filter(Boolean)
      : [];
    return pids.map((pid) => ({
      pid: Number(pid),
      args: read(`${pid}.args`).split("\n").slice(0, -1),
      ...splitNote(read(`${pid}.prompt`)),
      env: read(`${pid}.env`),
    }));
  }

  started(count: number) {
    return until(`Codex has been started ${count} time(s)`, () => this.calls().length >= count && this.calls());
  }

  /** Lets the fake Codex's `!hold name` go on. */
  release(name = "all"): void {
    this.write(`calls/release-${name}`, "");
  }

  async #cleanUp(): Promise<void> {
    const detached = liveRunner(this.root);
    if (detached?.visible && detached.pid !== process.pid) signalProcess(detached.pid, "SIGKILL");
    await Promise.all([...this.#started].map(({ pid }) => endProcessTree(pid, 200)));
    await Promise.all(this.#wrappers().map((wrapper) => endProcessTree(pidOf(wrapper), 200)));
    for (const cleanUp of this.#cleanUps) await cleanUp();
    rmSync(this.directory, { recursive: true, force: true, maxRetries: 5 });
  }

  #wrappers(): string[] {
    try {
      return this.store
        .read()
        .tasks.flatMap(({ status: { run } }) => (run?.kind === "exec" && isRunning(run.wrapper) ? run.wrapper : []));
    } catch {
      return [];
    }
  }
}
