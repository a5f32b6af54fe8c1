// What a reviewer is told of a change because of the kinds of file that it touches.
import { isString } from "../base/shape.ts";
import { type ChangedFile, someOf } from "./change.ts";

export const TESTS =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|testdata|e2e)\/|(^|\/)(test_[^/]*|conftest\.py|tests?\.\w+)$|[._-](test|spec)s?\.\w+$|[a-z]Tests?\.\w+$/;
const CI_FILES =
  /^\.(github\/(workflows|actions)|circleci|buildkite|ci|husky|githooks)\/|(^|\/)(\.gitlab-ci\.yml|\.travis\.yml|Jenkinsfile|(azure|bitbucket)-pipelines\.yml|\.pre-commit-config\.yaml)$/;
export const MANIFESTS =
  /(^|\/)(package(-lock)?\.json|pnpm-(lock|workspace)\.yaml|\.npmrc|[\w-]+\.lockb?|Cargo\.toml|go\.(mod|sum)|pyproject\.toml|setup\.(py|cfg)|requirements[\w.-]*\.txt|Pipfile|Gemfile|composer\.json|pom\.xml|build\.gradle(\.kts)?|[^/]+\.(csproj|gemspec)|Package\.swift|mix\.exs|Makefile|CMakeLists\.txt|Dockerfile|\.git(attributes|modules|ignore)|\.envrc)$/;
const INSTRUCTIONS =
  /(^|\/)((AGENTS(\.override)?|CLAUDE|GEMINI|SKILL|copilot-instructions)\.md|\.cursorrules)$|(^|\/)\.(codex|agents|claude|cursor)\//i;

/** What a reviewer must know even when the check is green. A new test needs no note, and any other new file of these kinds does. */
export function notesOn(
  files: readonly ChangedFile[],
  leftOut: readonly string[] = [],
  conflicts: readonly string[] = [],
): string[] {
  const among = (kind: RegExp) =>
    files.filter(({ path, formerPath }) => kind.test(path) || kind.test(formerPath ?? ""));
  const tests = among(TESTS);
  const manifests = among(MANIFESTS).map(({ path }) => path.slice(path.lastIndexOf("/") + 1));
  const touches = (kind: RegExp, name: string) =>
    among(kind).length > 0 &&
    `${among(kind).every(({ action }) => action === "deletes") ? "deletes" : "edits"} ${name}`;
  return [
    conflicts.length > 0 && `unresolved conflicts in ${someOf(conflicts)}`,
    tests.some(({ action }) => action === "deletes") && "deletes tests",
    tests.some(({ action }) => action === "edits") && "edits tests",
    touches(CI_FILES, "CI files"),
    touches(MANIFESTS, someOf([...new Set(manifests)])),
    touches(INSTRUCTIONS, "agent instructions"),
    leftOut.length > 0 && `left out ${someOf(leftOut)}`,
  ].filter(isString);
}
