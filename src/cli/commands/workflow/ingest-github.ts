import { withCommas } from "../../../base/text.ts";
import { readTextInput } from "../../../system/text-input.ts";
import { requireApplicable } from "../../../task/apply-spec.ts";
import { isFaulty, readGithubExport } from "../../../task/github.ts";
import { halt, isItem, type Task } from "../../../task/task.ts";
import { defineCommand } from "../../command.ts";
import { checkSpec } from "../../flags/check-spec.ts";
import { readSpec, surroundings } from "../../flags/task.ts";
import { required } from "../../flags/values.ts";
import { printJson, warn } from "../../terminal.ts";
import { ITEM_FLAGS } from "./flags.ts";

const LIMIT = {
  bytes: 64 * 1024 * 1024,
  name: "64 MiB for a GitHub export",
  fix: "Export only --json number,title,state,url.",
};

export const ingestGithub = defineCommand({
  usage: "--github-json FILE",
  about:
    "Each item's prompt has the number, title, state, URL and kind of its issue or pull request. An entry that already has an item gets no second one. If the entry has been closed since, its queued item is cancelled.",
  flags: {
    "github-json": { value: "FILE|-", help: "the JSON of gh issue list, gh pr list, gh search or gh api" },
    "with-body": { help: "also give Codex each entry's body, which anyone may have written" },
    ...ITEM_FLAGS,
  },
  examples: ["workflow ingest-github --github-json issues.json"],
  async run({ flags, session }) {
    // Only --recipe can give this command a prompt, which then follows each entry's own.
    const instructions = "prompt" in flags ? `\n\n${String(flags.prompt)}` : "";
    const spec = readSpec(session, flags, { kind: "queue" }, "", surroundings(session));
    requireApplicable(spec);
    await checkSpec(session, spec);
    const { entries, closed, skipped } = readGithubExport(
      readTextInput(required(flags["github-json"], "--github-json FILE"), "--github-json", LIMIT),
      flags["with-body"],
    );
    const { taskIds, cancelled } = session.store.update((draft) => ({
      taskIds: entries.flatMap(({ id, prompt }) =>
        draft.has(id) ? [] : draft.add({ id, spec: { ...spec, prompt: prompt + instructions } }).id,
      ),
      cancelled: closed.flatMap((id) =>
        draft.has(id) && isQueued(draft.require(id))
          ? draft.change(id, (item) => halt(item, "cancelled", { code: "closed-on-github" })).id
          : [],
      ),
    }));
    const faulty = skipped.filter(isFaulty);
    if (faulty[0]) {
      const share = `${withCommas(faulty.length)} of ${withCommas(entries.length + skipped.length)}`;
      warn(`${share} entries could not be read. The first is at index ${faulty[0].index}: ${faulty[0].reason}`);
    }
    printJson({
      status: "ingested",
      enqueued: taskIds.length,
      existing: entries.length - taskIds.length,
      skipped,
      taskIds,
      cancelled: cancelled.length > 0 ? cancelled : undefined,
    });
  },
});

function isQueued(task: Task): boolean {
  return isItem(task) && task.status.phase === "active" && !task.status.lease && !task.status.run;
}
