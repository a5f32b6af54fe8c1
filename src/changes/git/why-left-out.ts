// Why a file of Codex's stays out of the commit. Records store the code, and only this file has the words.

const WORDS = {
  setup: "made by --setup",
  included: "copied by .worktreeinclude",
  submodule: "edits in a submodule",
  ignored: "ignored",
  repository: "a repository of its own",
  link: "a link that works only here",
  size: "over 10 MB",
  "half-of-move": "half of a move",
} as const;

type NeedsFilter = `filter:${string}`;
export type WhyLeftOut = keyof typeof WORDS | NeedsFilter;

/** Codex's files that no commit takes, by path. */
export type LeftOut = Record<string, WhyLeftOut>;

export function needsFilter(why: WhyLeftOut): why is NeedsFilter {
  return why.startsWith("filter:");
}

/** An edit to what the worktree was given cannot be taken away for a check, since there is no original to put back. */
export function isMovable(why: WhyLeftOut): boolean {
  return why !== "setup" && why !== "included" && why !== "submodule";
}

export function describeWhy(why: WhyLeftOut): string {
  return needsFilter(why) ? `needs Git's ${why.slice("filter:".length)} filter` : WORDS[why];
}

/** A record of format 3 has the words in place of the codes. */
export function withCodes(stored: Record<string, string>): LeftOut {
  const codeOf = (text: string) =>
    Object.entries(WORDS).find(([, words]) => words === text)?.[0] ??
    text.replace(/^needs Git's (.*) filter$/, "filter:$1");
  return Object.fromEntries(Object.entries(stored).map(([path, text]) => [path, codeOf(text) as WhyLeftOut]));
}
