// Ten items on a project whose check needs `npm ci`, from the queue to the user's branch.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { issue, range } from "../queue/queue.ts";
import { trust } from "../support/real-codex.ts";
import type { RealUser } from "../support/real-user.ts";
import { type CountedSection, onBothVersions, turnsOf } from "./versions.ts";

const ITEMS = range(10);
const MANIFEST = { name: "app", dependencies: { dep: "file:dep" } };
const PACKAGES = { "": MANIFEST, dep: {}, "node_modules/dep": { resolved: "dep", link: true } };
const PROJECT_FILES = {
  ".gitignore": "node_modules\n",
  ".npmrc": "offline=true\naudit=false\nupdate-notifier=false\n",
  "package.json": JSON.stringify(MANIFEST),
  "package-lock.json": JSON.stringify({ name: "app", lockfileVersion: 3, packages: PACKAGES }),
  "dep/package.json": "{}",
  "dep/index.js": "",
};
const CHECK = `node -e 'require("dep")' && ls fix-*`;

/** Reads every diff on one page, and lands them all. */
async function review(user: RealUser) {
  let commands = 0;
  const type = (...args: string[]) => {
    commands++;
    return user.json(...args);
  };
  const page = join(user.directory, "inbox.html");
  const { ready } = await type("inbox", "--html", page);
  for (const number of ITEMS) assert.ok(readFileSync(page, "utf8").includes(`+fixed bug ${number}<`));
  const start = performance.now();
  await type("accept", ...ready.map(({ taskId }) => taskId));
  const seconds = (performance.now() - start) / 1000;
  const landed = Number(await user.shell("git ls-tree --name-only HEAD | grep -c ^fix-"));
  return { pending: ready.length, commands, landed, seconds };
}

export const items: CountedSection = async () => {
  const [ours, released] = await onBothVersions(async (user, isRelease) => {
    await user.commitFiles(PROJECT_FILES);
    trust(user);
    user.model.scriptFor = (prompt) => {
      const number = /#(\d+)/.exec(prompt)![1];
      return `@model run echo fixed bug ${number} >fix-${number}\n@model reply Fixed it.`;
    };
    await user.ingest(ITEMS.map((number) => issue(number)));
    // The release has no such flag.
    const setUp = isRelease ? [] : ["--setup", "npm ci"];
    const { counts } = await user.drain("--worktree", "--verify", CHECK, "--concurrency=2", ...setUp);
    return {
      done: { value: counts.done },
      turns: { value: turnsOf(user.model) },
      requests: { value: user.model.requests.length },
      reviewed: isRelease ? undefined : await review(user),
    };
  });
  const { pending, commands, landed, seconds } = ours.reviewed!;
  const oneEach = { target: ITEMS.length, isExact: true };
  return [
    { measure: "ten items that need npm ci", ...ours.turns, unit: "turns", ...oneEach, released: released.turns },
    { measure: "the same, as HTTP requests", ...ours.requests, unit: "requests", released: released.requests },
    { measure: "done, with a green check", ...ours.done, unit: "items", ...oneEach, released: released.done },
    { measure: "ready in the inbox", value: pending, unit: "changes", ...oneEach },
    { measure: "to read and land them: inbox --html, accept ID…", value: commands, unit: "commands" },
    { measure: "on the user's branch after that", value: landed, unit: "changes", ...oneEach },
    { measure: "that accept, which checks each merged tree", value: seconds, unit: "s" },
  ];
};
