import { withCommas } from "../../../base/text.ts";
import { requireApplicable } from "../../../task/apply-spec.ts";
import { isFaulty, readGithubExport } from "../../../task/github.ts";
import { defineCommand } from "../../command.ts";
import { readSpec, surroundings } from "../../flags/task.ts";
import { readTextInput, required } from "../../flags/values.ts";
import { printJson, warn } from "../../terminal.ts";
import { ITEM_FLAGS } from "./flags.ts";

const LIMIT = {
  bytes: 64 * 1024 * 1024,
  name: "64 MiB for a GitHub export",
  fix: "Export only --json number,title,state,url.",
};

export const ingestGithub = defineCommand({
  usage: "--github-json FILE",
  about: "Only an entry's number, title, state, URL and kind are used. Ingesting the same entry again changes nothing.",
  flags: {
    "github-json": { value: "FILE|-", help: "the JSON of gh issue list, gh pr list, gh search or gh api" },
    ...ITEM_FLAGS,
  },
  examples: ["workflow ingest-github --github-json issues.json"],
  run({ flags, session }) {
    const spec = readSpec(session, flags, { kind: "queue" }, "", surroundings(session));
    requireApplicable(spec);
    const { entries, skipped } = readGithubExport(
      readTextInput(required(flags["github-json"], "--github-json FILE"), "--github-json", LIMIT),
    );
    const taskIds = session.store.update((draft) =>
      entries.flatMap(({ id, prompt }) => (draft.has(id) ? [] : draft.add({ id, spec: { ...spec, prompt } }).id)),
    );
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
    });
  },
});
