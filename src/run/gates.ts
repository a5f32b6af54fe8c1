import { createHash } from "node:crypto";
import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { lastLine } from "../base/text.ts";
import { MINUTE } from "../schedule/duration.ts";
import { LAYOUT } from "../store/root.ts";
import { makeDirectory, PRIVATE_FILE, readTextIfPresent } from "../system/files.ts";
import { runOnHost } from "../system/host-command.ts";
import { CANNOT_RUN, signalBehind, throughPipes } from "../system/shell.ts";
import { NotStarted } from "../task/not-started.ts";
import { LAST_GATE_FILE } from "../task/run.ts";
import type { OpenGate } from "../task/status.ts";
import type { Task } from "../task/task.ts";
import { type ChangedLines, compareByCount, compareScrolled, linesOf } from "./changed-lines.ts";
import { gateSections, SHOWN_CHARACTERS } from "./gate-prompt.ts";

const LONGEST_GATE = 5 * MINUTE;
/** A longer output loses its start. The hash covers all of it. */
const KEPT_BYTES = 32 * 1024 * 1024;
const TOO_MUCH_TO_COMPARE = "printed more than the 32 MiB that --only-new compares. Filter its output further";
const ONLY_AN_ERROR = "printed only an error (if it is harmless, add 2>/dev/null)";
const IF_NOTHING_FOUND = "it printed nothing. If that can be an answer, as from grep, end it with || true";
const BASELINE = "baseline-";

interface GateSetting {
  root: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  /** Masks what must reach no file. */
  clean: (text: string) => string;
}

type GateResult = Awaited<ReturnType<typeof runGate>>;

/** `hash` names the output as a baseline. */
interface Difference {
  hash: string;
  changed?: ChangedLines;
}

/** Throws `NotStarted` when a gate is closed or broken. The causes differ, so a broken gate cannot pass for a quiet day. */
export async function checkGates(task: Task, setting: GateSetting): Promise<OpenGate> {
  const { spec } = task;
  const folder = join(setting.root, LAYOUT.runs, task.id);
  const said: string[] = [];
  const run = async (flag: string, command: string) => {
    const result = await runGate(task, flag, command, setting);
    said.push(`${flag} exited with status ${result.exitCode}`, result.text.slice(-SHOWN_CHARACTERS), result.stderr);
    return result;
  };
  try {
    const output = spec.if === undefined ? [] : judgeIf(await run("--if", spec.if), folder);
    if (spec.onChange === undefined) return { output };
    const change = judgeChange(task, await run("--on-change", spec.onChange), folder);
    return { ...change, output: [...output, ...change.output] };
  } finally {
    keep(
      folder,
      LAST_GATE_FILE,
      said
        .map((part) => part.trimEnd())
        .filter(Boolean)
        .join("\n"),
    );
  }
}

function judgeIf(result: GateResult, folder: string): string[] {
  if (result.exitCode === 0) return gateSections(result, () => keep(folder, "if-output.txt", result.text));
  requireMoreThanAnError(result);
  throw closed();
}

function judgeChange({ spec, status }: Task, result: GateResult, folder: string): OpenGate {
  const { flag, exitCode, text } = result;
  requireMoreThanAnError(result);
  // `gh pr checks` prints its table and exits 1 when a check is red, and grep exits 1 when it finds no line.
  const isAnswer = exitCode === 0 || text.trim() !== "" || (spec.onlyNew && exitCode === 1);
  if (!isAnswer) throw broken(flag, `exited with status ${exitCode}`, IF_NOTHING_FOUND);
  const seen = status.baseline?.seen;
  const { hash, changed } = (spec.onlyNew ? requireNewLines : requireDifference)(result, folder, seen);
  const path = keepBaseline(folder, hash, seen, text);
  const changes = changed && { ...changed, save: (list: string) => keep(folder, "changed-lines.txt", list) };
  return { output: gateSections(result, () => path, changes), baseline: hash };
}

function requireDifference({ text, hash }: GateResult, folder: string, seen: string | undefined): Difference {
  if (hash === seen) throw closed();
  const earlier = readTextIfPresent(join(folder, baselineName(seen)));
  if (earlier === undefined) return { hash };
  const [before, lines] = [linesOf(earlier), linesOf(text)];
  return { hash, changed: compareScrolled(before, lines) ?? compareByCount(before, lines) };
}

