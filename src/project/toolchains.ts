// How a project is set up and checked, as far as its committed files say.
import { dig, isString, tryParseJson } from "../base/shape.ts";

/** The files of one directory. */
export interface Folder {
  has(name: string): boolean;
  /** The text of one of `FILES_READ`. It is empty where there is no such file. */
  read(name: string): string;
}

export interface Commands {
  setup?: string;
  verify?: string;
}

interface Toolchain {
  /** Any of these files marks the top of a project. */
  marks: string[];
  /** The file is found in each member of a workspace too, so a lock file further up comes first. */
  isManifest?: true;
  commands: (folder: Folder) => Commands;
}

export const FILES_READ = ["package.json", "pyproject.toml", "Cargo.toml", "GNUmakefile", "makefile", "Makefile"];

/** The first row that matches gives the set-up, and the first with a check gives that. No set-up rewrites a lock file. */
const TOOLCHAINS: Toolchain[] = [
  { marks: ["pnpm-lock.yaml"], commands: (folder) => pnpm(folder, "pnpm install --frozen-lockfile") },
  {
    marks: ["bun.lock", "bun.lockb"],
    commands: (folder) => ({
      // Bun has no variable that keeps it from hard-linking its cache's files into the worktree.
      setup: "bun install --frozen-lockfile --backend=copyfile",
      verify: hasTestScript(folder) ? "bun run test" : undefined,
    }),
  },
  {
    marks: ["yarn.lock"],
    commands: (folder) => ({
      setup: folder.has(".yarnrc.yml") ? "yarn install --immutable" : "yarn install --frozen-lockfile",
      verify: hasTestScript(folder) ? "yarn test" : undefined,
    }),
  },
  { marks: ["package-lock.json", "npm-shrinkwrap.json"], commands: (folder) => npm(folder, "npm ci") },
  { marks: ["uv.lock"], commands: (folder) => uv(folder, "uv sync --frozen") },
  { marks: ["poetry.lock"], commands: poetry },
  { marks: ["Cargo.lock"], commands: (folder) => cargo(folder, "cargo fetch --locked") },
  { marks: ["go.mod"], commands: () => ({ setup: "go mod download", verify: "go test ./..." }) },
  { marks: ["pnpm-workspace.yaml"], commands: (folder) => pnpm(folder, "pnpm install --no-lockfile") },
  {
    marks: ["package.json"],
    isManifest: true,
    commands: (folder) => npm(folder, hasDependencies(folder) ? "npm install --no-package-lock" : undefined),
  },
  { marks: ["Cargo.toml"], isManifest: true, commands: (folder) => cargo(folder, "cargo fetch") },
  { marks: ["pyproject.toml"], isManifest: true, commands: pythonWithoutLock },
  { marks: ["GNUmakefile", "makefile", "Makefile"], isManifest: true, commands: make },
];

export function commandsIn(folder: Folder): Commands {
  const found = toolchainsIn(folder).map(({ commands }) => commands(folder));
  // A package.json that only brings a formatter must not take the set-up from the toolchain that has the tests.
  const checked = found.find(({ verify }) => verify !== undefined);
  return { setup: checked?.setup ?? found.find(({ setup }) => setup !== undefined)?.setup, verify: checked?.verify };
}

/** Of a directory and those above it, nearest first, the one that is the top of its project. */
export function topOfProject<T extends Folder>(folders: readonly T[]): T | undefined {
  return (
    folders.find((folder) => toolchainsIn(folder).some(({ isManifest }) => !isManifest)) ??
    folders.find((folder) => Object.values(commandsIn(folder)).some(isString))
  );
}

function toolchainsIn(folder: Folder): Toolchain[] {
  return TOOLCHAINS.filter(({ marks }) => marks.some((name) => folder.has(name)));
}

function packageField(folder: Folder, ...path: string[]): unknown {
  return dig(tryParseJson(folder.read("package.json")), ...path);
}

/** `npm init` writes a test script that only fails. */
function hasTestScript(folder: Folder): boolean {
  const script = packageField(folder, "scripts", "test");
  return isString(script) && !script.includes("no test specified");
}

function hasDependencies(folder: Folder): boolean {
  return ["dependencies", "devDependencies", "workspaces"].some(
    (field) => Object.keys(packageField(folder, field) ?? {}).length > 0,
  );
}

function npm(folder: Folder, setup: string | undefined): Commands {
  const ofMembers = packageField(folder, "workspaces") ? "npm test --workspaces --if-present" : undefined;
  return { setup, verify: hasTestScript(folder) ? "npm test" : ofMembers };
}

/** Where pnpm runs packages side by side, the sandbox loses their output. */
function pnpm(folder: Folder, setup: string): Commands {
  const ofMembers = folder.has("pnpm-workspace.yaml") ? "pnpm -r --workspace-concurrency=1 test" : undefined;
  return { setup, verify: hasTestScript(folder) ? "pnpm test" : ofMembers };
}

function cargo(folder: Folder, setup: string): Commands {
  const isWorkspace = /^\[workspace\]/m.test(folder.read("Cargo.toml"));
  return { setup, verify: isWorkspace ? "cargo test --workspace" : "cargo test" };
}

function usesPytest(folder: Folder): boolean {
  return /\bpytest\b/.test(folder.read("pyproject.toml")) || folder.has("pytest.ini") || folder.has("conftest.py");
}

function pythonTests(folder: Folder, runner: string): string | undefined {
  if (usesPytest(folder)) return `${runner} pytest`;
  const tests = ["tests", "test"].find((name) => folder.has(name));
  return tests && `${runner} python -m unittest discover -s ${tests}`;
}

/** Many projects keep pytest among their optional dependencies, which are installed only on request. */
function extraWithPytest(folder: Folder): string {
  const extras = /^\[project\.optional-dependencies\][^]*?(?=^\[|(?![^]))/m.exec(folder.read("pyproject.toml"))?.[0];
  const lists = (extras ?? "").split(/^(?=[\w-]+\s*=)/m).slice(1);
  const name = lists.find((list) => /["']pytest\b/.test(list))?.match(/^[\w-]+/)?.[0];
  return name === undefined ? "" : ` --extra ${name}`;
}

function uv(folder: Folder, setup: string): Commands {
  return { setup: setup + extraWithPytest(folder), verify: pythonTests(folder, "uv run --no-sync") };
}

/** Poetry would otherwise leave an environment in the user's cache for each worktree. */
function poetry(folder: Folder): Commands {
  return { setup: "POETRY_VIRTUALENVS_IN_PROJECT=1 poetry install", verify: pythonTests(folder, "poetry run") };
}

function pythonWithoutLock(folder: Folder): Commands {
  const settings = folder.read("pyproject.toml");
  if (/^\[tool\.poetry\b/m.test(settings)) return poetry(folder);
  return /^\[tool\.uv\b/m.test(settings) ? uv(folder, "uv sync") : {};
}

function make(folder: Folder): Commands {
  const rules = folder.read("GNUmakefile") || folder.read("makefile") || folder.read("Makefile");
  const target = ["test", "check"].find((name) =>
    new RegExp(`^(?:[\\w.-]+ +)*${name}(?: +[\\w.-]+)* *:(?!=)`, "m").test(rules),
  );
  return { verify: target && `make ${target}` };
}
