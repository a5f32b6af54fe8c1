// Writes to the file that PASSES names an "i" for each callback that runs at once, and a "t" for each that waited.
const { appendFileSync } = require("node:fs");

for (const [name, letter] of [
  ["setImmediate", "i"],
  ["setTimeout", "t"],
]) {
  const schedule = globalThis[name];
  globalThis[name] = (callback, ...rest) => {
    const noted = (...args) => (appendFileSync(process.env.PASSES, rest[0] < 2 ? "i" : letter), callback(...args));
    return schedule(noted, ...rest);
  };
}
