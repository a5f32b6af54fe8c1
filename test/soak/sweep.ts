// The crash sweep: `run-due` is killed before one file operation after another, each time in a new copy of one root.
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { newestRuns } from "../../src/store/history.ts";
import { type Owner, Scratch } from "../support/scratch.ts";
import { startWired } from "./tripwire.ts";

const ONE_TRUE_RECORD = { stderr: "", starts: 1, exitCodes: [7], runCount: 1, prompts: 1 };

export interface SweepOptions {
  /** Limits the sweep to the operations that match, as in `Trip`. */
  only?: string;
  entry?: string;
  stop: AbortSignal;
}

export async function sweepCrashes(owner: Owner, { only, entry, stop }: SweepOptions) {
  const template = new Scratch(owner);
  template.entry = entry ?? template.entry;
  await template.addDue("due", "!exit 7");
  const problems: string[] = [];
  let skip = 0;
  for (; !stop.aborted; skip++) {
    const scratch = new Scratch(owner);
    scratch.entry = template.entry;
    cpSync(template.root, scratch.root, { recursive: true });
    const { signal } = await startWired(scratch, ["run-due"], [{ signal: "SIGKILL", skip, only }], { entry }).done;
    if (signal === null) break;
    const { stderr } = await scratch.run("run-due");
    const state = scratch.store.read();
    const found = {
      stderr,
      starts: scratch.calls().length,
      exitCodes: newestRuns(scratch.root, state, 10).map((run) => run.exitCode),
      runCount: state.tasks[0]!.status.totals?.runs,
      prompts: readdirSync(join(scratch.root, "runs/due")).filter((name) => name.endsWith(".prompt")).length,
    };
    if (!isDeepStrictEqual(found, ONE_TRUE_RECORD))
      problems.push(`wrong record: a crash before operation ${skip + 1} left ${JSON.stringify(found)}`);
  }
  return { problems, counts: { crashes: skip } };
}
