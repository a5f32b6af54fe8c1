// What only the machine and the other tasks can say about a spec. Each part is loaded only for a task that needs it.
import { UsageError } from "../../base/errors.ts";
import { someOf } from "../../task/change.ts";
import { hostCommandsOf, isEnded, isItem, type Spec, type Task, workspaceOf } from "../../task/task.ts";
import { Session } from "../session.ts";
import { warn } from "../terminal.ts";

/** `earlier` is the spec that it replaces. */
export async function checkSpec({ store }: Session, spec: Spec, earlier?: Spec): Promise<void> {
  const thread = spec.to ?? spec.reportTo;
  const isNewThread = (["to", "reportTo", "endpoint"] as const).some((name) => spec[name] !== earlier?.[name]);
  if (thread !== undefined && isNewThread)
    await (await import("../../runner/wake/threads.ts")).checkTarget(spec.endpoint!, thread, warn);
  if (spec.dotenv !== undefined) (await import("../../sandbox/dotenv.ts")).readDotenv({ spec }, store);
  const hasAny = (other: Spec) => hostCommandsOf(other).length > 0;
  const isInPlaceAnew = spec.inPlace && !spec.file && (!earlier?.inPlace || hasAny(earlier));
  if (isInPlaceAnew && !hasAny(spec) && !store.read().tasks.some((task) => task.spec !== earlier && hasAny(task.spec)))
    throw new UsageError(
      "--in-place applies only where a task has --if, --on-change or --then. Leave it out, or use --clear in-place.",
    );
}

/** A new host command or `--dotenv` file can take the edits away from jobs that had them. */
export async function warnOfJobsMadeReadOnly(session: Session, task: Task): Promise<void> {
  const { store } = session;
  if (hostCommandsOf(task.spec).length === 0 && (task.spec.dotenv ?? task.spec.setup) === undefined) return;
  const writers = store.read().tasks.filter((other) => {
    const { place, writes } = workspaceOf(other);
    return place === "checkout" && writes && !isEnded(other) && !isItem(other) && other.id !== task.id;
  });
  if (writers.length === 0) return;
  const { whyOthersForbidEdits } = await import("../../sandbox/exposure.ts");
  const kindOfWriter = ({ spec }: Task) => `${spec.inPlace} ${spec.cwd}`;
  for (const [kind, writer] of new Map(writers.map((other) => [kindOfWriter(other), other]))) {
    const why = whyOthersForbidEdits(writer, [task], session);
    if (why) warn(`${someOf(writers.flatMap((other) => (kindOfWriter(other) === kind ? other.id : [])))}: ${why}`);
  }
}
