import { Refusal } from "../../base/errors.ts";
import { oneLine, printable } from "../../base/text.ts";
import type { FailedCheck } from "../../changes/accept-check.ts";
import { Git } from "../../changes/git/git.ts";
import { adviceOn } from "../../project/advice.ts";
import { findProject, mayRunSetup, type Project } from "../../project/project.ts";
import type { Commands } from "../../project/toolchains.ts";
import { tryCommands } from "../../project/trial.ts";
import { hostEnvironmentOf } from "../../sandbox/environment.ts";
import { sandboxOf } from "../../sandbox/sandbox.ts";
import { atOnce } from "../../schedule/when.ts";
import { remember } from "../../store/projects.ts";
import { isInRepository } from "../../system/paths.ts";
import { STOP_SIGNALS } from "../../system/signals.ts";
import { applySpec } from "../../task/apply-spec.ts";
import { isAuto, isNone } from "../../task/auto.ts";
import { OPTIONS } from "../../task/options.ts";
import { describeReason } from "../../task/reasons/reason.ts";
import type { Spec } from "../../task/task.ts";
import { codexSetting } from "../ask-codex.ts";
import { defineCommand } from "../command.ts";
import { CWD_FLAG, readSpec, surroundings } from "../flags/task.ts";
import type { Session } from "../session.ts";
import { print, printJson } from "../terminal.ts";
import { logLine, tailOf } from "../views/log-line.ts";
import { Progress } from "../views/progress.ts";
import { hanging, withShortPaths } from "../views/text-layout.ts";

const NAMES = ["setup", "verify"] as const;
const LABELS = { setup: "set-up", verify: "check" };
type Name = (typeof NAMES)[number];
type Status = "passed" | "failed" | "not-run" | "none";

export const init = defineCommand({
  about: [
    "init runs the set-up command in a new worktree, and then the check in Codex's sandbox. It calls no model. With no flag, it tries the commands that it remembered earlier, or else those that it finds in the project.",
    "init remembers each command that works, outside the repository. do, queue items and recipes then use those commands.",
  ],
  schedules: true,
  flags: {
    setup: {
      value: "CMD|auto|none",
      help: "the command that prepares a new worktree, outside the sandbox; auto detects it again",
    },
    verify: { value: "CMD|auto|none", help: "the check; auto detects it again" },
    dotenv: { value: "FILE", help: "a file of environment variables, for this trial only" },
    timeout: { value: OPTIONS.timeoutMs.value!, help: "give up after this long (default 1h)" },
    ...CWD_FLAG,
  },
  examples: ["init", "init --setup 'npm ci' --verify 'npm run lint && npm test'", "init --setup none"],
  async run({ flags, session }) {
    const { store } = session;
    const around = surroundings(session);
    const asTask = (spec: Spec) => applySpec(undefined, { id: "init", spec }, around.now);
    const given = { ...readSpec(session, flags, atOnce("UTC", around.now), "init", around), worktree: true };
    if (!isInRepository(given.cwd))
      throw new Refusal(`${given.cwd} is not in a Git repository. Run git init there and commit first.`);
    const env = hostEnvironmentOf(asTask(given), session);
    const project = await findProject({
      root: store.root,
      cwd: given.cwd,
      isExact: "cwd" in flags,
      needsCopy: true,
      env,
    });
    const choose = (name: Name) =>
      flags[name] === undefined ? project[name] : isAuto(flags[name]) ? project.found[name] : given[name];
    const commands: Commands = { setup: choose("setup"), verify: choose("verify") };
    if (!NAMES.some((name) => commands[name] ?? flags[name]))
      throw new Refusal(
        `No set-up or check was found in ${project.directory}. Name them, as in: ${session.command("init --setup 'make deps' --verify 'make test'")}`,
      );

    const task = asTask({ ...given, ...commands, cwd: project.directory });
    const setting = codexSetting(session);
    const sandbox = await sandboxOf(task, setting);
    if (sandbox.obstacle) throw new Refusal(`Nothing was tried. ${describeReason(sandbox.obstacle)}`);
    const isNamed = flags.setup !== undefined && !isAuto(flags.setup);
    if (commands.setup !== undefined && !isNamed && !mayRunSetup(project, commands.setup, sandbox))
      throw new Refusal(
        `Nothing was tried: Codex does not trust this project, and ${commands.setup} would run its code on the host. Start codex there and trust the project, or give --setup yourself.`,
      );

    if (!session.json) print(printable(`Trying a copy of ${project.base} in ${withShortPaths(project.directory)}`));
    const stop = new AbortController();
    for (const signal of STOP_SIGNALS) process.once(signal, () => stop.abort());
    const progress = new Progress();
    progress.add("set-up and check", Date.now());
    const failed = await tryCommands(task, { ...setting, signal: stop.signal }).finally(() => progress.clear());
    if (stop.signal.aborted) throw new Refusal("init was stopped, and remembered nothing.");

    const statuses = statusesOf(commands, failed);
    const worked = NAMES.filter((name) => statuses[name] === "passed" || isNone(flags[name] ?? ""));
    const forgotten = NAMES.filter((name) => statuses[name] === "none" && isAuto(flags[name] ?? ""));
    if (worked.length + forgotten.length > 0)
      remember(store.root, {
        ...project.remembered,
        directory: project.directory,
        ...Object.fromEntries(forgotten.map((name) => [name, undefined])),
        ...Object.fromEntries(worked.map((name) => [name, commands[name] ?? null])),
      });
    const advice = failed ? adviceOn({ ...failed, ...(await missingFiles(project, env)) }) : [];
    const report = { project, commands, statuses, failed, advice, worked };
    if (session.json) printJson(reportJson(report));
    else print(...reportLines(session, report));
    return failed ? 1 : 0;
  },
});

