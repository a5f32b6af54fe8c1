// The steps of `--lower` and `--higher`: how the number stands before Codex, and whether the run has improved it.
import { holdsPackages } from "../changes/git/caches.ts";
import { prepareForCheck } from "../changes/git/check-files.ts";
import { withMarkers } from "../changes/git/commits.ts";
import { bringBack } from "../changes/git/kept.ts";
import { isMovable } from "../changes/git/why-left-out.ts";
import type { Branch } from "../changes/git/branch.ts";
import { someOf } from "../task/change.ts";
import { compare, findStanding, varies } from "../task/metric/compare.ts";
import { metricOf, type TreeStanding } from "../task/metric/metric.ts";
import { describeMove, formatNumber } from "../task/metric/wording.ts";
import { continuesThread } from "../task/prompt.ts";
import { describeReason, type Reason } from "../task/reasons/reason.ts";
import { didItsPart } from "../task/streak.ts";
import { requireOwnSettings } from "./copy-settings.ts";
import { addNotes, type Refused, recordFacts } from "./facts.ts";
import { Gauge, MeasurementFailed } from "./gauge.ts";
import { addToPrompt } from "./run-plan.ts";
import { hasCodexRun, type StepContext, type StepKind } from "./step.ts";
import { branchIn } from "./worktree-steps.ts";

const ONLY_RESOLVE = "In this run, only resolve the conflicts. It is kept without a gain, so try for none.";

/** Measures the kept files, unless that has been done. Nothing is asked of the model that could not be judged. */
export const BASELINE = metricStep("refusedStart", findBaseline);

/** Follows the checks. A run that it refuses is dropped, and gets no other try. */
export const METRIC: StepKind = {
  ...metricStep("refusedWork", judgeWork),
  runsIf: (soFar) => hasCodexRun(soFar) && didItsPart(soFar.result.cause),
};

function metricStep(
  fact: "refusedStart" | "refusedWork",
  decide: (context: StepContext, branch: Branch) => Promise<Refused | undefined>,
): StepKind {
  return {
    wanted: ({ task }) => metricOf(task.spec)?.command,
    async perform(context) {
      const branch = branchIn(context);
      const refused = await decide(context, branch);
      addNotes(context.plan.stem, branch.notes);
      if (!refused) return;
      context.say(describeReason(refused.reason));
      recordFacts(context.plan.stem, { [fact]: refused });
    },
    judge: (_, { result, logs }) => ({ ...result, ...logs.facts[fact] }),
  };
}

async function findBaseline(context: StepContext, branch: Branch): Promise<Refused | undefined> {
  const { plan, task, logs } = context;
  const tell = (section: string) => task.spec.bare || continuesThread(task) || addToPrompt(plan, section);
  if (hasConflicts(branch)) return void tell(ONLY_RESOLVE);
  const { guardBefore } = logs.facts;
  if (guardBefore) return { cause: "cannot-run", reason: { code: "metric-unguarded", exitCode: guardBefore } };
  const { first, standing: earlier } = task.status.progress?.metric ?? {};
  try {
    const standing =
      earlier && earlier.tree === branch.record!.startTree ? earlier : await measureAnew(context, branch);
    recordFacts(plan.stem, { measured: { standing } });
    tell(describeNumber(standing, first));
    return undefined;
  } catch (error) {
    if (!(error instanceof MeasurementFailed)) throw error;
    return { cause: "cannot-run", reason: { code: "metric-unmeasurable", ...error.failure } };
  } finally {
    bringBack(branch);
  }
}

/** Files with conflict markers cannot be measured, so the run that resolves them has nothing to be compared with. */
function hasConflicts({ record }: Branch): boolean {
  return Boolean(record?.conflicts?.length);
}

async function measureAnew(context: StepContext, branch: Branch): Promise<TreeStanding> {
  await requireOwnSettings(context);
  const earlier = context.task.status.progress?.metric?.standing;
  const prepared = await prepareForCheck(branch);
  const gauge = new Gauge(context, branch, prepared, earlier);
  const standing = await context.quiet.alone(() => findStanding(() => gauge.here("kept"), earlier));
  return { ...standing, tree: prepared.tree, unit: gauge.unit };
}

function describeNumber(standing: TreeStanding, first = standing.value): string {
  const inUnit = (value: number) => formatNumber(value, 6) + (standing.unit ? ` ${standing.unit}` : "");
  const start = first === standing.value ? "" : ` It began at ${inUnit(first)}.`;
  const noise = varies(standing) ? " It varies, so only a gain that stands out from the noise counts." : "";
  return `The number now stands at ${inUnit(standing.value)}.${start}${noise}`;
}

async function judgeWork(context: StepContext, branch: Branch): Promise<Refused | undefined> {
  const { plan, task, logs, quiet, say } = context;
  await requireOwnSettings(context);
  const prepared = await prepareForCheck(branch);
  if (prepared.tree === branch.record!.startTree && !hasConflicts(branch)) return undefined;
  const obstacle = whyNotMeasured(context, branch);
  if (obstacle) return { cause: "no-gain", reason: obstacle };
  try {
    if (hasConflicts(branch)) {
      // Markers that stayed on the branch would excuse every later run from a gain.
      const unresolved = await withMarkers(branch.git, prepared.tree, branch.record!.conflicts);
      if (unresolved.length > 0)
        return { cause: "failed", reason: { code: "conflict-markers", files: someOf(unresolved) } };
      recordFacts(plan.stem, { measured: { standing: await measureAnew(context, branch) } });
      return undefined;
    }
    const { standing } = logs.facts.measured!;
    const gauge = new Gauge(context, branch, prepared, standing);
    const measure = () => compare(metricOf(task.spec)!.direction, standing, (side) => gauge.of(side));
    // What does not vary is not disturbed by other work.
    const comparison = await (varies(standing) ? quiet.alone(measure) : measure());
    recordFacts(plan.stem, { measured: { standing, comparison: { ...comparison, tree: prepared.tree } } });
    const { isGain, before, after, samples } = comparison;
    if (!isGain) return { cause: "no-gain", reason: { code: "no-gain", before, after, samples } };
    say(`a gain: ${describeMove(before, after)}`);
    return undefined;
  } catch (error) {
    if (!(error instanceof MeasurementFailed)) throw error;
    const isOnKeptFiles = error.side === "kept" && !hasConflicts(branch);
    return { cause: "failed", reason: { code: "metric-failed", ...error.failure, isOnKeptFiles } };
  }
}

/** Whatever the number were, it would not be one that the commit has earned. */
function whyNotMeasured({ logs }: StepContext, { record, place }: Branch): Reason | undefined {
  if (logs.steps.get("verify")?.exitCode) return { code: "gain-unchecked" };
  if (logs.facts.unearned) return { code: "green-unearned", files: someOf(logs.facts.unearned.paths) };
  const packages = Object.entries(record?.leftOut ?? {}).flatMap(([path, why]) =>
    !isMovable(why) && holdsPackages({ cwd: place.path }, path) ? path : [],
  );
  return packages.length > 0 ? { code: "gain-in-packages", files: someOf(packages) } : undefined;
}
