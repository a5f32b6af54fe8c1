#!/usr/bin/env node
// Runs the parts of the bundle that a command needs. Compiling them takes longer than most commands do, so V8's compiled
// form is kept in scripts/.cache/, where only someone who could change the program itself can change it. Without that
// folder it only starts slower. CODEX_LOOP_COMPILE_CACHE=0 turns the cache off.

// This file must stay in syntax that an old Node can read, or it would never get as far as this check.
const [major, minor] = process.versions.node.split(".").map(Number);
if (process.platform === "win32") {
  console.error("error: codex-loop needs Linux or macOS. On Windows, install and run it inside WSL 2.");
  process.exit(1);
}
if (!process.getBuiltinModule || (major === 20 && minor < 19)) {
  console.error(`error: This is Node ${process.versions.node}, and codex-loop needs Node 20.19+ or 22.3+.`);
  process.exit(1);
}

const fs = process.getBuiltinModule("node:fs");
const { Script } = process.getBuiltinModule("node:vm");

const PART_HEADING = "\n// part: ";
/**
 * V8 compiles a function when it is first called, so the first few calls of a slow command each add to its cache. A
 * command that can be quick, as `run-due` with nothing due, would pay for all that each time. Only its quick calls count.
 */
const SLOW_SECONDS = 0.2;
const MOST_ADDITIONS = 8;

const quietly = (action) => {
  try {
    return action();
  } catch {}
};

// The bundle is read whole, so that an upgrade cannot mix two releases in one process.
const bundlePath = `${import.meta.dirname}/dist/codex-loop.js`;
const descriptor = fs.openSync(bundlePath, "r");
const { ino, ctimeMs } = fs.fstatSync(descriptor);
const bundle = fs.readFileSync(descriptor);
fs.closeSync(descriptor);
// V8 checks only the source's length. No copied or edited file keeps its inode and change time.
const stamp = `${ino} ${ctimeMs} ${process.version}\n`;

const argv = process.argv.slice(2);
const verb = argv.find(
  (word, index) => /^[a-z][a-z-]*$/i.test(word) && !/^--(config|state)[^=]*$/.test(argv[index - 1]),
);
const cacheFolder = `${import.meta.dirname}/.cache`;
const cachePath = `${cacheFolder}/${verb?.toLowerCase() ?? "other"}`;
const usesCache = !/^\s*(0|off|false|no)\s*$/i.test(process.env.CODEX_LOOP_COMPILE_CACHE ?? "");

/** Gives each part's first byte and the byte after its last, by its name. */
function findParts() {
  const ranges = {};
  for (let heading = bundle.indexOf(PART_HEADING); heading >= 0;) {
    const start = bundle.indexOf("\n", heading + 1) + 1;
    const name = bundle.toString("latin1", heading + PART_HEADING.length, start).trim();
    heading = bundle.indexOf(PART_HEADING, start);
    ranges[name] = [start, heading >= 0 ? heading : bundle.length];
  }
  return ranges;
}

/**
 * The file has the stamp, a line of JSON with the ranges, and the compiled parts. V8 dies on damaged bytes, so the file
 * holds all that twice, which is far quicker to compare than a checksum's library is to load.
 */
function readCache() {
  const file = fs.readFileSync(cachePath);
  const copy = file.subarray(file.length >> 1);
  if (!copy.equals(file.subarray(0, file.length >> 1)) || copy.toString("latin1", 0, stamp.length) !== stamp) return;
  const end = copy.indexOf("\n", stamp.length) + 1;
  return { ...JSON.parse(copy.toString("latin1", stamp.length, end)), bytes: copy.subarray(end) };
}

const cache = (usesCache && quietly(readCache)) || { sources: findParts(), compiled: {}, additions: 0 };
const cachedDataOf = (name) => cache.compiled[name] && cache.bytes.subarray(...cache.compiled[name]);
const parts = new Map();

function loadPart(name) {
  if (!parts.has(name)) {
    // The bundle is ASCII.
    const source = bundle.toString("latin1", ...cache.sources[name]);
    const script = new Script(source, { filename: `${bundlePath}#${name}`, cachedData: cachedDataOf(name) });
    parts.set(name, { script, exports: script.runInThisContext()(loadPart, import.meta) });
  }
  return parts.get(name).exports;
}

function writeCache(isQuick) {
  // `skill uninstall` may just have removed this very copy.
  fs.accessSync(bundlePath);
  fs.mkdirSync(cacheFolder, { recursive: true, mode: 0o755 });
  // A skill that is installed in a project lies inside its repository.
  fs.writeFileSync(`${cacheFolder}/.gitignore`, "*\n");
  const names = [...new Set([...Object.keys(cache.compiled), ...parts.keys()])];
  const pieces = names.map((name) => parts.get(name)?.script.createCachedData() ?? cachedDataOf(name));
  let end = 0;
  const compiled = Object.fromEntries(names.map((name, index) => [name, [end, (end += pieces[index].length)]]));
  const ranges = JSON.stringify({ sources: cache.sources, compiled, isQuick, additions: cache.additions + 1 });
  const copy = [Buffer.from(`${stamp}${ranges}\n`), ...pieces];
  fs.writeFileSync(`${cachePath}.${process.pid}`, Buffer.concat([...copy, ...copy]), { flush: true, mode: 0o644 });
  fs.renameSync(`${cachePath}.${process.pid}`, cachePath);
}

function updateCache(isQuick) {
  const isOfOtherKind = cache.isQuick === !isQuick;
  const lacksPart = [...parts.values()].some(({ script }) => script.cachedDataRejected !== false);
  if (isOfOtherKind && isQuick) fs.rmSync(cachePath);
  if (!isOfOtherKind && (lacksPart || (!isQuick && cache.additions < MOST_ADDITIONS))) writeCache(isQuick);
}

const status = await loadPart("src/cli/main.ts").main(argv);
if (usesCache && status === 0) quietly(() => updateCache(process.uptime() < SLOW_SECONDS));
process.exit(status);
