// Runs the named test files, or all of them. Node 20 finds no TypeScript tests by itself and would pass on none.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

/** Containers and Ubuntu's AppArmor can deny the user namespaces that it is built on. */
function whySandboxCannotStart() {
  const home = mkdtempSync(join(tmpdir(), "codex-loop-"));
  const args = ["node_modules/@openai/codex/bin/codex.js", "sandbox", "-P", ":read-only", "--", "true"];
  const env = { PATH: process.env.PATH, HOME: home, CODEX_HOME: home };
  const { status, stderr } = spawnSync(process.execPath, args, { env, encoding: "utf8" });
  rmSync(home, { recursive: true, force: true });
  // Any other failure, such as a Codex that is not installed, is left for the tests to show.
  return status === 0 ? undefined : /^(bwrap|sandbox-exec): .*/m.exec(stderr)?.[0];
}

function usesRealCodex(file) {
  const helpers = [...readFileSync(file, "utf8").matchAll(/^(?!import type).* from "(\.[^"]+)";$/gm)]
    .map(([, path]) => join(dirname(file), path))
    .filter((path) => !/(^|\/)src\//.test(path));
  return file.endsWith("support/real-codex.ts") || helpers.some(usesRealCodex);
}

/** Most tests wait on child processes or timers, so more processes than cores keep the machine busy. */
const PROCESSES = 2 * availableParallelism() + 1;
const FILES_PER_PROCESS = 6;

/**
 * A loader would cost each test file half a second, and a process of its own nearly as much, so several files become one.
 * The output lies where the tests' packages can still be found.
 */
async function compile(files) {
  // Node 22 and later run no test that lies under node_modules.
  const outdir = mkdtempSync(".tests-");
  process.on("exit", () => rmSync(outdir, { recursive: true }));
  const keepOwnPlace = ({ path }) => {
    const meta = JSON.stringify({ url: pathToFileURL(path), filename: path, dirname: dirname(path) });
    return { loader: "ts", contents: readFileSync(path, "utf8").replaceAll(/import\.meta(?=\.)/g, `(${meta})`) };
  };
  const count = Math.max(Math.ceil(files.length / FILES_PER_PROCESS), Math.min(files.length, PROCESSES));
  // The files are dealt out in turn, so that no group gets all of a slow folder.
  const groups = Array.from({ length: count }, (_, group) => {
    const imports = files
      .filter((_, index) => index % count === group)
      .map((file) => `import ${JSON.stringify(resolve(file))};\n`);
    const path = join(outdir, `group-${group + 1}.js`);
    writeFileSync(path, imports.join(""));
    return path;
  });
  await build({
    entryPoints: groups,
    outdir,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    sourcemap: true,
    sourcesContent: false,
    plugins: [{ name: "own-place", setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, keepOwnPlace) }],
  });
  return groups.map((path) => path.replace(/\.js$/, ".mjs"));
}

const named = process.argv.slice(2);
const all = readdirSync("test", { recursive: true }).filter((file) => file.endsWith(".test.ts"));
const wanted = named.length > 0 ? named : all.map((file) => `test/${file}`);
// A file that was asked for by name always runs, and so does every file under .ci/run.
const obstacle = named.length > 0 || process.env.CODEX_LOOP_TEST_ALL ? undefined : whySandboxCannotStart();
const skipped = obstacle ? wanted.filter(usesRealCodex) : [];
const flags = [
  "--enable-source-maps",
  "--test",
  "--test-reporter=spec",
  "--test-timeout=300000",
  `--test-concurrency=${PROCESSES}`,
];
// No test leaves this machine, and reading extra certificates slows the start of each test file.
const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
const node = (...args) => spawnSync(process.execPath, args, { stdio: "inherit", env }).status ?? 1;
// The tests drive the bundle, so on a stale one they would test old code.
process.exitCode =
  node("scripts/bundle.mjs", "--check") ||
  node(...flags, ...(await compile(wanted.filter((file) => !skipped.includes(file)))));
if (obstacle) {
  console.log(
    `\nSkipped ${skipped.length} of ${wanted.length} files, which use the real Codex:\n  ${skipped.join("\n  ")}`,
  );
  console.log(`Its sandbox cannot start here (${obstacle}). references/ci.md shows how to allow it.`);
}
