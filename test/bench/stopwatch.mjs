// Times whole processes, in turns, and prints each one's median in milliseconds.
// It is a small process of its own because forking from a large one adds a cost that would flatter every ratio.
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, rmSync } from "node:fs";

const WARM_UPS = 2;
const { commands, rounds } = JSON.parse(readFileSync(0, "utf8"));
const samples = commands.map(() => []);

for (let round = -WARM_UPS; round < rounds; round++) {
  for (const [index, { args, restore }] of commands.entries()) {
    if (restore?.whole) rmSync(restore.to, { recursive: true, force: true });
    if (restore) cpSync(restore.from, restore.to, { recursive: true, preserveTimestamps: true });
    // Or the timed command would pay for writing out the copy.
    if (restore) spawnSync("sync", ["-f", restore.to]);
    // For a command that uses up what it names.
    const words = args.map((word) => word.replace("{round}", round + WARM_UPS));
    const start = performance.now();
    const { status, stderr } = spawnSync(process.execPath, words, { stdio: ["ignore", "ignore", "pipe"] });
    if (round >= 0) samples[index].push(performance.now() - start);
    if (status !== 0) throw new Error(`${args.join(" ")} exited with ${status}: ${stderr.toString()}`);
  }
}
console.log(JSON.stringify(samples.map((times) => times.sort((first, second) => first - second)[times.length >> 1])));
