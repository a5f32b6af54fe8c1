import { Refusal } from "../../base/errors.ts";
import { printable, shellWord } from "../../base/text.ts";
import { acceptChange } from "../../changes/accept.ts";
import { checkMerged } from "../../run/check-merged.ts";
import { STOP_SIGNALS } from "../../system/signals.ts";
import { describeChange } from "../../task/change.ts";
import { defineCommand } from "../command.ts";
import type { Session } from "../session.ts";
import { warn, write } from "../terminal.ts";
import { eachChange } from "./each-change.ts";

export const accept = defineCommand({
  usage: "ID…",
  about:
    "Each lands on the branch that its workspace has checked out. Unless the check has passed on that very tree, it runs again first. One that cannot land changes nothing, and the next id is tried.",
  words: [1, Infinity],
  flags: { "no-verify": { help: "land it without running the check" } },
  examples: ["accept deps", "accept fix-login fix-logout --no-verify"],
  run: ({ flags, words, session }) => acceptChanges(session, words, { noVerify: flags["no-verify"] }),
});

export interface AcceptOptions {
  noVerify?: boolean;
  message?: string;
  branch?: string;
  pr?: boolean;
}

/** Accepts each change and prints what came of it. Gives the exit status. */
export function acceptChanges(session: Session, ids: readonly string[], options: AcceptOptions = {}): Promise<number> {
  // A signal ends the check, and not this process, which has yet to give the task back.
  const stop = new AbortController();
  const { signal } = stop;
  for (const name of STOP_SIGNALS) process.once(name, () => stop.abort());
  return eachChange(session, ids, "accepted", async (id) => {
    if (signal.aborted) throw new Refusal("accept was stopped.");
    const { change, branch, wasChecked, lacksSignature } = await acceptChange(
      {
        store: session.store,
        config: session.config,
        check: (request) => checkMerged(request, { store: session.store, config: session.config, signal }),
        verifies: !options.noVerify,
        command: (command) => session.command(command),
        announce: (what) => void write(2, `${id}: ${printable(what)}\n`),
      },
      id,
    );
    if (lacksSignature)
      warn(
        `the commit is not signed. To sign it: git -C ${shellWord(session.store.require(id).spec.cwd)} commit --amend --no-edit`,
      );
    const line = change
      ? ` as ${change.commit!.slice(0, 7)} on ${branch}: ${describeChange(change)}${wasChecked ? ", check green" : ""}`
      : `: ${branch} has it already`;
    return { json: { branch, change }, line };
  });
}
