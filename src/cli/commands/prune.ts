import { counted, formatBytes } from "../../base/text.ts";
import { formatDuration, parseDuration } from "../../schedule/duration.ts";
import { pruneEvidence } from "../../store/prune.ts";
import { explainWriteFailure } from "../../store/root.ts";
import { defineCommand } from "../command.ts";
import { required } from "../flags/values.ts";

export const prune = defineCommand({
  usage: "--older-than D",
  about: "Run records, usage totals and worktrees stay.",
  flags: {
    "older-than": { value: "D", help: "runs that started longer ago than this" },
    "dry-run": { help: "say what would go, and remove nothing" },
  },
  examples: ["prune --older-than 30d", "prune --older-than 7d --dry-run"],
  async run({ flags, session }) {
    const { store } = session;
    const age = parseDuration(required(flags["older-than"], "--older-than D"), "--older-than");
    const dryRun = flags["dry-run"] === true;
    // Damaged state is refused before anything goes.
    store.read();
    const pruned = await pruneEvidence(store, store.clock() - age, { dryRun }).catch((error: unknown) =>
      Promise.reject(explainWriteFailure(store.root, error)),
    );
    session.show(
      () => ({ ...pruned, dryRun }),
      () => [
        pruned.files === 0
          ? `No evidence is older than ${formatDuration(age)}.`
          : `${dryRun ? "Would remove" : "Removed"} the evidence of ${counted(pruned.runs, "run")}: ${counted(pruned.files, "file")}, ${formatBytes(pruned.bytes)}.`,
      ],
    );
  },
});
