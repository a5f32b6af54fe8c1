// `npm run demo`: a night's work through the real Codex binary, in a scratch folder that is removed afterwards.
import { MORNING, RealNight } from "./inbox/real-night.ts";

let cleanUp: () => unknown = () => {};
try {
  console.log("This is the real Codex binary and real Git. The model is a scripted stand-in: no account, no tokens.");
  const night = await RealNight.begin({ after: (given) => (cleanUp = given) }, (text) => process.stdout.write(text));
  await night.evening();
  console.log("\n… the night passes …");
  await night.pass();
  for (const line of MORNING) await night.type(line);
} finally {
  await cleanUp();
}
