// What `do` settles before it adds a task: where Codex works, and with which set-up and check.
import { join, relative } from "node:path";
import { counted, oneLine } from "../base/text.ts";
import { readPlanFile } from "../host/plan-file.ts";
import { findProject, mayRunSetup } from "../project/project.ts";
import { describeExposure } from "../sandbox/briefing.ts";
import { hostEnvironmentOf } from "../sandbox/environment.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import { absolutePath, isInRepository, realDirectory } from "../system/paths.ts";
import { applySpec } from "../task/apply-spec.ts";
import { isNone } from "../task/auto.ts";
import { metricOf } from "../task/metric/metric.ts";
import { defaultRunLimit, missesAllowed } from "../task/repeat.ts";
import type { Spec, Task } from "../task/task.ts";
import { hasWorktree, workspaceOf } from "../task/workspace.ts";
import { requireSandbox } from "./ask-codex.ts";
import { setupWithheld } from "./flags/auto.ts";
import type { GivenFlags } from "./flags/task.ts";
import { describeProtection } from "./protection.ts";
import type { Session } from "./session.ts";
import { missingFromWorktree, missingHostPrograms } from "./task-facts.ts";
import { withShortPaths } from "./views/text-layout.ts";

export interface HandOver {
  spec: Spec;
  sandbox: Sandbox | undefined;
  /** As in "on a copy of main". */
  place: string;
  /** As in "Set-up: npm ci. Check: npm test." */
  commands: string;
  warnings: string[];
}

/** Adds the project's own commands where `flags` names none, and refuses a task that could not do its work. */
export async function prepareHandOver(
  session: Session,
  given: Spec,
  flags: GivenFlags,
  now: number,
): Promise<HandOver> {
  const asTask = (spec: Spec): Task => applySpec(undefined, { id: "do", spec }, now);
  const { writes } = workspaceOf({ spec: given });
  const project =
    writes && isInRepository(given.cwd)
      ? await findProject({
          root: session.store.root,
          cwd: given.cwd,
          // Consent to edit the checkout covers the directory in which it was given, and none above it.
          isExact: flags.cwd !== undefined || given.inPlace === true,
          needsCopy: hasWorktree({ spec: given }),
          base: given.base,
          env: hostEnvironmentOf(asTask(given), session),
        })
      : undefined;
  const isMoved = project !== undefined && project.directory !== realDirectory(given.cwd);
  const checked: Spec = {
    ...given,
    ...(isMoved && movedTo(project.directory, given)),
    ...(flags.verify === undefined &&
      project?.verify &&
      project.verify !== given.until && { verify: project.verify, isProjectCheck: true }),
  };
  const sandbox = await requireSandbox(session, asTask(checked));
  const setup = flags.setup === undefined && hasWorktree({ spec: given }) ? project?.setup : undefined;
  const isWithheld = setup !== undefined && !mayRunSetup(project!, setup, sandbox);
  const spec: Spec = { ...checked, ...(setup && !isWithheld && { setup, isProjectSetup: true }) };
  const protection = await describeProtection(spec, hostEnvironmentOf(asTask(spec), session));
  const list = typeof flags.each === "string" ? absolutePath(flags.each) : undefined;
  const where = isMoved ? `, in ${withShortPaths(spec.cwd)}` : "";
  return {
    spec,
    sandbox,
    place: hasWorktree({ spec })
      ? `on a copy of ${project?.base ?? spec.base ?? "your branch"}${where}`
      : writes
        ? "in your checkout"
        : "without writing anything",
    commands: describeCommands(spec, writes && flags.verify === undefined, protection.names),
    warnings: [
      ...(isWithheld ? [setupWithheld(setup)] : []),
      ...(sandbox ? describeExposure(asTask(spec), sandbox) : []),
      ...(sandbox && hasWorktree({ spec }) ? await missingFromWorktree(spec, sandbox.codex.env, list) : []),
      ...missingHostPrograms(asTask(spec)),
      ...protection.warnings,
    ].map((sentence) => sentence.replace(/^But /, "")),
  };
}

/** The task moves up to its project's top, so its globs are rewritten to name the same files from there. */
function movedTo(directory: string, { cwd, protect }: Spec): Partial<Spec> {
  const typedIn = relative(directory, realDirectory(cwd));
  return { cwd: directory, protect: protect?.map((glob) => (isNone(glob) ? glob : join(typedIn, glob))) };
}

function describeCommands(spec: Spec, wasSought: boolean, protectedNames: readonly string[]): string {
  const { setup, verify, until, plan } = spec;
  const sentence = (label: string, command: string) => `${label}: ${oneLine(command, 120).replace(/[^.]$/, "$&.")}`;
  const none =
    wasSought && until === undefined && "No check was found: name one with --verify, or have init remember one.";
  const openItems = plan && readPlanFile(plan).filter(({ isOpen }) => isOpen).length;
  const metric = metricOf(spec);
  const limit = defaultRunLimit(spec);
  const sentences = [
    openItems && sentence("Plan", counted(openItems, "open item")),
    setup && sentence("Set-up", setup),
    verify ? sentence("Check", verify) : none,
    until && sentence("Until", until),
    metric && sentence(metric.direction === "lower" ? "Lower" : "Higher", metric.command),
    protectedNames.length > 0 && sentence("Protected", protectedNames.join(", ")),
    limit && `At most ${limit} runs${metric ? `, or ${missesAllowed(spec)} in a row with no gain` : ""}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
