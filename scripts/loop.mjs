#!/usr/bin/env node
// Runs the bundle. Compiling it takes longer than most commands do, so V8's compiled form is kept in scripts/.cache/,
// where only someone who could change the program itself can change it. Without that folder it only starts slower.
// CODEX_LOOP_COMPILE_CACHE=0 turns the cache off.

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

const argv = process.argv.slice(2);
const bundle = `${import.meta.dirname}/dist/codex-loop.js`;
const verb = argv.find((word) =>
  /^(add|start|list|show|status|runs|logs|usage|run-due|daemon|workflow|cancel|edit|inbox|diff|accept|reply|steps|do|review|complete-words)$/.test(
    word,
  ),
);
const cache = `${import.meta.dirname}/.cache/${verb ?? "other"}`;
const usesCache = !/^\s*(0|off|false|no)\s*$/i.test(process.env.CODEX_LOOP_COMPILE_CACHE ?? "");
// V8 checks only the source's length. No copied or edited file keeps its inode and change time.
const { ino, ctimeMs } = fs.statSync(bundle);
const stamp = Buffer.from(`${ino} ${ctimeMs} ${process.version}\n`);

const quietly = (action) => {
  try {
    return action();
  } catch {}
};
// V8 does not check the bytes either, and dies on damaged ones. So the file holds them twice, which is far quicker to
// compare than a checksum's library is to load.
const kept = (usesCache && quietly(() => fs.readFileSync(cache))) || Buffer.alloc(0);
const [first, second] = [kept.subarray(0, kept.length >> 1), kept.subarray(kept.length >> 1)];
const isSound = first.equals(second) && stamp.equals(first.subarray(0, stamp.length));
const cachedData = isSound ? first.subarray(stamp.length) : undefined;
// The bundle is ASCII.
const script = new Script(fs.readFileSync(bundle, "latin1"), { filename: bundle, cachedData });
const status = await script
  .runInThisContext()(import.meta)
  .main(argv);

if (usesCache && status === 0 && script.cachedDataRejected !== false) {
  quietly(() => {
    // `skill uninstall` may just have removed this very copy.
    fs.accessSync(bundle);
    fs.mkdirSync(`${import.meta.dirname}/.cache`, { recursive: true, mode: 0o755 });
    // A skill that is installed in a project lies inside its repository.
    fs.writeFileSync(`${import.meta.dirname}/.cache/.gitignore`, "*\n");
    const data = script.createCachedData();
    fs.writeFileSync(`${cache}.${process.pid}`, Buffer.concat([stamp, data, stamp, data]), {
      flush: true,
      mode: 0o644,
    });
    fs.renameSync(`${cache}.${process.pid}`, cache);
  });
}
process.exit(status);
