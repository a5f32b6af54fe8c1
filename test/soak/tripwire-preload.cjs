// Loaded ahead of the unchanged bundle; see tripwire.ts. A step is a call that changes a file or signals a process.
const fs = require("node:fs");

const { root, trips, outward } = JSON.parse(process.env.TRIPWIRE);
delete process.env.TRIPWIRE;
const kill = process.kill.bind(process);
let passed = 0;

function holdsStateLock() {
  try {
    return fs.readdirSync(`${root}/state.lock`).some((entry) => entry.startsWith(`${process.pid}.`));
  } catch {
    return false;
  }
}

function beforeStep(name, [first, second]) {
  // The command is over once the entry script turns to its compile cache.
  if (name === "mkdirSync" && String(first).endsWith("/scripts/.cache")) trips.length = 0;
  const [trip] = trips;
  if (!trip || (name === "openSync" && (second === "r" || typeof second !== "string"))) return;
  if (trip.only && !new RegExp(trip.only).test(`${name} ${first} ${second}`)) return;
  if (passed++ < (trip.skip ?? 0)) return;
  passed = 0;
  trips.shift();
  fs.writeSync(2, `tripwire: ${trip.signal} ${holdsStateLock() ? "in" : "outside"} a transaction\n`);
  kill(process.pid, trip.signal);
}

function wire(owner, name, step = name) {
  const original = owner[name];
  owner[name] = function (...args) {
    beforeStep(step, args);
    return original.apply(this, args);
  };
}

const STEPS = "mkdir open writeFile appendFile fdatasync fsync rename unlink rmdir rm".split(" ");
for (const step of STEPS) wire(fs, `${step}Sync`);
wire(process, "kill");

if (outward) {
  const { ChildProcess } = require("node:child_process");
  const { spawn } = ChildProcess.prototype;
  ChildProcess.prototype.spawn = function (options) {
    beforeStep("spawn", [options.args.join(" ")]);
    // By then the child has its input, and is at work.
    process.nextTick(beforeStep, "spawned", [options.args.join(" ")]);
    return spawn.call(this, options);
  };
  wire(require("node:net").Socket.prototype, "end", "input");
  wire(globalThis, "fetch");
}
