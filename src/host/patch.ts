import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readEdge } from "../system/files.ts";
import type { Task } from "../task/task.ts";
import { Git } from "./git.ts";

const PLAIN = ["--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--src-prefix=a/", "--dst-prefix=b/"];

/** The start of a task's unreviewed change, as a patch. */
export async function readPatch(
  { spec, status }: Task,
  limitBytes: number,
): Promise<{ patch: string; isCut: boolean }> {
  const directory = mkdtempSync(join(tmpdir(), "codex-loop-"));
  const path = join(directory, "patch");
  try {
    const git = new Git(spec.cwd, process.env, new AbortController().signal);
    const range = `${spec.base ?? "HEAD"}...${status.pending?.commit}`;
    await git.query(
      "-c",
      "core.quotePath=false",
      "diff",
      ...PLAIN,
      `--output=${path}`,
      "--end-of-options",
      range,
      "--",
    );
    return { patch: readEdge(path, "start", limitBytes), isCut: statSync(path).size > limitBytes };
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}
