import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { PROJECT, Scratch } from "../support/scratch.ts";
import { read } from "../host/support.ts";

/** The codex-loop lines of each sh block. */
function examples(page: string): string[][] {
  const blocks = [...read(PROJECT, page).matchAll(/^```sh\n(.*?)^```/gms)].map(([, block = ""]) =>
    block
      .replaceAll("\\\n", "")
      .split("\n")
      .filter((line) => line.startsWith("codex-loop ")),
  );
  assert.ok(blocks.flat().length > 0, `${page} has no examples`);
  return blocks;
}

/** For the other programs that the examples name. */
function withStandIns(scratch: Scratch): Scratch {
  for (const name of ["gh", "npm", "systemctl"]) scratch.write(`bin/${name}`, "#!/bin/sh\necho []\n", 0o755);
  return scratch;
}

async function type(scratch: Scratch, lines: string[]): Promise<void> {
  for (const line of lines) {
    const { code, stdout, stderr } = await scratch.spawn("sh", ["-c", line]).done;
    assert.equal(code, 0, `${line}\n${stdout}${stderr}`);
  }
}

describe("the examples", { concurrency: true }, () => {
  for (const page of ["README.md", "references/watching.md", "references/schedules.md"]) {
    test(`each one in ${page} runs, in order`, async (t) => {
      await type(withStandIns(new Scratch(t)), examples(page).flat());
    });
  }
});

test("each link in the manual leads to a page and a heading that exist", () => {
  const references = readdirSync(join(PROJECT, "references")).filter((name) => name.endsWith(".md"));
  const pages = ["README.md", "SKILL.md", "CHANGELOG.md", ...references.map((name) => `references/${name}`)];
  // A shell comment or a sample plan in a code block is no heading.
  const proseOf = (page: string) => read(PROJECT, page).replace(/^```.*?^```/gms, "");
  const anchorsOf = (page: string) =>
    [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading = ""]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap((page) =>
    [...read(PROJECT, page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      const isSound = existsSync(join(PROJECT, target)) && (!anchor || anchorsOf(target).includes(anchor));
      return isSound ? [] : `${page}: ${link}`;
    }),
  );
  assert.deepEqual(broken, []);
});
