import { UsageError } from "../../base/errors.ts";
import { readOverview } from "../../runner/overview.ts";
import { defineCommand } from "../command.ts";
import { isTerminal } from "../terminal.ts";
import { inboxFooter } from "../views/inbox-line.ts";
import { statusJson, statusLines } from "../views/status-view.ts";

export const status = defineCommand({
  flags: { watch: { help: "keep showing a live screen, with each task's recent runs" } },
  examples: ["status", "status --watch"],
  async run({ flags, session }) {
    if (!session.json) await session.lookForMerges();
    const overview = readOverview(session.store, session.config);
    if (!flags.watch) {
      const hasFiles = overview.state.tasks.some(({ spec }) => spec.file);
      const movedOn = hasFiles ? (await import("../views/moved-on-view.ts")).movedOnNotes(session) : [];
      return session.show(
        () => statusJson(session, overview, movedOn),
        () => [...statusLines(session, overview, movedOn), ...inboxFooter(session)],
      );
    }
    if (session.json || !isTerminal(1) || process.env.TERM === "dumb")
      throw new UsageError("--watch draws on a terminal, and not with --json. In a script, call status --json again.");
    await (await import("../views/watch-screen.ts")).watchStatus(session);
  },
});
