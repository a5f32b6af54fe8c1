import type { Owner } from "../support/scratch.ts";

/** Stands in for a test's context, and cleans up once `use` has ended. */
export async function withOwner<T>(use: (owner: Owner) => Promise<T>): Promise<T> {
  const cleanUps: (() => unknown)[] = [];
  try {
    return await use({ after: (cleanUp) => void cleanUps.unshift(cleanUp) });
  } finally {
    for (const cleanUp of cleanUps) await cleanUp();
  }
}
