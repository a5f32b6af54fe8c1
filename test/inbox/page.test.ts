import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import { recordStem } from "../../src/changes/git/record.ts";
import { Queue } from "../queue/queue.ts";
import { addQuestion, addRun, addTask, changed, ITEM } from "./night.ts";

const MARKUP = `</pre><img src=x><script>"'&`;
const AS_TEXT = "&#60;/pre&#62;&#60;img src=x&#62;&#60;script&#62;&#34;&#39;&#38;";
const KEY = `ghp_${"A1".repeat(18)}`;

describe("inbox --html", () => {
  const scratch = new Queue({ after });
  const path = scratch.write("inbox.html", "an earlier page", 0o644);
  const cardOf = (id: string) => page.split("<article>").find((card) => card.includes(`>${id}<`))!;
  let page = "";
  before(async () => {
    await scratch.commitFiles({ "a.txt": "old\n", ".gitattributes": "* diff=own\n" });
    scratch.write("new/a.txt", `${MARKUP}\n${KEY}\nx\rdiff --git a/fake b/fake\n`);
    scratch.write("new/<b>.txt", "new\n");
    scratch.write("new/z.txt", "line\n".repeat(80_000));
    await scratch.enqueue("fix", `!cp ${scratch.directory}/new/* .; reply "Copy the files"`, "--worktree");
    await scratch.enqueue(
      "red",
      "!touch red",
      "--max-attempts",
      "1",
      "--verify",
      String.raw`printf '\033[31m1 failing\n'; exit 3`,
    );
    await scratch.drain();
    const program = `touch ${scratch.directory}/ran; cat`;
    appendFileSync(
      join(scratch.work, ".git/config"),
      `[diff "own"]\ntextconv = "${program}"\ncommand = "${program}"\n`,
    );
    scratch.store.update((draft) => {
      for (const id of ["asks", "lost"]) addTask(scratch, draft, id, { ...ITEM, prompt: MARKUP });
      for (const id of ["ci", "calm"]) addTask(scratch, draft, id);
      addQuestion(scratch, draft, "asks", `Why ${MARKUP}?`, `I looked at \`${MARKUP}\` with ${KEY}`);
      addRun(scratch, draft, "lost", changed("f".repeat(40), draft.now));
      for (const reply of ["the first finding", "the second finding"]) addRun(scratch, draft, "ci", { reply });
      for (const id of ["ci", "calm"]) addRun(scratch, draft, id, { outcome: "quiet" });
    });
    assert.equal(await scratch.ok("inbox", "--html", "../inbox.html"), `wrote ${path}\n`);
    page = readFileSync(path, "utf8");
  });

  it("is private, and allows nothing but its own style", () => {
    assert.equal(statSync(path).mode & 0o777, 0o600);
    const hash = createHash("sha256")
      .update(/<style>([^]*)<\/style>/.exec(page)![1]!)
      .digest("base64");
    assert.ok(page.includes(`content="default-src 'none'; style-src 'sha256-${hash}';`));
    assert.doesNotMatch(page, /<(script|img|link|iframe)|href="[^#]|url\(/);
  });

  it("keeps Codex's text as text, without its secrets", () => {
    assert.equal(cardOf("asks").split(AS_TEXT).length - 1, 4);
    assert.ok(cardOf("fix").includes("&#60;b&#62;.txt"));
    assert.ok(!page.includes(KEY));
  });

  it("leads a card with its change's subject", () => {
    assert.match(cardOf("fix"), /^<header>\s*<h3>Copy the files<\/h3>/);
  });

  it("shows a red check's output, without its colours", () => {
    assert.match(cardOf("red"), /exited with status 3\s*<\/summary>\s*<pre>1 failing<\/pre>/);
  });

  it("has each run on a timeline, with the replies", () => {
    assert.deepEqual(cardOf("ci").match(/(?<=<line class=")[^"]+/g), ["quiet", "span reported", "span reported"]);
    assert.match(cardOf("ci"), /the second finding[^]*the first finding/);
    assert.match(page, /Also ran[^]*>calm<.*<svg[^]*class="quiet"/);
  });

  it("colours a diff of bounded size, and runs no program of the repository's for it", () => {
    assert.ok(cardOf("fix").includes(`<span class="removed">-old</span><span class="added">+${AS_TEXT}</span>`));
    assert.equal(cardOf("fix").match(/class="file"/g)?.length, 3);
    assert.match(cardOf("fix"), /The diff is cut here/);
    assert.match(cardOf("lost"), /The diff could not be read/);
    assert.ok(!existsSync(join(scratch.directory, "ran")));
  });

  it("cuts a diff of 180 MB without holding it in memory", async () => {
    const stem = recordStem(scratch.root, scratch.store.require("fix").status.change!.worktree!);
    const blob = scratch.write("blob", `${"x".repeat(999)}\n`.repeat(9000));
    const tip = await scratch.shell(`blob=$(git hash-object -w ${blob})
      git commit-tree -m huge $(for name in $(seq 20); do printf '100644 blob %s\\t%s\\n' $blob $name; done | git mktree)`);
    scratch.write(`${stem}.json`, JSON.stringify({ ...JSON.parse(readFileSync(`${stem}.json`, "utf8")), tip }));
    const env = { NODE_OPTIONS: "--max-old-space-size=64" };
    assert.equal((await scratch.start(["inbox", "--html", "../huge.html"], { env }).done).code, 0);
    assert.match(readFileSync(join(scratch.directory, "huge.html"), "utf8"), /\+x{999}[^]*The diff is cut here/);
  });

  it("refuses what is not a file that it can write", async () => {
    await scratch.refused(2, /--html takes the name of a file/, "inbox", "--html", ".");
    await scratch.refused(1, /nowhere is not a directory that exists/, "inbox", "--html", "nowhere/page.html");
  });
});
