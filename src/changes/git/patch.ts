import { Refusal } from "../../base/errors.ts";
import { lastLine } from "../../base/text.ts";
import { MINUTE } from "../../schedule/duration.ts";
import { runOnHost } from "../../system/host-command.ts";
import type { Git } from "./git.ts";

/** The patch has one form whatever the user's Git config says, and no program that the tree names makes it. */
const PLAIN_DIFF = [
  "-c core.quotePath=false diff --no-ext-diff --no-textconv --no-color --no-relative -M",
  "--submodule=short --ignore-submodules=none --src-prefix=a/ --dst-prefix=b/ --end-of-options",
].flatMap((words) => words.split(" "));

/** The patch between two commits or trees. Git is stopped at `limitBytes`, and the patch then ends with a whole line. */
export async function readPatch(
  git: Git,
  range: readonly [from: string, to: string],
  limitBytes: number,
): Promise<{ patch: string; isCut: boolean }> {
  const chunks: Buffer[] = [];
  const enough = new AbortController();
  let size = 0;
  const { exitCode, problem, stderr } = await runOnHost({
    ...git.command([...PLAIN_DIFF, ...range, "--"]),
    timeoutMs: 10 * MINUTE,
    signal: enough.signal,
    onOutput(chunk) {
      if (size <= limitBytes) chunks.push(chunk);
      if ((size += chunk.length) > limitBytes) enough.abort();
    },
  });
  const isCut = size > limitBytes;
  if (exitCode !== 0 && !isCut) throw new Refusal(`git ${problem ?? `diff failed: ${lastLine(stderr)}`}`);
  const text = Buffer.concat(chunks).toString("utf8", 0, limitBytes);
  return { patch: text.slice(0, Math.max(0, text.lastIndexOf("\n"))), isCut };
}