/** Order plays no part, since rotation moves a log's lines about. */
function requireNewLines(result: GateResult, folder: string, seen: string | undefined): Difference {
  const { flag, text, hash, droppedBytes } = result;
  if (droppedBytes > 0) throw broken(flag, TOO_MUCH_TO_COMPARE, "");
  const earlier = readTextIfPresent(join(folder, baselineName(seen))) ?? "";
  const { added } = compareByCount(linesOf(earlier), linesOf(text));
  // The same output can be new a second time, and must not then take the place of its own baseline.
  if (added.some((line) => line.trim() !== ""))
    return { hash: createHash("sha256").update(`${seen} ${hash}`).digest("base64url"), changed: { added, gone: [] } };
  // The lines that are gone are forgotten, so that they are new if they come again.
  if (seen !== undefined) keep(folder, baselineName(seen), text);
  throw closed();
}

/** A pipeline has the status of its last command, so the failure of its first shows only on stderr. */
function requireMoreThanAnError({ flag, exitCode, text, stderr }: GateResult): void {
  if (text.trim() !== "" || stderr.trim() === "") return;
  const mayBeAnswer = flag === "--if" || exitCode === 0;
  throw broken(flag, mayBeAnswer ? ONLY_AN_ERROR : `exited with status ${exitCode}`, stderr);
}

function closed(): NotStarted {
  return new NotStarted({ cause: "gate-closed" });
}

async function runGate({ spec }: Task, flag: string, command: string, { env, signal, clean }: GateSetting) {
  const hash = createHash("sha256");
  const chunks: Buffer[] = [];
  let [size, droppedBytes] = [0, 0];
  const onOutput = (chunk: Buffer) => {
    hash.update(chunk);
    chunks.push(chunk);
    for (size += chunk.length; size - droppedBytes > KEPT_BYTES;) droppedBytes += chunks.shift()!.length;
  };
  const timeoutMs = Math.min(spec.timeoutMs ?? Infinity, LONGEST_GATE);
  const argv = throughPipes(["/bin/sh", "-c", command], "apart");
  const result = await runOnHost({ argv, cwd: spec.cwd, env, timeoutMs, signal, onOutput });
  const { exitCode, problem } = result;
  const stderr = clean(result.stderr);
  if (result.cannotStart && /EMFILE|ENFILE|EAGAIN/.test(problem!))
    throw new NotStarted({ cause: "transient", reason: { code: "gate-broke", flag, problem: problem! } });
  const killer = exitCode ? signalBehind(exitCode) : undefined;
  if (exitCode === null || killer || CANNOT_RUN.includes(exitCode))
    throw broken(flag, problem ?? (killer ? `was killed by ${killer}` : `exited with status ${exitCode}`), stderr);
  const bytes = Buffer.concat(chunks);
  // A line that has lost its start may hold the end of a secret, which no mask would find.
  const text = clean(bytes.toString("utf8", droppedBytes === 0 ? 0 : bytes.indexOf("\n") + 1));
  return { flag, exitCode, stderr, text, droppedBytes, hash: hash.digest("base64url") };
}

function broken(flag: string, problem: string, stderr: string): NotStarted {
  return new NotStarted({
    cause: "gate-broke",
    reason: { code: "gate-broke", flag, problem, detail: lastLine(stderr) },
  });
}

function keep(folder: string, name: string, text: string): string {
  const path = join(folder, name);
  if (readTextIfPresent(path) === text) return path;
  makeDirectory(folder);
  writeFileSync(path, text, { mode: PRIVATE_FILE });
  return path;
}

/** The run may yet fail, and then the next change is again measured from the older output. */
function keepBaseline(folder: string, hash: string, seen: string | undefined, text: string): string {
  const kept = [baselineName(hash), baselineName(seen)];
  const path = keep(folder, baselineName(hash), text);
  for (const name of readdirSync(folder))
    if (name.startsWith(BASELINE) && !kept.includes(name)) rmSync(join(folder, name));
  return path;
}

function baselineName(hash: string | undefined): string {
  return `${BASELINE}${hash}.txt`;
}
