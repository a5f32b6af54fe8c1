// The paths that a task protects.
import { metricOf } from "../../task/metric/metric.ts";
import { protectedGlobs, protectsMetric } from "../../task/protect.ts";
import type { Spec } from "../../task/task.ts";
import type { Git } from "./git.ts";
import { scriptsIn } from "./scripts.ts";

/** The scripts of the task's metric in `tree`, unless `--protect none` frees them. `folder` is the task's own. */
export async function protectedScripts(git: Git, tree: string, folder: string, spec: Spec): Promise<string[]> {
  return protectsMetric(spec) ? scriptsIn(git, tree, folder, metricOf(spec)!.command) : [];
}

export async function protectedPathspecs(git: Git, tree: string, folder: string, spec: Spec): Promise<string[]> {
  const scripts = await protectedScripts(git, tree, folder, spec);
  return [
    ...protectedGlobs(spec).flatMap((glob) => pathspecsOf(glob, folder)),
    ...scripts.map((path) => `:(top,literal)${path}`),
  ];
}

/** Git's plain form lets `*.snap` match at any depth, and its glob form lets `**` stand for no folder at all. */
export function pathspecsOf(glob: string, folder: string): string[] {
  const pattern = folder.replace(/[*?[\\]/g, "\\$&") + glob;
  return [`:(top)${pattern}`, `:(top,glob)${pattern}`];
}
