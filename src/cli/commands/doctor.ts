import { errorCode, errorMessage, Refusal } from "../../base/errors.ts";
import { counted, oneLine, printable } from "../../base/text.ts";
import { checkBases } from "../../doctor/bases.ts";
import { checkAppServers, checkCodex } from "../../doctor/codex.ts";
import { type Diagnosis, failure } from "../../doctor/diagnosis.ts";
import { checkDisk } from "../../doctor/disk.ts";
import { checkGit } from "../../doctor/git.ts";
import { checkExposure, checkRunner, checkWritable } from "../../doctor/root.ts";
import { checkConfig, checkState, checkWorkspaces } from "../../doctor/setup.ts";
import { checkUpgraded } from "../../doctor/upgraded.ts";
import { isEnded, type Task } from "../../task/task.ts";
import { defineCommand } from "../command.ts";
import { CODEX_BIN_FLAG } from "../flags/runner.ts";
import type { Session } from "../session.ts";
import { paint } from "../terminal.ts";
import { advice, hanging, withShortPaths } from "../views/text-layout.ts";

const GIT_ADVICE =
  "Keep the state root out of git: it holds prompts and replies. It has its own .gitignore; do not force-add it.";
const STYLES = { ok: "green", warn: "yellow", fail: "red" } as const;
const INDENT = 18;

export const doctor = defineCommand({
  about:
    "doctor only looks, and prints a fix for each problem. It exits 1 when a problem would stop a task from running.",
  flags: CODEX_BIN_FLAG,
  examples: ["doctor", "doctor --codex-bin /opt/codex/bin/codex --json"],
  async run({ flags, session }) {
    const diagnoses = await reporting("config", () => examine(session, flags["codex-bin"]));
    const failures = diagnoses.filter(({ level }) => level === "fail").length;
    const verdict =
      failures > 0
        ? paint("red", `${counted(failures, "problem")} would stop tasks from running.`)
        : paint(
            "green",
            diagnoses.some(({ level }) => level === "warn") ? "Tasks can run, but see the warnings." : "All is well.",
          );
    session.show(
      () => ({ ok: failures === 0, findings: diagnoses, advice: GIT_ADVICE }),
      () => [...diagnoses.flatMap(diagnosisLines), "", verdict, hanging(0, { text: GIT_ADVICE, style: "dim" })],
    );
    return failures === 0 ? 0 : 1;
  },
});

function diagnosisLines({ level, check, message, fix, command }: Diagnosis): string[] {
  const clean = (text: string) => withShortPaths(oneLine(text, 1000));
  const first = `${paint(STYLES[level], level.padEnd(4))}  ${check.padEnd(10)}  ${hanging(INDENT, { text: clean(message) })}`;
  if (fix === undefined) return [first];
  const remedy = command ? advice(INDENT, clean(fix), printable(command)) : hanging(INDENT, { text: clean(fix) });
  return [first, `${paint("dim", "fix".padStart(INDENT - 2))}  ${remedy}`];
}

/** An examination that throws becomes a diagnosis too. A refusal already names its cause and then its fix. */
async function reporting(
  check: string,
  look: () => Diagnosis | Diagnosis[] | Promise<Diagnosis[]>,
): Promise<Diagnosis[]> {
  try {
    return [await look()].flat();
  } catch (error) {
    if (!(error instanceof Refusal) && errorCode(error) === undefined) throw error;
    const [cause = "", ...fix] = errorMessage(error).split(/(?<=\.) (?=[A-Z])/);
    return [failure(check, cause, fix.join(" ") || "Correct it and run doctor again.")];
  }
}

async function examine(session: Session, codexBinary: string | undefined): Promise<Diagnosis[]> {
  const { store } = session;
  let tasks: Task[] | undefined;
  const state = await reporting("state", () =>
    checkState(session, (tasks = store.read().tasks.filter((task) => !isEnded(task)))),
  );
  const live = tasks ?? [];
  const diagnoses = await Promise.all([
    reporting("codex", () => checkCodex(session, codexBinary, live)),
    reporting("config", () => checkConfig(session, live)),
    reporting("root", () => checkWritable(store.root)),
    Promise.resolve(state),
    reporting("upgrade", () => checkUpgraded(session, live)),
    reporting("runner", () => checkRunner(session, live)),
    // With the state unread, an "ok" from these would be a guess.
    reporting("workspace", () => (tasks ? checkWorkspaces(session, tasks) : [])),
    reporting("git", () => (tasks ? checkGit(session, live) : [])),
    reporting("base", () => (tasks ? checkBases(session) : [])),
    reporting("isolation", () => (tasks ? checkExposure(session, tasks) : [])),
    reporting("app-server", () => checkAppServers(live)),
    reporting("disk", () => checkDisk(session, tasks !== undefined)),
  ]);
  return diagnoses.flat();
}
