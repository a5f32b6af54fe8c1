// Runs one command line after another from a release's bundle, so that a test does not pay for a start of Node each time.
import childProcess from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { compileProgram } from "./warm-bundle.mjs";

const [entry, standInForNode = process.execPath] = process.argv.slice(2);
const load = compileProgram(entry);
const { spawn } = childProcess;
const { writeSync } = fs;
let call;

process.execPath = standInForNode;
process.setMaxListeners(0);
// Only processes are killed here, and what they wrote survives that without a flush.
fs.fsyncSync = fs.fdatasyncSync = () => {};
fs.writeSync = (descriptor, bytes, ...rest) => {
  if (descriptor !== 1 && descriptor !== 2) return writeSync(descriptor, bytes, ...rest);
  call[descriptor === 1 ? "stdout" : "stderr"] += bytes.toString();
  return bytes.length;
};
childProcess.spawn = (program, args, options) => {
  if (call.diesAtChild === call.children++) process.kill(process.pid, "SIGKILL");
  if (options?.stdio !== "inherit") return spawn(program, args, options);
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (call[name] += text));
  call.printing = Promise.allSettled([call.printing, once(child, "close")]);
  return child;
};

process.on("message", async ({ argv, cwd, env, diesAtChild }) => {
  call = { stdout: "", stderr: "", children: 0, printing: Promise.resolve(), diesAtChild };
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) if (env[name] === undefined) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (process.env[name] !== value) process.env[name] = value;
  const code = await load().main(argv);
  await call.printing;
  for (const event of process.eventNames()) if (String(event).startsWith("SIG")) process.removeAllListeners(event);
  // A command counts on its exit to end the timers and children that it has left. Those that it has closed take a turn to go.
  await sleep(2);
  const isSpent = process.getActiveResourcesInfo().some((kind) => kind === "Timeout" || kind === "ProcessWrap");
  process.send({ code, stdout: call.stdout, stderr: call.stderr, isSpent });
});
