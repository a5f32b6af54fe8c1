import { UsageError } from "../../base/errors.ts";
import { counted, printable } from "../../base/text.ts";
import { ifGiven, parseWhole } from "../../base/values.ts";
import { whyPassedOver } from "../../changes/accept-all.ts";
import type { AcceptOptions } from "../../changes/accept-plan.ts";
import { acceptChange } from "../../changes/accept.ts";
import { requireNotStopped } from "../../changes/git/as-user.ts";
import { cleanEnvironment } from "../../codex/environment.ts";
import { checkMerged } from "../../run/check-merged.ts";
import { STOP_SIGNALS } from "../../system/signals.ts";
import { describeChange } from "../../task/change.ts";
import { defineCommand } from "../command.ts";
import type { Session } from "../session.ts";
import { isTerminal, print, write } from "../terminal.ts";
import { chosenIds, eachChange, noneWaitsHere, waitingHere } from "./each-change.ts";

export const accept = defineCommand({
  usage: "[ID…|--all]",
  about: [
    "accept commits a change to its base, the branch that the task started from. The commit is your own: your Git hooks run, and it is signed if you sign. You need no id when exactly one change waits in this project.",
    "A change lands as one commit. With --repeat, --plan, --lower or --higher, it lands as one commit for each kept run.",
    "The check runs again first, unless it has already passed on exactly the files that would land. If a change cannot land, accept leaves your branch as it was and tries the next change.",
  ],
  words: [0, Infinity],
  flags: {
    all: { help: "accept every change of this project whose task went well, with no failing check and no warning" },
    message: { value: "TEXT", alias: "-m", help: "the commit's message" },
    branch: { value: "NAME", help: "commit the change to this branch, and leave the checkout alone" },
    pr: { help: "commit the change to a branch, push it, and open a draft pull request with gh" },
    through: { value: "N", help: "accept only the first N commits that diff --commits lists; the rest keep waiting" },
    squash: { help: "make one commit instead of one for each kept run (-m does so too)" },
    "no-verify": { help: "skip the check and your Git hooks" },
  },
  examples: [
    "accept",
    "accept deps -m 'Update React'",
    "accept --all",
    "accept fix-login --pr",
    "accept plan --through 4",
  ],
  async run({ flags: { all, "no-verify": noVerify, through, ...rest }, words, session }) {
    const options = { ...rest, noVerify, through: ifGiven(through, (text) => parseWhole(text, "--through")) };
    if (through !== undefined && (all || new Set(words).size > 1))
      throw new UsageError("--through counts the commits of one change. Name exactly one task.");
    if (all && words.length > 0) throw new UsageError("--all takes no ids. Give one or the other.");
    if (options.message !== undefined && (all || new Set(words).size > 1))
      throw new UsageError("-m is the message of one commit. Name exactly one task.");
    if (words.length === 0) await session.lookForMerges();
    if (!all) return acceptChanges(session, chosenIds(session, words, "accept"), options);
    const waiting = waitingHere(session).map((task) => ({
      taskId: task.id,
      reason: whyPassedOver(task) ?? "",
    }));
    if (waiting.length === 0 && !session.json) print(noneWaitsHere(session));
    const ids = waiting.flatMap(({ taskId, reason }) => (reason ? [] : taskId));
    const passedOver = waiting.filter(({ reason }) => reason);
    return acceptChanges(session, ids, options, passedOver);
  },
});

/** Accepts each change and prints what came of it. Gives the exit status. */
export async function acceptChanges(
  session: Session,
  ids: readonly string[],
  options: AcceptOptions = {},
  passedOver: readonly { taskId: string; reason: string }[] = [],
): Promise<number> {
  // A signal ends the check or the hook, and not this process, which has yet to give the task and the checkout back.
  const stop = new AbortController();
  const abort = () => stop.abort();
  for (const name of STOP_SIGNALS) process.on(name, abort);
  try {
    return await eachChange(session, ids, "accepted", (id) => acceptOne(session, id, options, stop.signal), passedOver);
  } finally {
    for (const name of STOP_SIGNALS) process.off(name, abort);
  }
}

async function acceptOne(session: Session, id: string, options: AcceptOptions, signal: AbortSignal) {
  requireNotStopped(signal);
  const { store, config } = session;
  const { isGreen, ...json } = await acceptChange(
    {
      ...options,
      store,
      config,
      signal,
      env: cleanEnvironment(config.secrets()),
      check: (request) => checkMerged(request, { store, config, signal }),
      command: (command) => session.command(command),
      announce: (what) => void write(2, `${id}: ${printable(what)}\n`),
      // A hook may be slow, or ask a question.
      echo: isTerminal(2) && !session.json ? (text) => void write(2, printable(text)) : undefined,
    },
    id,
  );
  const { change, branch, pullRequest, commits, commitsLeft, warnings } = json;
  const several = commits > 1 ? `${counted(commits, "commit")} up to ` : "";
  const left = commitsLeft > 0 ? `. Still waiting: ${counted(commitsLeft, "commit")}` : "";
  const line = change
    ? ` as ${several}${change.commit!.slice(0, 7)} on ${branch}: ${describeChange(change)}${isGreen ? ", check green" : ""}${left}`
    : `: ${branch} has it already`;
  return { json, line: [line, ...warnings.map((warning) => `! ${warning}`), pullRequest].filter(Boolean).join("\n") };
}
