import type { Branch } from "./branch.ts";
import { mergeOnto, type Span } from "./commits.ts";

/** The two trees that `diff` compares: the base as it is now, and what `accept` would make of it if it can. */
export async function shownRange({ git, place }: Branch, span: Span): Promise<[from: string, to: string]> {
  const { tree, conflicts } = await mergeOnto(git, span, place.base);
  return conflicts.length === 0 ? [place.base, tree] : [span.base, span.tip];
}
