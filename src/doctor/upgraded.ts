// Formats 1 to 3 had no `--in-place`. This reports whether the upgrade gave it to each older task, or withheld it.
import type { Task } from "../task/task.ts";
import { type Diagnosis, ok, type Subject, warning } from "./diagnosis.ts";

export function checkUpgraded(subject: Subject, tasks: readonly Task[]): Diagnosis[] {
  const idsOf = (kind: Task["status"]["upgraded"]) =>
    tasks.filter(({ status }) => status.upgraded === kind).map(({ id }) => id);
  const [editing, reading] = [idsOf("in-place"), idsOf("no-edits")];
  const diagnoses: Diagnosis[] = [];
  if (editing.length > 0)
    diagnoses.push({
      ...ok("upgrade", `These tasks could edit their checkout, so they now have --in-place: ${editing.join(", ")}`),
      fix: "If a task only needs to read, take the flag away:",
      command: subject.command(`edit ${editing[0]} --clear in-place`),
    });
  if (reading.length > 0)
    diagnoses.push(
      warning(
        "upgrade",
        `These tasks cannot edit their checkout, because a gate or --then runs there outside the sandbox: ${reading.join(", ")}`,
        "Give each --worktree, --read-only or --in-place:",
        subject.command(`edit ${reading[0]} --worktree`),
      ),
    );
  return diagnoses;
}
