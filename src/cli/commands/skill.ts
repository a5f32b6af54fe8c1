import { rmSync } from "node:fs";
import { join } from "node:path";
import { printable } from "../../base/text.ts";
import { codexHome } from "../../codex/environment.ts";
import { isManaged, readManaged, writeManaged } from "../../host/managed-file.ts";
import { copySkill, hasOwnSkill, removeSkill, rivalSkills, SKILL_SCRIPT, skillFolder } from "../../host/skill.ts";
import { requireUnlinked, wakeRule } from "../../host/wake-rule.ts";
import { homeDirectory } from "../../system/paths.ts";
import { writingTo } from "../../system/sandbox.ts";
import { defineCommand } from "../command.ts";
import { warn } from "../terminal.ts";
import manifest from "../../../package.json" with { type: "json" };

/** `allowed` is the copy that the rule lets out of the sandbox. It is never a repository's, which a checkout can change. */
function placesFor(inProject: boolean): { folder: string; allowed: string; rulePath: string } {
  const folder = skillFolder(inProject);
  const rules = join(codexHome(), "rules");
  if (folder === skillFolder(false)) return { folder, allowed: folder, rulePath: join(rules, "codex-loop.rules") };
  return {
    folder,
    allowed: join(homeDirectory(), ".agents/codex-loop"),
    rulePath: join(rules, "codex-loop-project.rules"),
  };
}

export const install = defineCommand({
  about:
    "The skill lets you type $loop in Codex. skill install copies it to ~/.agents/skills/loop. Run the command again to upgrade; an earlier --allow-wakes is kept.",
  flags: {
    project: { help: "install in this repository's .agents/skills instead" },
    "allow-wakes": { help: "let agents run add time|goal|stop|approval and wait goal|stop without asking" },
  },
  examples: ["skill install", "skill install --project", "skill install --allow-wakes"],
  run({ flags, session }) {
    const { folder, allowed, rulePath } = placesFor(flags.project === true);
    const status = hasOwnSkill(folder) ? "upgraded" : "installed";
    if (flags["allow-wakes"]) {
      readManaged(rulePath);
      hasOwnSkill(allowed);
      requireUnlinked(allowed);
    }
    // A project's SKILL.md may be committed, so it gets this machine's paths only when that is asked for each time.
    const allowsWakes = flags["allow-wakes"] ?? (allowed === folder && isManaged(rulePath));
    const wakes = allowsWakes ? wakeRule(join(allowed, SKILL_SCRIPT), session.store.root) : undefined;
    writingTo(folder, () => copySkill(folder, wakes?.instructions));
    if (wakes && allowed !== folder) writingTo(allowed, () => copySkill(allowed, undefined));
    if (wakes) writingTo(rulePath, () => writeManaged(rulePath, wakes.rule));

    const rivals = rivalSkills(folder, codexHome());
    session.show(
      () => ({ status, path: folder, version: manifest.version, rulePath: wakes ? rulePath : null, rivals }),
      () =>
        [
          `${status} the loop skill ${manifest.version} in ${folder}`,
          ...(wakes
            ? [
                `Agents may now add and await wakes in ${session.store.root} without asking you. The rule is in ${rulePath}`,
              ]
            : []),
          "In a new Codex session, type: $loop 5m check CI",
        ].map(printable),
    );
    for (const rival of rivals) {
      warn(`${rival} is also a skill named loop. Where Codex finds both, a plain $loop loads neither. Remove one.`);
    }
  },
});

export const uninstall = defineCommand({
  about: "Tasks, their history and a running daemon stay as they are.",
  flags: { project: { help: "remove this repository's copy instead of your own" } },
  examples: ["skill uninstall", "skill uninstall --project"],
  run({ flags, session }) {
    const { folder, allowed, rulePath } = placesFor(flags.project === true);
    const copies = [...new Set([folder, allowed])].filter(hasOwnSkill);
    const hasRule = isManaged(rulePath);
    // The rule goes first, so that it never names a path that someone else could fill.
    if (hasRule) writingTo(rulePath, () => rmSync(rulePath));
    for (const copy of copies) writingTo(copy, () => removeSkill(copy));

    const removed = [...copies, ...(hasRule ? [rulePath] : [])];
    const hint = flags.project ? "" : " For a project's copy, add --project.";
    session.show(
      () => ({ status: removed.length > 0 ? "uninstalled" : "not-installed", removed }),
      () =>
        removed.length > 0
          ? removed.map((path) => `removed ${printable(path)}`)
          : [`The skill is not installed in ${printable(folder)}.${hint}`],
    );
  },
});
