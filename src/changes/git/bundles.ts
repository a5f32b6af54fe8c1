// A change's commits as Git bundles in the state root, from which a fresh clone gets them.
// Bundling reads each object anew, so a long change is bundled whole only now and then, and a second bundle holds the rest.
import { existsSync, rmSync } from "node:fs";
import type { Span } from "./commits.ts";
import type { Git } from "./git.ts";

export const BUNDLE_SUFFIXES = ["bundle", "later.bundle"];
const MOST_LATER_COMMITS = 20;

/** The commit with which the whole bundle ends, and how many commits have followed it. */
export interface Bundled {
  tip: string;
  later: number;
}

/** The result is undefined when the whole change is to be bundled again. */
export function withOneMore(bundled: Bundled | undefined): Bundled | undefined {
  return bundled && bundled.later < MOST_LATER_COMMITS ? { ...bundled, later: bundled.later + 1 } : undefined;
}

/** Bundles `ref`, which is at the span's tip: what has followed `bundled`, or else all of it. */
export async function writeBundle(
  git: Git,
  stem: string,
  ref: string,
  span: Span,
  bundled?: Bundled,
): Promise<Bundled> {
  const [whole = "", later = ""] = BUNDLE_SUFFIXES.map((suffix) => `${stem}.${suffix}`);
  const create = (path: string, ...known: string[]) => {
    rmSync(`${path}.lock`, { force: true });
    // A shallow clone may have the branch without the commit at which the whole bundle ends.
    return git.text([
      "bundle",
      "create",
      "--quiet",
      path,
      "--ignore-missing",
      ref,
      ...known.map((commit) => `^${commit}`),
    ]);
  };
  if (bundled && existsSync(whole)) {
    await create(later, span.base, bundled.tip);
    return bundled;
  }
  await create(whole, span.base);
  rmSync(later, { force: true });
  return { tip: span.tip, later: 0 };
}

/** Says whether the repository now has the commit `tip`. */
export async function unbundle(git: Git, stem: string, tip: string): Promise<boolean> {
  for (const suffix of BUNDLE_SUFFIXES) {
    if (!(await git.succeeds(["bundle", "unbundle", `${stem}.${suffix}`]))) return false;
    if (await git.findCommit(tip)) return true;
  }
  return false;
}
