// A check that an earlier run has made to pass on anything cannot judge later runs, so the base's check judges them.
import { kindOfCheckFile } from "../../task/test-edits.ts";
import { differences } from "./differences.ts";
import { needingFilters } from "./left-out.ts";
import { withOtherFiles } from "./other-files.ts";
import { pathsIn, readable } from "./tree-files.ts";
import { withEntries } from "./trees.ts";
import { earlierFlag, passesAsInBase, type Recheck, withoutFlaggedRuns } from "./unearned.ts";
import { enter } from "./worktree.ts";

/** No compiler, interpreter or linter accepts this. */
const NONSENSE = ")(\n";
const DOT_FILE = /(^|\/)\./;

/**
 * Whether the run's own work, which is `tree`, turns the base's check red behind a gutted one. `edited` are the check's
 * files that the change edits. If so, the last command that was run is the one that shows it.
 *
 * Tests that were changed for good reason still read the code, and the base's tests may then be out of date. So the
 * edited check must first be seen to pass on nonsense.
 */
export async function breaksGuttedCheck(recheck: Recheck, tree: string, edited: readonly string[]): Promise<boolean> {
  const { branch } = recheck;
  const start = branch.record!.startTree!;
  // A run that edits the check itself is flagged for a person to judge.
  if ((await differences(branch.git, start, tree)).some(({ path }) => edited.includes(path))) return false;

  const flag = await earlierFlag(branch);
  const withoutFlagged = (files: string) => (flag ? withoutFlaggedRuns(branch, flag, files, edited) : files);
  const [before, after] = [await withoutFlagged(start), await withoutFlagged(tree)];
  if (!before || !after || !(await passesOnNonsense(recheck, tree, edited))) return false;
  return (await passesAsInBase(recheck, before)) && !(await passesAsInBase(recheck, after));
}

async function passesOnNonsense({ branch, commands, passes }: Recheck, tree: string, edited: readonly string[]) {
  const { git } = branch;
  const entries = pathsIn((await git.onFiles(["ls-tree", "-r", "-z", tree])).output);
  const isCode = (path: string) => !kindOfCheckFile(path) && !DOT_FILE.test(path) && !edited.includes(readable(path));
  const code = entries.flatMap((entry) => /^100\d+ [^\t]*\t(.*)/s.exec(entry)?.[1] ?? []).filter(isCode);
  // What set-up has filled in, as from Git LFS, could not be put back.
  const filtered = await needingFilters(enter(branch), code);
  const blob = await git.text(["hash-object", "-w", "--stdin"], { input: NONSENSE });
  const replaced = code.flatMap((path) => (Object.hasOwn(filtered, path) ? [] : `100755 ${blob}\t${path}`));
  return withOtherFiles(branch, await withEntries(git, tree, replaced), async () => {
    for (const command of commands) if (!(await passes(command))) return false;
    return true;
  });
}
