// The skill's folder: a copy of the few parts of this package that it needs.
import {
  cpSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { Refusal, tolerating } from "../base/errors.ts";
import { isDirectory, readTextIfPresent } from "../system/files.ts";
import { homeDirectory, projectTop } from "../system/paths.ts";
import { isManaged, MARK } from "./managed-file.ts";
import { installFolder } from "./program.ts";

export const SKILL_SCRIPT = "scripts/loop.mjs";
const NAME = "loop";
const SKILLS = ".agents/skills";
const STAMP = ".codex-loop";
const COPIED = [SKILL_SCRIPT, "scripts/dist", "references"];
/** All that an install owns in the folder. SKILL.md is last, so that Codex never finds a skill with no script. */
const OWNED = ["references", "scripts", "SKILL.md"];
/** What follows this line in an installed SKILL.md is about one machine, and is not copied on. */
const LOCAL_PART = "\n<!-- Added by skill install. -->\n";
const DEEPEST_SKILL = 6;

function projectRoot(): string {
  return projectTop(process.cwd());
}

export function skillFolder(inProject: boolean): string {
  return join(inProject ? projectRoot() : homeDirectory(), SKILLS, NAME);
}

/** Whether an earlier install is there. Anything else that would be overwritten, a Git clone included, is refused. */
export function hasOwnSkill(folder: string): boolean {
  if (isManaged(join(folder, STAMP))) return true;
  const isThere = (path: string) => lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  const isTaken = isDirectory(folder) ? OWNED.some((name) => isThere(join(folder, name))) : isThere(folder);
  if (!isTaken) return false;
  throw new Refusal(
    `${folder} was not made by "skill install", so nothing was changed. Move it out of ${dirname(folder)} and try again.`,
  );
}

/** The source may be the folder itself: everything is copied aside before anything is replaced. */
export function copySkill(folder: string, localPart: string | undefined): void {
  const source = installFolder();
  const [text = ""] = readFileSync(join(source, "SKILL.md"), "utf8").split(LOCAL_PART);
  mkdirSync(folder, { recursive: true });
  // Codex does not look for skills in a dot-directory.
  const staging = mkdtempSync(join(folder, ".staging-"));
  try {
    for (const part of COPIED) cpSync(join(source, part), join(staging, part), { recursive: true, dereference: true });
    writeFileSync(join(staging, "SKILL.md"), localPart === undefined ? text : text + LOCAL_PART + localPart);
    writeFileSync(join(staging, STAMP), `${MARK}\n`);
    // With the stamp first, running the install again repairs whatever a crash here leaves.
    for (const name of [STAMP, ...OWNED]) {
      if (isDirectory(join(folder, name))) renameSync(join(folder, name), join(staging, `old-${name}`));
      renameSync(join(staging, name), join(folder, name));
    }
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** Files that the user added beside ours stay. */
export function removeSkill(folder: string): void {
  for (const name of [...OWNED.toReversed(), STAMP]) rmSync(join(folder, name), { recursive: true, force: true });
  tolerating(["ENOTEMPTY", "ENOTDIR"], () => rmdirSync(folder));
}

/** The other skills of this name that Codex loads in the current directory. */
export function rivalSkills(folder: string, codexHome: string): string[] {
  const roots = [
    ...[homeDirectory(), projectRoot(), process.cwd()].map((base) => join(base, SKILLS)),
    join(codexHome, "skills"),
    join(projectRoot(), ".codex/skills"),
  ];
  const seen = new Set([realpathSync(folder)]);
  const search = (directory: string, depth: number): string[] => {
    if (depth > DEEPEST_SKILL || !isDirectory(directory) || seen.has(realpathSync(directory))) return [];
    seen.add(realpathSync(directory));
    const names = tolerating(["EACCES"], () => readdirSync(directory)) ?? [];
    const below = names.flatMap((name) => (name.startsWith(".") ? [] : search(join(directory, name), depth + 1)));
    return names.includes("SKILL.md") && skillName(directory) === NAME ? [directory, ...below] : below;
  };
  return roots.flatMap((root) => search(root, 0));
}

function skillName(directory: string): string | undefined {
  const text = tolerating(["EACCES", "EISDIR"], () => readTextIfPresent(join(directory, "SKILL.md"))) ?? "";
  const [, frontMatter] = text.split(/^\uFEFF?---\s*$/m);
  return frontMatter && (/^name:[ \t]*["']?(.*?)["']?\s*$/m.exec(frontMatter)?.[1] || basename(directory));
}
