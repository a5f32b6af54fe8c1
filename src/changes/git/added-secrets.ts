// Known secrets in a change. A push publishes every commit, so one that a later commit takes out again still counts.
import type { Secret } from "../../base/secret-values.ts";
import type { Span } from "./commits.ts";
import type { Git } from "./git.ts";

/** The names of the secrets that some commit of `span` holds and its base does not. No value reaches a command line. */
export async function addedSecrets(git: Git, { base, tip }: Span, secrets: readonly Secret[]): Promise<string[]> {
  if (secrets.length === 0) return [];
  const commits = await git.text(["rev-list", tip, `^${base}`]);
  // A merge shows what differs from both of its parents, and each side's own commits are in the list.
  const patches = [
    "diff-tree",
    "--stdin",
    "-r",
    "-p",
    "-c",
    "--root",
    "--unified=0",
    "--text",
    "--no-textconv",
    "--pretty=%B",
  ];
  const { output } = await git.onFiles(patches, { input: `${commits}\n` });
  const names = new Set<string>();
  for (const { name, value } of secrets) {
    // A patch marks each line, so a value of several lines, such as a private key, is known by its longest.
    const line = value.split("\n").reduce((longest, other) => (other.length > longest.length ? other : longest));
    if (names.has(name) || !output.includes(line)) continue;
    const search = ["grep", "--quiet", "--text", "--no-textconv", "--fixed-strings", "-f", "-", base, "--", ":/"];
    if ((await git.onFiles(search, { input: `${line}\n`, allow: [1] })).exitCode !== 0) names.add(name);
  }
  return [...names];
}
