// What `start` and `do` say about a task that they are about to add.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isString } from "../base/shape.ts";
import { counted, printable } from "../base/text.ts";
import { Git } from "../changes/git/git.ts";
import { needingFilters } from "../changes/git/left-out.ts";
import { dirtyFiles, readable } from "../changes/git/tree-files.ts";
import { CHANNEL_NAMES, configuredChannels } from "../notify/channels.ts";
import { hasDesktop } from "../notify/desktop.ts";
import { describeHostPrograms, describeSandbox, variablesMissingFrom } from "../sandbox/briefing.ts";
import { readDotenv } from "../sandbox/dotenv.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { runsPerDay } from "../schedule/runs-per-day.ts";
import { liveRunner } from "../store/runner-lock.ts";
import { readReport } from "../store/runner-report.ts";
import { realDirectory, repositoryTop } from "../system/paths.ts";
import { missingProgram } from "../system/shell.ts";
import { someOf } from "../task/change.ts";
import { isGated, type Spec, type Task } from "../task/task.ts";
import { hasWorktree, workspaceOf } from "../task/workspace.ts";
import type { Session } from "./session.ts";

const VARIABLES_NAMED = 12;
const PROJECT_CONFIG = ".codex/config.toml";
const INSTALLED_PACKAGES = ["node_modules", ".venv", "venv", "vendor"];

export async function taskFacts(session: Session, task: Task, sandbox: Sandbox | undefined): Promise<string[]> {
  const { store, config } = session;
  const { spec } = task;
  if (spec.to !== undefined) return [...frequency(task), ...missingHostPrograms(task)];
  const report = readReport(liveRunner(store.root));
  const missing = report ? variablesMissingFrom(report, config.secrets(), Object.keys(readDotenv(task, store))) : [];
  const more = missing.length > VARIABLES_NAMED ? ` and ${missing.length - VARIABLES_NAMED} more` : "";
  const lacks = `Codex will not get this shell's ${missing.slice(0, VARIABLES_NAMED).join(", ")}${more}. Give it what it needs with --dotenv FILE.`;
  return [
    ...frequency(task),
    ...(sandbox ? [...describeSandbox(task, sandbox), ...describeHostPrograms(task, sandbox)] : []),
    ...(sandbox && hasWorktree(task) ? await missingFromWorktree(spec, sandbox.codex.env) : []),
    ...missingHostPrograms(task),
    ...(missing.length > 0 ? [lacks] : []),
    ...(hasWorktree(task) && workspaceOf(task).writes ? [whereItsChangeGoes(session, task)] : []),
    `Results go to ${destinations(session, task)}.`,
  ].map(printable);
}

export function missingHostPrograms({ spec }: Task): string[] {
  const commands = [spec.if, spec.onChange, spec.setup, spec.thenRun].filter(isString);
  const missing = new Set(commands.flatMap((command) => missingProgram(command) ?? []));
  return [...missing].map(
    (name) => `But it calls ${name} on the host, which is not on PATH. Install that before it runs.`,
  );
}

/**
 * A worktree holds only what is committed, while Codex was asked in the checkout. The items of `list`, which is a plan or
 * the file of `--each`, reach Codex all the same.
 */
export async function missingFromWorktree(
  { cwd, setup, base, plan }: Spec,
  env: NodeJS.ProcessEnv,
  list = plan,
): Promise<string[]> {
  const top = repositoryTop(cwd);
  if (top === undefined) return [];
  const git = new Git(top, env);
  await git.requireGenuine(top);
  const untracked = async (path: string) =>
    existsSync(path) && (await git.text(["--literal-pathspecs", "ls-files", "--", path])) === ""
      ? [basename(path)]
      : [];
  const [dirty, config, ...packages] = await Promise.all([
    base === undefined ? dirtyFiles(git, ".", "HEAD") : [],
    untracked(join(top, PROJECT_CONFIG)),
    ...(setup === undefined ? INSTALLED_PACKAGES : [])
      .map((name) => join(realDirectory(cwd), name))
      // An active virtual environment serves the worktree too.
      .filter((path) => path !== realDirectory(env.VIRTUAL_ENV ?? "/"))
      .map(untracked),
  ]);
  const paths = dirty.map(({ path }) => path);
  // Without its filter, a file that is as it was committed looks changed.
  const filtered = await needingFilters(git, paths);
  const listPath = list && join(realDirectory(dirname(list)), basename(list));
  const files = paths
    .filter((path) => path !== PROJECT_CONFIG && !Object.hasOwn(filtered, path))
    .map(readable)
    .filter((path) => join(top, path) !== listPath);
  return [
    config.length > 0 && `But ${PROJECT_CONFIG} is not committed, so only its sandbox settings apply in the worktree.`,
    files.length > 0 && `It will not see what you have not committed: ${someOf(files)}.`,
    packages.flat().length > 0 &&
      `Its worktree will have no ${packages.flat().join(" or ")}. Install what it needs with --setup, as in --setup 'npm ci'.`,
  ].filter(isString);
}

function frequency({ spec, status }: Task): string[] {
  const perDay = runsPerDay(spec.trigger, status.createdAt);
  if (perDay === undefined) return [];
  const [count, period] =
    perDay >= 1 ? [perDay, "day"] : perDay * 7 >= 1 ? [perDay * 7, "week"] : [perDay * 365, "year"];
  const rate = (noun: string) => `That is about ${counted(Math.max(1, Math.round(count)), noun)} a ${period}`;
  const cap = spec.maxRuns === undefined ? [] : [`It ends after ${counted(spec.maxRuns, "run")} at most.`];
  if (isGated(spec)) return [`${rate("look")}, and a model call only when its gate opens.`, ...cap];
  return spec.maxRuns !== undefined && spec.maxRuns < perDay ? cap : [`${rate("run")}.`, ...cap];
}

function whereItsChangeGoes(session: Session, { id, spec }: Task): string {
  const unless = spec.thenRun === undefined ? "" : ", unless --then pushes it";
  return `Its change will wait for your review${unless}: ${session.command(`review ${id}`)}`;
}

function destinations(session: Session, { spec }: Task): string {
  const channels = configuredChannels(session.config, () => hasDesktop(process.platform, process.env)).map(
    (name) => CHANNEL_NAMES[name],
  );
  return [
    `the inbox (${session.command("inbox")})`,
    ...(spec.reportTo ? [`thread ${spec.reportTo}`] : []),
    ...channels,
  ].join(" and ");
}
