// Single measurements of a metric, in Codex's sandbox, on the worktree's own files or on the kept ones.
import { redact } from "../base/redact.ts";
import { valuesOf } from "../base/secret-values.ts";
import { oneLine } from "../base/text.ts";
import type { Branch } from "../changes/git/branch.ts";
import { isInBuildFolder } from "../changes/git/caches.ts";
import { type BeforeCheck, disownCheckOutput } from "../changes/git/check-files.ts";
import { withOtherFiles } from "../changes/git/other-files.ts";
import { sleep } from "../system/time.ts";
import { type Side, varies } from "../task/metric/compare.ts";
import { type Metric, metricOf, type TreeStanding } from "../task/metric/metric.ts";
import { inUnit, lineToRead, readNumber } from "../task/metric/reading.ts";
import type { FailedMeasurement } from "../task/reasons/metric.ts";
import { runCommand } from "./command.ts";
import { EXCERPT_BYTES } from "./logs.ts";
import type { StepContext } from "./step.ts";

/** What `codex sandbox` says before the command starts is not the command's, and may hold a number. */
const STARTED = "codex-loop-measures";
const REPORTS = /(^|\/)coverage\//;

export class MeasurementFailed extends Error {
  readonly failure: FailedMeasurement;
  readonly side: Side;

  constructor(failure: FailedMeasurement, side: Side) {
    super(failure.detail);
    this.failure = failure;
    this.side = side;
  }
}

/** A gauge runs the metric. It starts on files that have been prepared as for a check, and leaves nothing that could pass for Codex's work. */
export class Gauge {
  readonly #context: StepContext;
  readonly #branch: Branch;
  readonly #metric: Metric;
  readonly #prepared: BeforeCheck;
  /** The first reading decides the unit. */
  #scale: { unit?: string } | undefined;
  #last: Side | undefined;
  #needsRebuild: boolean | undefined;

  constructor(context: StepContext, branch: Branch, prepared: BeforeCheck, standing: TreeStanding | undefined) {
    this.#context = context;
    this.#branch = branch;
    this.#metric = metricOf(context.task.spec)!;
    this.#prepared = prepared;
    this.#scale = standing;
    // The check has just run on the tried files.
    this.#last = standing && varies(standing) ? "tried" : undefined;
  }

  get unit(): string | undefined {
    return this.#scale?.unit;
  }

  /** Measures the files that are there. */
  async here(side: Side): Promise<number> {
    try {
      return await this.#read(side);
    } finally {
      await disownCheckOutput(this.#branch, this.#prepared);
    }
  }

  /** Measures one side of a comparison, which begins with the tried one. */
  async of(side: Side): Promise<number> {
    // A side that ran twice in a row would find its caches warm, so each meets files that were just swapped in.
    if (side === "tried" && this.#last === "tried") await this.#onKeptFiles(async () => {});
    this.#last = side;
    if (side === "kept") return this.#onKeptFiles(() => this.#rebuild().then(() => this.#read(side)));
    await this.#rebuild();
    const built = this.#builtFiles();
    const value = await this.here(side);
    const left = new Set(this.#builtFiles());
    this.#needsRebuild ??= built.length > 0 && built.every((file) => left.has(file));
    return value;
  }

  async #onKeptFiles<T>(action: () => Promise<T>): Promise<T> {
    await this.#outdateOutputs();
    return withOtherFiles(this.#branch, this.#branch.record!.startTree!, () =>
      action().finally(() => this.#outdateOutputs()),
    );
  }

  /** Some build tools compare times in whole seconds, and would take an output of this second for up to date. */
  async #outdateOutputs(): Promise<void> {
    const hasOutputs = Object.keys(this.#branch.record?.fromCheck ?? {}).length > 0;
    // The clock that stamps files lags by a tick.
    if (hasOutputs) await sleep(1020 - (Date.now() % 1000), this.#context.signal);
  }

  #builtFiles(): string[] {
    const stamps = Object.entries(this.#branch.record?.fromCheck ?? {});
    return stamps.flatMap(([path, stamp]) =>
      isInBuildFolder(path) && !REPORTS.test(path) && stamp !== "cache" ? `${path} ${stamp}` : [],
    );
  }

  /** Where only the check builds, the metric would otherwise measure the other side's build. */
  async #rebuild(): Promise<void> {
    const { verify } = this.#context.task.spec;
    if (this.#needsRebuild && verify !== undefined) await this.#run(verify);
  }

  async #read(side: Side): Promise<number> {
    const { say, secrets } = this.#context;
    const { direction, command } = this.#metric;
    const { exitCode, stdout, stderr } = await this.#run(command);
    const line = exitCode === 0 ? lineToRead(stdout, stderr) : lineToRead(stderr, stdout);
    const reading = exitCode === 0 ? readNumber(line) : undefined;
    const detail = oneLine(redact(line, valuesOf(secrets)), 150);
    if (!reading) {
      say(`${stdout}${stderr}`.trimEnd());
      throw new MeasurementFailed({ direction, exitCode, detail }, side);
    }
    say(`${side}: ${detail}`);
    this.#scale ??= reading;
    return inUnit(reading, this.unit);
  }

  async #run(command: string) {
    const { plan, env, signal } = this.#context;
    const printed = { stdout: Buffer.alloc(0), stderr: Buffer.alloc(0) };
    const keepEnd = (stream: keyof typeof printed) => (chunk: Buffer) =>
      void (printed[stream] = Buffer.concat([printed[stream], chunk]).subarray(-EXCERPT_BYTES));
    const script = `echo ${STARTED} >&2; exec /bin/sh -c "$1"`;
    const exitCode = await runCommand([...plan.checkCommand, "/bin/sh", "-c", script, "sh", command], {
      cwd: plan.directory,
      env,
      signal,
      onOutput: keepEnd("stdout"),
      onStderr: keepEnd("stderr"),
    });
    signal.throwIfAborted();
    return { exitCode, stdout: String(printed.stdout), stderr: String(printed.stderr).split(`${STARTED}\n`).at(-1)! };
  }
}
