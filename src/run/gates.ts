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
import { asData } from "../task/prompt.ts";
import { LAST_GATE_FILE } from "../task/run.ts";
import type { OpenGate } from "../task/status.ts";
import type { Task } from "../task/task.ts";

const LONGEST_GATE = 5 * MINUTE;
const SHOWN_CHARACTERS = 16 * 1024;
/** Of a longer output only the end is compared line by line. The hash covers all of it. */
const COMPARED_BYTES = 4 * 1024 * 1024;
const IF_NOTHING_FOUND = "it printed nothing. If that can be an answer, as from grep, end it with || true";
const BASELINE = "baseline-";

export interface GateSetting {
  root: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  /** Masks what must reach no file. */
  clean: (text: string) => string;
}

/** Throws when a gate is closed, and in another way when it is broken, so that it cannot pass for a quiet day. */
export async function checkGates(task: Task, setting: GateSetting): Promise<OpenGate> {
  const { spec, status } = task;
  const folder = join(setting.root, LAYOUT.runs, task.id);
  const closed = new NotStarted({ cause: "gate-closed" });
  const said: string[] = [];
  const output: string[] = [];
  const run = async (flag: string, command: string) => {
    const result = await runGate(task, flag, command, setting);
    said.push(`${flag} exited with status ${result.exitCode}`, result.text.slice(-SHOWN_CHARACTERS), result.stderr);
    return result;
  };
  try {
    if (spec.if !== undefined) {
      const { exitCode, text } = await run("--if", spec.if);
      if (exitCode !== 0) throw closed;
      output.push(...section("--if", text));
    }
    if (spec.onChange === undefined) return { output };
    const { exitCode, text, hash, stderr } = await run("--on-change", spec.onChange);
    // `gh pr checks` prints its table and exits 1 when a check is red.
    if (exitCode !== 0 && text.trim() === "")
      throw broken("--on-change", `exited with status ${exitCode}`, stderr.trim() || IF_NOTHING_FOUND);
    if (hash === status.baseline?.seen) throw closed;
    const earlier =
      text.length > SHOWN_CHARACTERS
        ? readTextIfPresent(join(folder, `${BASELINE}${status.baseline?.seen}.txt`))
        : undefined;
    keepBaseline(folder, [hash, status.baseline?.seen], text);
    return { output: [...output, ...section("--on-change", text, earlier, exitCode)], baseline: hash };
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

async function runGate({ spec }: Task, flag: string, command: string, { env, signal, clean }: GateSetting) {
  const hash = createHash("sha256");
  const chunks: Buffer[] = [];
  let size = 0;
  const onOutput = (chunk: Buffer) => {
    hash.update(chunk);
    chunks.push(chunk);
    for (size += chunk.length; size > COMPARED_BYTES;) size -= chunks.shift()!.length;
  };
  const timeoutMs = Math.min(spec.timeoutMs ?? Infinity, LONGEST_GATE);
  const argv = throughPipes(["/bin/sh", "-c", command], "apart");
  const result = await runOnHost({ argv, cwd: spec.cwd, env, timeoutMs, signal, onOutput });
  const { exitCode, problem, stderr } = result;
  if (result.cannotStart && /EMFILE|ENFILE|EAGAIN/.test(problem!))
    throw new NotStarted({ cause: "transient", reason: { code: "gate-broke", flag, problem: problem! } });
  const killer = exitCode ? signalBehind(exitCode) : undefined;
  if (exitCode === null || killer || CANNOT_RUN.includes(exitCode))
    throw broken(flag, problem ?? (killer ? `was killed by ${killer}` : `exited with status ${exitCode}`), stderr);
  return {
    exitCode,
    stderr: clean(stderr),
    text: clean(Buffer.concat(chunks).toString()),
    hash: hash.digest("base64url"),
  };
}

function broken(flag: string, problem: string, stderr: string): NotStarted {
  return new NotStarted({
    cause: "gate-broke",
    reason: { code: "gate-broke", flag, problem, detail: lastLine(stderr) },
  });
}

function keep(folder: string, name: string, text: string): void {
  if (readTextIfPresent(join(folder, name)) === text) return;
  makeDirectory(folder);
  writeFileSync(join(folder, name), text, { mode: PRIVATE_FILE });
}

/** The run may yet fail, and then the next change is again measured from the older output. */
function keepBaseline(folder: string, hashes: (string | undefined)[], text: string): void {
  const names = hashes.map((hash) => `${BASELINE}${hash}.txt`);
  keep(folder, names[0]!, text);
  for (const name of readdirSync(folder))
    if (name.startsWith(BASELINE) && !names.includes(name)) rmSync(join(folder, name));
}

function section(flag: string, text: string, earlier?: string, exitCode = 0): string[] {
  if (text.trim() === "") return [];
  const whose = `the task's ${flag} command${exitCode === 0 ? "" : `, which exited with status ${exitCode}`}`;
  if (text.length <= SHOWN_CHARACTERS) return [asData(`This is the output of ${whose}.`, text)];
  const changed = earlier === undefined ? "" : changedLines(earlier, text);
  if (changed === "") return [asData(`This is the output of ${whose}, cut to 16 KiB.`, cut(text))];
  return [
    asData(
      `The output of ${whose} is long, so these are the lines that are new (+) or gone (-) since the last run.`,
      cut(changed),
    ),
  ];
}

function cut(text: string): string {
  if (text.length <= SHOWN_CHARACTERS) return text;
  return `${text.slice(0, SHOWN_CHARACTERS / 4)}\n[…]\n${text.slice((-SHOWN_CHARACTERS * 3) / 4)}`;
}

/** The new lines come last, since the end is what a cut keeps most of. */
function changedLines(earlier: string, text: string): string {
  const unmatched = new Map<string, number>();
  for (const line of earlier.split("\n")) unmatched.set(line, (unmatched.get(line) ?? 0) + 1);
  const added = text
    .split("\n")
    .filter((line) => !unmatched.get(line) || !unmatched.set(line, unmatched.get(line)! - 1));
  const gone = [...unmatched].filter(([, count]) => count > 0).map(([line]) => line);
  // One long line, as of JSON, is shown from just before its first difference.
  if (added.length === 1 && gone.length === 1 && added[0]!.length > SHOWN_CHARACTERS) {
    let same = 0;
    while (added[0]![same] === gone[0]![same]) same++;
    const near = (line: string) => `…${line.slice(Math.max(0, same - 500), same + SHOWN_CHARACTERS / 3)}…`;
    return `- ${near(gone[0]!)}\n+ ${near(added[0]!)}`;
  }
  return [...gone.map((line) => `- ${line}`), ...added.map((line) => `+ ${line}`)].join("\n");
}
