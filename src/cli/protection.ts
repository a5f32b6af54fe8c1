// What `do` says of the paths that a task protects.
import { differences } from "../changes/git/differences.ts";
import { findRepository, Git } from "../changes/git/git.ts";
import { pathspecsOf, protectedScripts } from "../changes/git/protected.ts";
import { protectedGlobs, protectsMetric } from "../task/protect.ts";
import type { Spec } from "../task/task.ts";

export async function describeProtection(spec: Spec, env: NodeJS.ProcessEnv) {
  const globs = protectedGlobs(spec);
  const warnings: string[] = [];
  if (globs.length === 0 && !protectsMetric(spec)) return { names: [], warnings };
  const { top, subdirectory } = await findRepository(new Git(spec.cwd, env));
  const git = new Git(top, env);
  const base = await git.findCommit(spec.base ?? "HEAD");
  if (base === undefined) return { names: globs, warnings };
  const emptyTree = await git.text(["hash-object", "-t", "tree", "--stdin"]);
  for (const glob of globs)
    if ((await differences(git, emptyTree, base, pathspecsOf(glob, subdirectory))).length === 0)
      warnings.push(`--protect ${glob} matches no committed file, so it only stops Codex from adding such files.`);
  return { names: [...new Set([...globs, ...(await protectedScripts(git, base, subdirectory, spec))])], warnings };
}
