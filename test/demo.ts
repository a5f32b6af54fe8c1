// `npm run demo`: a night's work through the real Codex binary, in a scratch folder that is removed afterwards.
// With `-- --svg` it also draws references/night.svg.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { NIGHT_PASSES, pictureOf, promptLine } from "./inbox/night-picture.ts";
import { RealNight } from "./inbox/real-night.ts";
import { PROJECT } from "./support/scratch.ts";
import { NEEDS_TERMINAL, withoutColour } from "./support/terminal.ts";

const PICTURE = "references/night.svg";

const { svg } = parseArgs({ options: { svg: { type: "boolean" } } }).values;
if (svg && NEEDS_TERMINAL.skip) throw new Error("--svg needs util-linux's script, to record a terminal's output.");

const show = (text: string) => console.log(process.stdout.isTTY && !process.env.NO_COLOR ? text : withoutColour(text));

let cleanUp: () => unknown = () => {};
// The night's daemon is detached, so Ctrl-C does not reach it.
process.once("SIGINT", () => void Promise.resolve(cleanUp()).finally(() => process.exit(130)));
try {
  show("This is the real Codex binary, with its sandbox on, and real Git.");
  show("The model and gh are scripted stand-ins, so it needs no account and no network.");
  const night = await RealNight.begin({ after: (given) => (cleanUp = given) }, (exchange) =>
    show(`\n${promptLine(exchange)}\n${exchange.output}`),
  );
  const evening = await night.evening();
  show(`\n${NIGHT_PASSES}`);
  await night.pass();
  const morning = await night.morning();
  if (svg) {
    writeFileSync(join(PROJECT, PICTURE), pictureOf(evening, morning));
    show(`\nwrote ${PICTURE}`);
  }
} finally {
  await cleanUp();
}
