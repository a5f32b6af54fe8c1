// The tasks from before `--in-place`, which an upgrade had to put on one side of it or the other.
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
      fix: "For one that only needs to read:",
      command: subject.command(`edit ${editing[0]} --clear in-place`),
    });
  if (reading.length > 0)
    diagnoses.push(
      warning(
        "upgrade",
        `These tasks cannot edit their checkout, because a command on the host shares it: ${reading.join(", ")}`,
        "Give each --worktree, --read-only or --in-place:",
        subject.command(`edit ${reading[0]} --worktree`),
      ),
    );
  return diagnoses;
}