interface Report {
  project: Project;
  commands: Commands;
  statuses: Record<Name, Status>;
  failed: FailedCheck | undefined;
  advice: string[];
  worked: Name[];
}

/** A failure that names neither command, such as a timeout, says nothing about whether either works. */
function statusesOf(commands: Commands, failed: FailedCheck | undefined): Record<Name, Status> {
  const code = failed?.reason.code;
  const isCheck = code === "check-red" || code === "check-cannot-run";
  const setup = !failed || isCheck ? "passed" : code === "setup-failed" ? "failed" : "not-run";
  const verify = !failed ? "passed" : isCheck ? "failed" : "not-run";
  return {
    setup: commands.setup === undefined ? "none" : setup,
    verify: commands.verify === undefined ? "none" : verify,
  };
}

/** Ignored folders are left out, since they are mostly what a set-up makes. */
async function missingFiles({ repository }: Project, env: NodeJS.ProcessEnv) {
  const args = [
    "--no-optional-locks",
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "--ignored",
    "--ignore-submodules",
  ];
  const entries = (await new Git(repository.top, env).onFiles(args)).output.toString().split("\0").filter(Boolean);
  const paths = (isIgnored: boolean) =>
    entries.flatMap((line) => (line.startsWith("!!") === isIgnored ? line.slice(3) : []));
  return { ignored: paths(true).filter((path) => !path.endsWith("/")), uncommitted: paths(false) };
}

function reportJson({ project, commands, statuses, failed, advice, worked }: Report) {
  const about = (name: Name) => ({
    command: commands[name] ?? null,
    status: statuses[name],
    remembered: worked.includes(name),
  });
  return {
    status: failed ? "failed" : "ok",
    cwd: project.directory,
    setup: about("setup"),
    verify: about("verify"),
    reason: describeReason(failed?.reason) ?? null,
    output: failed?.output ?? null,
    advice,
  };
}

function reportLines(session: Session, { commands, statuses, failed, advice, worked }: Report): string[] {
  const rows = NAMES.map((name) => {
    const status = statuses[name];
    const style = status === "passed" ? "green" : status === "failed" ? "red" : "dim";
    const ending = status === "not-run" ? "did not finish" : status;
    return logLine(LABELS[name], style, status === "none" ? "none" : `${oneLine(commands[name]!)}: ${ending}`);
  });
  const culprit = NAMES.find((name) => statuses[name] === "failed");
  const what = worked.map((name) => `the ${LABELS[name]}`).join(" and ");
  const sentences = [
    ...(failed && !culprit ? [`It failed: ${describeReason(failed.reason)}.`] : []),
    ...advice,
    what ? `Remembered ${what} for do, queue items and recipes.` : "Nothing was remembered.",
    ...(culprit ? [`Fix that and run init again, or name another: ${session.command(`init --${culprit} CMD`)}`] : []),
    ...(statuses.verify === "none" && !worked.includes("verify")
      ? [`No check was found. Name one with: ${session.command("init --verify CMD")}`]
      : []),
  ];
  return [
    ...rows,
    ...(failed && culprit ? [logLine("output", "dim", tailOf(failed.output) || "It printed nothing.", "dim")] : []),
    ...sentences.map((sentence) => hanging(0, { text: printable(sentence) })),
  ];
}
