// Which edits can make a check pass without making the code right. This only chooses what is tried again.
import { MANIFESTS, TESTS } from "./change-notes.ts";

/** Tools find these files by name, so a new one changes a check as much as an edited one. */
const SETTINGS = [
  /^(jest|vitest|vite|karma|playwright|cypress|ava|babel|eslint|wdio)\.(config|conf|workspace|setup)\./,
  /^\.(mocharc|nycrc|c8rc|taprc|babelrc|swcrc|eslintrc|eslintignore|oxlintrc|prettierrc|prettierignore|npmrc|yarnrc)/,
  /^([tj]sconfig[\w.-]*\.json|(biome|deno)\.jsonc?|bunfig\.toml|turbo\.json|\.env\.test)$/,
  /^((conftest|sitecustomize|noxfile|pytest)\.py|\.?(pytest|tox|mypy|ruff|pyproject)\.(ini|toml)|setup\.cfg)$/,
  /^(\.coveragerc|\.flake8|\.?pylintrc|pyrightconfig\.json|\.rspec|\.rubocop\.yml|Rakefile|phpunit\.xml(\.dist)?)$/,
  /^(\.golangci\.\w+|go\.work|\.?clippy\.toml|nextest\.toml|gradle\.properties|maven\.config|Directory\.Build\.\w+)$/,
  /^(GNUmakefile|makefile|\.?[Jj]ustfile|Taskfile\.ya?ml)$/,
];
const SETTINGS_BY_FOLDER = /(^|\/)(\.cargo\/config(\.toml)?$|__mocks__\/)/;

export type CheckFile = "settings" | "test" | "manifest";

export function kindOfCheckFile(path: string): CheckFile | undefined {
  const name = path.slice(path.lastIndexOf("/") + 1);
  if (SETTINGS.some((pattern) => pattern.test(name)) || SETTINGS_BY_FOLDER.test(path)) return "settings";
  return MANIFESTS.test(path) ? "manifest" : TESTS.test(path) ? "test" : undefined;
}

const CASE =
  /^(await )?((test|it|describe|context|suite|t\.Run|t\.test)\b[\w.]*[ (]|(async )?def test|class Test|func (Test|Example|Fuzz)|(async )?fn |(public )?(void|fun|function) |TEST\w*\(|@test )/;
const ASSERTION = /^(await )?(self\.|t\.)?(assert|expect)/;
const IMPORT = /^(import|use|using) |^from \S+ import |^const .* = require\(/;
/** A blank line, a comment, an annotation or the end of a block. */
const FILLER = /^($|\/\/|#|@[\w.]+(\(|$)|[\])};,]+$|end$)/;
const STRING = /"[^"]*"|'[^']*'/g;
const SILENCES =
  /\b(skip\w*|xfail|expectedFailure|disabled|autouse|_?exit|TestMain)\b|\.(only|todo|failing)\b|\b(only|todo): |[@[]ignore|should_panic|go:build|ts-nocheck/i;

/**
 * Whether a test file's `patch`, with no context lines, adds cases and leaves the old ones as they were. A line that is
 * only added can still turn a test off, so each must belong to a new case, an assertion or an import.
 */
export function onlyAddsCases(before: string, patch: string): boolean {
  const hunks = patch.split(/^@@.*\n/m).slice(1);
  const oldLines = new Set(before.split("\n").map((line) => line.trimEnd()));
  return hunks.length > 0 && hunks.every((hunk) => addsCases(hunk.split("\n"), oldLines));
}

function addsCases(hunk: readonly string[], oldLines: ReadonlySet<string>): boolean {
  const marked = (sign: string) => hunk.flatMap((line) => (line.startsWith(sign) ? line.slice(1).trimEnd() : []));
  const [added, removed] = [marked("+"), marked("-")];
  // A last line that has only gained its line break shows as removed and added.
  if (removed.length === 1 && removed[0] === added[0] && hunk[1]?.startsWith("\\")) added.shift();
  else if (!removed.every((line) => importsMoreThan(line, added))) return false;
  let depth = Infinity;
  for (const line of added) {
    const [text, indent] = [line.trimStart(), line.search(/\S|$/)];
    // In Python, a second definition replaces the first.
    if (SILENCES.test(text.replace(STRING, "")) || (/^(async def|def|class) /.test(text) && oldLines.has(line)))
      return false;
    if (indent > depth || FILLER.test(text)) continue;
    if (![CASE, ASSERTION, IMPORT].some((pattern) => pattern.test(text))) return false;
    depth = indent;
  }
  return true;
}

function importsMoreThan(removed: string, added: readonly string[]): boolean {
  const wordsOf = (line: string): string[] => line.match(/[\w./@-]+/g) ?? [];
  return IMPORT.test(removed) && added.some((line) => wordsOf(removed).every((word) => wordsOf(line).includes(word)));
}
