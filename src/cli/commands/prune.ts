import { Refusal } from "../../base/errors.ts";
import { counted, formatBytes } from "../../base/text.ts";
import { sweep } from "../../prune/sweep.ts";
import { formatDuration, parseDuration } from "../../schedule/duration.ts";
import { explainWriteFailure } from "../../store/root.ts";
import { defineCommand } from "../command.ts";
import { CODEX_BIN_FLAG } from "../flags/runner.ts";
import { required } from "../flags/values.ts";
import { evenOnFullDisk } from "../full-disk.ts";

export const prune = defineCommand({
  usage: "--older-than D",
  about:
    "prune removes the logs of old runs, and the Codex sessions that those runs left. It keeps the list of runs, usage totals, worktrees, and every session that a task or a person still uses.",
  flags: {
    "older-than": { value: "D", help: "prune the runs that started longer ago than this" },
    "dry-run": { help: "print what prune would remove, and remove nothing" },
    ...CODEX_BIN_FLAG,
  },
  examples: ["prune --older-than 30d", "prune --older-than 7d --dry-run"],
  async run({ flags, session }) {
    const { store, config } = session;
    const age = parseDuration(required(flags["older-than"], "--older-than D"), "--older-than");
    const dryRun = flags["dry-run"] === true;
    // Damaged state is refused before anything goes.
    store.read();
    const cutoff = store.clock() - age;
    const work = () => sweep({ store, config, codexBinary: flags["codex-bin"], cutoff, dryRun });
    const { removed, problem } = await (dryRun ? work() : evenOnFullDisk(session, work)).catch((error: unknown) =>
      Promise.reject(explainWriteFailure(store.root, error)),
    );
    const { runs, files, bytes, keptFolders, sessions, sessionBytes } = removed;
    const verb = dryRun ? "Would remove" : "Removed";
    const lines = [
      ...(files > 0
        ? [`${verb} the logs of ${counted(runs, "run")}: ${counted(files, "file")}, ${formatBytes(bytes)}.`]
        : []),
      ...(keptFolders > 0 ? [`${verb} ${counted(keptFolders, "folder")} of files that no commit holds.`] : []),
      ...(sessions > 0 ? [`${verb} ${counted(sessions, "Codex session")}: ${formatBytes(sessionBytes)}.`] : []),
    ];
    session.show(
      () => ({ ...removed, dryRun }),
      () => (lines.length > 0 ? lines : [`No log is older than ${formatDuration(age)}.`]),
    );
    if (problem) throw new Refusal(problem);
  },
});
