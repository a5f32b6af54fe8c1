import { Refusal, UsageError } from "../../base/errors.ts";
import { isWithin } from "../../base/paths.ts";
import { readDotenv } from "../../sandbox/dotenv.ts";
import { canCodexWrite } from "../../sandbox/writable.ts";
import { Draft } from "../../store/draft.ts";
import { blaming } from "../../task-file/blame.ts";
import { chooseFolder, type Folder, listTaskFiles, nameOf, shortPath, USUAL_FOLDER } from "../../task-file/folder.ts";
import { refusalAt } from "../../task-file/front-matter.ts";
import { isMadeBy } from "../../task-file/ownership.ts";
import { type Applied, type Declared, reconcile } from "../../task-file/reconcile.ts";
import { readTaskFile } from "../../task-file/task-file.ts";
import { requireValidPrompt } from "../../task/prompt.ts";
import { describeReason } from "../../task/reasons/reason.ts";
import { isEnded } from "../../task/task.ts";
import { isDirectory } from "../../system/files.ts";
import { writesInPlace } from "../../task/workspace.ts";
import { defineCommand, type FlagValues } from "../command.ts";
import { resolveAuto } from "../flags/auto.ts";
import { checkSpec, requireRepositoryForWorktree } from "../flags/check-spec.ts";
import { flagsOf } from "../flags/task-file.ts";
import { type PROMPT_FLAGS, readSpec, surroundings } from "../flags/task.ts";
import { chosenDueAt, readTiming, requireTimingApplies, type TIMING_FLAGS } from "../flags/timing.ts";
import type { Session } from "../session.ts";
import { warn } from "../terminal.ts";
import { appliedJson, appliedLines } from "../views/apply-view.ts";
import { commandToRunAgain } from "../views/task-view.ts";

export const apply = defineCommand({
  usage: "[DIR]",
  about:
    "Each file ID.md in DIR describes one task. apply adds and updates tasks to match the files, and cancels a task whose file is gone. DIR defaults to .codex/loops at the top of the repository.",
  schedules: true,
  words: [0, 1],
  flags: {
    "dry-run": { help: "only print what apply would do, with each command that would run outside the sandbox" },
  },
  examples: ["apply --dry-run", "apply"],
  async run({ flags, words: [typed], session }) {
    const { store } = session;
    if (typed !== undefined && !isDirectory(typed) && store.read().tasks.some(({ id }) => id === typed))
      throw new UsageError(
        `apply reads a folder of task files. To land the change of ${typed}: ${session.command(`accept ${typed}`)}`,
      );
    const folder = chooseFolder(typed);
    session.projectDirectory = folder.project;
    const paths = listTaskFiles(folder);
    if (!paths && !store.everyTask().some((task) => isMadeBy(folder, task)))
      throw new Refusal(`There is no folder ${folder.path}. Make it, and put an ID.md there for each task.`);
    const now = store.clock();
    const files: Declared[] = [];
    for (const path of paths ?? []) files.push(await readDeclared(session, folder, path, now));
    const change = (draft: Draft) => reconcile(draft, folder, files, now);

    const isDryRun = flags["dry-run"] === true;
    if (!isDryRun) for (const { spec } of files) await checkSpec(session, spec);
    const applied = isDryRun ? change(new Draft(store.root, store.read(), now)) : store.update(change);
    session.show(
      () => appliedJson(applied),
      () => appliedLines(applied, folder, now, isDryRun),
    );
    for (const [index, entry] of files.entries()) warnOfSurprises(session, folder, entry, applied[index]!);
    if (isDryRun) return;
    const stopped = applied.filter(({ verb, task }) => verb === "removed" && task.status.run);
    if (stopped.length > 0) await session.stopRuns(new Set(stopped.map(({ task }) => task.id)));
    if (applied.some(({ verb }) => verb === "added" || verb === "updated")) session.warnIfNoRunner();
  },
});

async function readDeclared(session: Session, folder: Folder, path: string, now: number): Promise<Declared> {
  const { project } = folder;
  const file = readTaskFile(path, project);
  const written = { cwd: project, ...flagsOf(file.settings, project) };
  const resolved = await resolveAuto(session, written, written.cwd).catch((error: unknown) =>
    blaming(file, () => {
      throw error;
    }),
  );
  const given = { ...written, ...resolved };
  const flags = given as FlagValues<typeof TIMING_FLAGS & typeof PROMPT_FLAGS>;
  const { prompt } = flags;
  if (prompt === undefined) throw refusalAt(shortPath(path), "There is no prompt. Write it below the second ---.");
  const around = { ...surroundings(session, () => session.zone(flags.tz)), now };
  return blaming(file, () => {
    const timing = readTiming(flags, around);
    if (!timing)
      throw new Refusal(`Nothing says when the task runs. Add a key such as "when: daily 9:00" or "interval: 10m".`);
    requireTimingApplies(timing, flags);
    const spec = readSpec(session, given, timing, requireValidPrompt(prompt), around);
    readDotenv({ spec }, session.store);
    requireRepositoryForWorktree(spec);
    if (writesInPlace({ spec }) && canCodexWrite(spec.cwd, folder.path))
      throw new Refusal(
        `Codex could write task files in ${shortPath(folder.path)}, whose commands run on the host. Move them to ${USUAL_FOLDER}, or remove in-place.`,
        "in-place",
      );
    return { file, spec: { ...spec, file: { path, hash: file.hash } }, dueAt: chosenDueAt(flags, around) };
  });
}

function warnOfSurprises(session: Session, folder: Folder, { file, spec }: Declared, { verb, task }: Applied): void {
  const { id, status } = task;
  if (task.spec.readOnly && !spec.readOnly) warn(`${id} stays read-only. For a task that may write, rename its file.`);
  if (verb === "updated" && isEnded(task)) {
    const command = commandToRunAgain(session, task);
    warn(`${id} stays ${status.phase} (${describeReason(status.reason)}). To run it again: ${command}`);
  }
  const name = nameOf(file.path).toLowerCase();
  const twin = verb === "added" && session.store.read().tasks.find((other) => other.id.toLowerCase() === name);
  if (twin && !twin.spec.file && !isEnded(twin) && isWithin(twin.spec.cwd, folder.project))
    warn(
      `${twin.id} was not made by apply, and runs as well as ${id}. To end it: ${session.command(`cancel ${twin.id}`)}`,
    );
}
