// Handing the finding of a task that only watches to `do`.
import { shellWord } from "../../base/text.ts";
import { promptToFix } from "../../task/fix-it.ts";
import { firstFreeId } from "../../task/id.ts";
import type { Task } from "../../task/task.ts";
import { handOver } from "../commands/do.ts";
import type { Session } from "../session.ts";
import { print } from "../terminal.ts";
import { replyOf, runsSince, secretHider } from "../views/inbox-details.ts";
import { hanging } from "../views/text-layout.ts";
import type { Keyboard } from "./keyboard.ts";

/** The finding is the latest reply that was not quiet, so a quiet run since then does not take its place. */
function promptFor(session: Session, task: Task, wish: string): string {
  const { store } = session;
  const hide = secretHider(session, [task]);
  const runs = runsSince(store, task.id, 0);
  const run = runs.find(({ outcome, status }) => outcome === "reported" || status === "blocked") ?? runs[0];
  const reason = run?.status === "succeeded" ? undefined : run?.reason;
  const finding = [run && replyOf(store.root, task, run, hide), reason && hide(reason)].filter(Boolean).join("\n\n");
  return promptToFix(task, wish, finding);
}

function flagsFor({ store }: Session, { id, spec }: Task) {
  const known = store.view();
  return { id: firstFreeId(`fix ${id}`, (taken) => known.has(taken)), cwd: spec.cwd };
}

export function commandToFix(session: Session, task: Task, wish: string): string {
  const { id, cwd } = flagsFor(session, task);
  return session.command(`do --id ${id} --cwd ${shellWord(cwd)} ${shellWord(promptFor(session, task, wish))}`);
}

export async function handOverFix(session: Session, task: Task, wish: string): Promise<void> {
  const words = [promptFor(session, task, wish)];
  await handOver.run({ flags: flagsFor(session, task) as never, words, wordsBeforeDashes: 1, session });
}

/** "reply" means that the user wants the words sent to the watching task after all. */
export async function offerFix(
  session: Session,
  keyboard: Keyboard,
  task: Task,
  wish: string,
): Promise<"handed-over" | "reply" | "declined" | "left"> {
  print(hanging(0, { text: `${task.id} only watches and cannot edit. Hand its finding to a new task that can?` }));
  for (;;) {
    const key = await keyboard.key("yes, no, reply anyway? [y,n,r]");
    if (key === undefined) return "left";
    if (key === "n") return "declined";
    if (key === "r") return "reply";
    if (key === "y") return handOverFix(session, task, wish).then(() => "handed-over");
  }
}
