// Builds scripts/dist/ from src/. With --check it writes nothing and fails when the committed bundle is stale.
import { readFileSync, writeFileSync } from "node:fs";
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

const { outputFiles } = await build({
  absWorkingDir: project,
  entryPoints: ["src/cli/main.ts"],
  outfile: "scripts/dist/codex-loop.js",
  bundle: true,
  platform: "node",
  // One function expression, because Node 20 can keep the compiled form of a script but not of a module.
  format: "iife",
  globalName: "codexLoop",
  define: { "import.meta": "entryMeta" },
  target: "node20.19",
  banner: { js: "// @generated from src/ by `npm run bundle`. Do not edit.\n(function (entryMeta) {" },
  footer: { js: "return codexLoop;\n})" },
  plugins: [lazyBuiltins],
  write: false,
});

for (const { path, text: built } of outputFiles) {
  // esbuild keys each module's wrapper by its path, and V8 would make a class of object for each at every start.
  const unicode = built.replaceAll(/(?<=__esm\(\{\n +)"[^"]+"(?=\()/g, "load");
  // esbuild leaves regular expressions as they are, and one such character doubles the source's size in memory.
  const text = unicode.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  if (!process.argv.includes("--check")) writeFileSync(path, text);
  else if (readFileSync(path, "utf8") !== text) {
    console.error(`${path} is stale. Run: npm run bundle`);
    process.exitCode = 1;
  }
}
