// A release's bundle, compiled once, from which each command of a warm process gets its modules afresh.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

const CACHE = join(import.meta.dirname, "../../node_modules/.cache/warm-bundle");

/** All warm processes share one compiled form of every function, which would take each a fifth of a second to make. */
function evaluate(source, filename) {
  const hash = createHash("sha1").update(source).update(process.version).digest();
  const kept = existsSync(CACHE) ? readFileSync(CACHE) : Buffer.alloc(0);
  if (hash.equals(kept.subarray(0, hash.length)))
    return new Script(source, { filename, cachedData: kept.subarray(hash.length) }).runInThisContext();
  setFlagsFromString("--no-lazy");
  const script = new Script(source, { filename });
  setFlagsFromString("--lazy");
  mkdirSync(dirname(CACHE), { recursive: true });
  writeFileSync(`${CACHE}.${process.pid}`, Buffer.concat([hash, script.createCachedData()]), { flush: true });
  renameSync(`${CACHE}.${process.pid}`, CACHE);
  return script.runInThisContext();
}

/** Gives a function that loads the program, as `entry` would. */
export function compileProgram(entry) {
  const entryMeta = { filename: entry, dirname: dirname(entry) };
  const path = `${dirname(entry)}/dist/codex-loop.js`;
  const [heading, ...sections] = readFileSync(path, "latin1").split("\n// part: ");
  // The bundle of 0.2.0, on which the soak can be tried, is one function.
  if (sections.length === 0) {
    const load = evaluate(heading, path);
    return () => load(entryMeta);
  }
  const statements = sections.map((section) => section.replace(/^(.+)\n/, 'parts.set("$1",\n').replace(/;\s*$/, ");"));
  const parts = evaluate(`{ const parts = new Map(); ${statements.join("\n")} parts; }`, path);
  return () => {
    const loaded = new Map();
    const loadPart = (name) => loaded.get(name) ?? loaded.set(name, parts.get(name)(loadPart, entryMeta)).get(name);
    return loadPart("src/cli/main.ts");
  };
}
