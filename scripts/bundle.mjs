// Builds scripts/dist/ from src/. With --check it writes nothing and fails when the committed bundle is stale.
import { readFileSync, writeFileSync } from "node:fs";
import { basename, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const project = fileURLToPath(new URL("..", import.meta.url));
const MAIN = "src/cli/main.ts";

// Each takes a tenth of a command's time to load, so it waits until one of its functions is called.
const SLOW_TO_LOAD = ["child_process", "crypto", "net", "http", "readline", "tty"].map((name) => `"node:${name}"`);

/** Turns each import of a built-in into a look-up that happens only when the importing module is first used. */
function withLazyBuiltins(source) {
  return source.replaceAll(/^import \{([^}]+)\} from ("node:[^"]+");/gm, (_, names, id) => {
    const values = names.replaceAll(/\btype \w+,?/g, "").replaceAll(" as ", ": ");
    if (!SLOW_TO_LOAD.includes(id)) return `const {${values}} = process.getBuiltinModule(${id});`;
    const forward = (name) => `const ${name} = (...args) => process.getBuiltinModule(${id}).${name}(...args);`;
    return (values.match(/\w+/g) ?? []).map(forward).join(" ");
  });
}

function buildFrom(contentsOf) {
  const load = ({ path }) => ({ loader: "ts", contents: contentsOf(path) });
  return build({
    absWorkingDir: project,
    entryPoints: [MAIN],
    outdir: "scripts/dist",
    bundle: true,
    splitting: true,
    platform: "node",
    format: "esm",
    define: { "import.meta": "entryMeta" },
    target: "node20.19",
    plugins: [{ name: "sources", setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, load) }],
    metafile: true,
    write: false,
  });
}

const sourceOf = (path) => withLazyBuiltins(readFileSync(path, "utf8"));
const modules = (await buildFrom(sourceOf)).metafile.inputs;
const loadedAtStart = new Set([MAIN]);
for (const module of loadedAtStart)
  for (const { path, kind } of modules[module].imports) if (kind === "import-statement") loadedAtStart.add(path);

// What every command loads becomes one part, since each other module is made to depend on all of it.
const { outputFiles, metafile } = await buildFrom((path) =>
  loadedAtStart.has(relative(project, path))
    ? sourceOf(path)
    : `import ${JSON.stringify(project + MAIN)};${sourceOf(path)}`,
);

// esbuild makes a part of the modules that the same commands need, and names it by a hash that each edit would change.
// Here it is named for the module that an `import()` asks for, or else for its last module.
const parts = outputFiles
  .map(({ path, text }) => {
    const { inputs, entryPoint } = metafile.outputs[relative(project, path)];
    return {
      file: `./${basename(path)}`,
      name: entryPoint ?? `shared/${Object.keys(inputs).findLast((input) => text.includes(`// ${input}\n`))}`,
      text,
    };
  })
  .sort((first, second) => (first.name < second.name ? -1 : 1));
const nameOf = (file) => JSON.stringify(parts.find((part) => part.file === file).name);

/** A part becomes a function that returns its exports, because Node 20 can keep the compiled form of a script but not of a module. */
function asFunction({ name, text }) {
  const inOneLine = (names) => names.replaceAll(/\s+/g, " ");
  const body = text
    .replaceAll(/^import "\.\/[^"]+";\n/gm, "")
    .replaceAll(
      /^import \{([^}]+)\} from "(\.\/[^"]+)";/gm,
      (_, names, from) => `const {${inOneLine(names).replaceAll(" as ", ": ")}} = loadPart(${nameOf(from)});`,
    )
    .replaceAll(/\bimport\("(\.\/[^"]+)"\)/g, (_, from) => `Promise.resolve(${nameOf(from)}).then(loadPart)`)
    .replace(
      /^export \{([^}]+)\};/m,
      (_, names) => `return {${inOneLine(names).replaceAll(/(\w+) as (\w+)/g, "$2: $1")}};`,
    );
  return `// part: ${name}\n(function (loadPart, entryMeta) {\n"use strict";\n${body}});\n`;
}

const unicode = `// @generated from src/ by \`npm run bundle\`. Do not edit.
// Each part is a script of its own, which scripts/loop.mjs compiles when a command needs it.

${parts.map(asFunction).join("\n")}`;
// esbuild leaves regular expressions as they are, and one such character doubles the source's size in memory.
const text = unicode.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
const path = `${project}scripts/dist/codex-loop.js`;
if (!process.argv.includes("--check")) writeFileSync(path, text);
else if (readFileSync(path, "utf8") !== text) {
  console.error(`${path} is stale. Run: npm run bundle`);
  process.exitCode = 1;
}
