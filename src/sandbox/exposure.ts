// What the host runs or reads on trust, where a job that edits its directory in place could rewrite it.
import { delimiter, isAbsolute, resolve } from "node:path";
import { Refusal } from "../base/errors.ts";
import { isWithin } from "../base/paths.ts";
import { cleanEnvironment } from "../codex/environment.ts";
import { entryScript, nodeBinary } from "../host/program.ts";
import { realDirectory, repositoryTop } from "../system/paths.ts";
import { withWorkerDefaults } from "../task/lease.ts";
import { hostCommandsOf, isClosed, type Task } from "../task/task.ts";
import type { CodexSetting } from "../runner/context.ts";
import { variablesOf } from "./environment.ts";
import { codeRunBy, type CodeSource } from "./host-code.ts";
import { canJobWrite } from "./writable.ts";

/** Which of our own files a job in `directory` can write, if any. */
export function ownFileIn(directory: string, { store, config }: CodexSetting): string | undefined {
  const paths = {
    "the state root": store.root,
    "your config": config.user.path,
    "codex-loop itself": entryScript(),
    Node: nodeBinary(),
  };
  const [name, path] = Object.entries(paths).find(([, own]) => canJobWrite(directory, own)) ?? [];
  return name && `${name} (${path})`;
}

/** Why `writer` must not edit its checkout on account of one of `others`, with the fix. */
export function whyOthersForbidEdits(writer: Task, others: readonly Task[], setting: CodexSetting): string | undefined {
  const { cwd, inPlace } = writer.spec;
  const defaults = setting.store.read().queue?.defaults;
  const isExposed = ({ path, isProject }: CodeSource) =>
    canJobWrite(cwd, path) ||
    (isProject && isWithin(realDirectory(cwd), realDirectory(path)) && repositoryTop(cwd) === repositoryTop(path));
  // Many tasks are alike, as a queue's items are.
  const seen = new Set<string>();
  const isFirst = (...traits: unknown[]) => !seen.has(JSON.stringify(traits)) && seen.add(JSON.stringify(traits));
  for (const stored of others) {
    if (stored.id === writer.id || isClosed(stored)) continue;
    const other = withWorkerDefaults(stored, defaults);
    const { id, spec } = other;
    if (spec.dotenv !== undefined && isFirst(spec.dotenv) && canJobWrite(cwd, spec.dotenv))
      return `The job is read-only, since it could rewrite the --dotenv file of ${id}. If it must edit, give it --worktree, or move ${spec.dotenv} under .codex/.`;
    const commands = hostCommandsOf(spec);
    if (inPlace || spec.inPlace || (commands.length === 0 && spec.setup === undefined)) continue;
    if (!isFirst(commands, spec.setup, spec.cwd, spec.shell, spec.dotenv)) continue;
    const exposed = [
      ...commands.flatMap((command) => codeRunBy(command, spec.cwd, spec.cwd)),
      ...codeRunBy(spec.setup ?? "", spec.cwd, undefined),
      ...(isFirst(spec.shell, spec.dotenv, commands.length > 0 && spec.cwd) ? searchedBy(other, setting) : []),
    ].find(isExposed);
    if (exposed)
      return `The job is read-only, since it could rewrite what ${id} runs on the host from ${exposed.path}. If it must edit, give it --worktree, or --in-place to accept that.`;
  }
  return undefined;
}

/** The PATH of a task's host commands. One whose `--dotenv` file is refused runs none. */
function searchedBy(task: Task, { store, config }: CodexSetting): CodeSource[] {
  try {
    const { PATH } = variablesOf(task, store, cleanEnvironment(config.secrets()));
    const entries = PATH ? PATH.split(delimiter) : [];
    // Set-up looks for a relative entry in its own worktree.
    const used = hostCommandsOf(task.spec).length > 0 ? entries : entries.filter((entry) => isAbsolute(entry));
    return used.map((entry) => ({ path: resolve(task.spec.cwd, entry) }));
  } catch (error) {
    if (error instanceof Refusal) return [];
    throw error;
  }
}
