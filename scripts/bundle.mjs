// Builds scripts/dist/ from src/. With --check it writes nothing and fails when the committed bundle is stale.
import { readFileSync, writeFileSync } from "node:fs";
import { basename, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const project = fileURLToPath(new URL("..", import.meta.url));

// Each takes a tenth of a command's time to load, so it waits until one of its functions is called.
const SLOW_TO_LOAD = ['"node:child_process"', '"node:crypto"', '"node:net"', '"node:http"', '"node:readline"'];

// Turns each import of a built-in into a look-up that happens only when the importing module is first used.
const lazyBuiltins = {
  name: "lazy-builtins",
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      loader: "ts",
      contents: readFileSync(path, "utf8").replaceAll(/^import \{([^}]+)\} from ("node:[^"]+");/gm, (_, names, id) => {
        const values = names.replaceAll(/\btype \w+,?/g, "").replaceAll(" as ", ": ");
        if (!SLOW_TO_LOAD.includes(id)) return `const {${values}} = process.getBuiltinModule(${id});`;
        const forward = (name) => `const ${name} = (...args) => process.getBuiltinModule(${id}).${name}(...args);`;
        return (values.match(/\w+/g) ?? []).map(forward).join(" ");
      }),
    }));
  },
};

const { outputFiles, metafile } = await build({
  absWorkingDir: project,
  entryPoints: ["src/cli/main.ts"],
  outdir: "scripts/dist",
  bundle: true,
  splitting: true,
  platform: "node",
  format: "esm",
  define: { "import.meta": "entryMeta" },
  target: "node20.19",
  plugins: [lazyBuiltins],
  metafile: true,
  write: false,
});

// esbuild makes a part of the modules that the same commands need, and names it by a hash that each edit would change.
// Here it is named for its first module. A part with none only hands on an entry point's exports.
const parts = outputFiles
  .map(({ path, text }) => {
    const { inputs, entryPoint } = metafile.outputs[relative(project, path)];
    return {
      file: `./${basename(path)}`,
      name: Object.keys(inputs).find((input) => text.includes(`// ${input}\n`)) ?? `exports of ${entryPoint}`,
      text,
    };
  })
  .sort((first, second) => (first.name < second.name ? -1 : 1));
const nameOf = (file) => JSON.stringify(parts.find((part) => part.file === file).name);

/** A part becomes a function that returns its exports. V8 only skims it until it is called, but would parse an arrow function. */
function asFunction({ file, text }) {
  const inOneLine = (names) => names.replaceAll(/\s+/g, " ");
  const body = text
    .replaceAll(/^import "\.\/[^"]+";\n/gm, "")
    .replaceAll(
      /^import \{([^}]+)\} from "(\.\/[^"]+)";/gm,
      (_, names, from) => `const {${inOneLine(names).replaceAll(" as ", ": ")}} = loadPart(${nameOf(from)});`,
    )
    .replaceAll(/\bimport\("(\.\/[^"]+)"\)/g, (_, from) => `importPart(${nameOf(from)})`)
    .replace(
      /^export \{([^}]+)\};/m,
      (_, names) => `return {${inOneLine(names).replaceAll(/(\w+) as (\w+)/g, "$2: $1")}};`,
    );
  return `parts.set(${nameOf(file)}, function () {\n${body}});\n`;
}

// One function expression, because Node 20 can keep the compiled form of a script but not of a module.
const unicode = `// @generated from src/ by \`npm run bundle\`. Do not edit.
(function (entryMeta) {
"use strict";
const parts = new Map();
const loaded = new Map();
const loadPart = (name) => loaded.get(name) ?? loaded.set(name, parts.get(name)()).get(name);
const importPart = async (name) => loadPart(name);

${parts.map(asFunction).join("\n")}
return loadPart(${nameOf("./main.js")});
})
`;
// esbuild leaves regular expressions as they are, and one such character doubles the source's size in memory.
const text = unicode.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
const path = `${project}scripts/dist/codex-loop.js`;
if (!process.argv.includes("--check")) writeFileSync(path, text);
else if (readFileSync(path, "utf8") !== text) {
  console.error(`${path} is stale. Run: npm run bundle`);
  process.exitCode = 1;
}
