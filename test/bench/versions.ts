// The same user, with the real Codex binary, on this program and on its first release.
import type { Model } from "../support/model.ts";
import { RealUser } from "../support/real-user.ts";
import { unpackRelease } from "../support/release.ts";
import type { Figure } from "./measure.ts";
import { withOwner } from "./owner.ts";

export const COMPARED_RELEASE = "0.1.0";

export interface Count {
  value: number;
  /** The replay was stopped while the count still grew. */
  isCapped?: boolean;
}

export interface CountedFigure extends Figure, Count {
  /** Too few misses the target as well. */
  isExact?: boolean;
  released?: Count;
}

export type CountedSection = (peer: string | undefined) => Promise<CountedFigure[]>;

export function asUser<T>(use: (user: RealUser) => Promise<T>, { asInstalled = false } = {}): Promise<T> {
  return withOwner(async (owner) => use(await RealUser.create(owner, { trusted: false, asInstalled })));
}

/** Gives this program's result and then the release's, which needs a clone with its history. */
export function onBothVersions<T>(use: (user: RealUser, isRelease: boolean) => Promise<T>): Promise<[T, T]> {
  const onRelease = (user: RealUser) => {
    user.entry = unpackRelease(COMPARED_RELEASE, user.folder("release"));
    return use(user, true);
  };
  const both = [asUser((user) => use(user, false)), asUser(onRelease)] as const;
  // Each side cleans up before the other's error ends the process.
  return Promise.allSettled(both).then(() => Promise.all(both));
}

/** A turn is one prompt and all that Codex does about it. It makes one more HTTP request for each tool call. */
export function turnsOf({ requests }: Model): number {
  return requests.filter(({ body }) => !body.input.at(-1)?.type?.endsWith("call_output")).length;
}
