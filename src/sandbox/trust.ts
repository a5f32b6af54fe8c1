// Codex records trust by path, so a task's copy has none until it is given that of its checkout.
import { basename, dirname, join, relative } from "node:path";
import { isWithin } from "../base/paths.ts";
import type { Overrides } from "../codex/overrides.ts";
import type { Policy } from "./policy.ts";

export interface Copy {
  path: string;
  repository: { top: string; commonDirectory: string; subdirectory: string };
}

/** The checkout's trust and its approved hooks, under the copy's paths. They last for one process. */
export function trustOfCopy({ trust, hooks }: Pick<Policy, "trust" | "hooks">, { path, repository }: Copy): Overrides {
  const { top } = repository;
  const twin = (inner: string, checkout: string) => join(path, relative(checkout, inner));
  const projects = [...new Set([top, ...Object.keys(trust).filter((directory) => isWithin(directory, top))])].flatMap(
    (directory) => {
      const level = trustLevel(trust, directory, repository);
      return level === undefined ? [] : [[twin(directory, top), { trust_level: level }]];
    },
  );
  const approved = hooks.flatMap(({ key, hash }) => {
    const checkout = [top, mainCheckout(repository)].find((directory) => isWithin(key, directory));
    return checkout === undefined ? [] : [[twin(key, checkout), { trusted_hash: hash }]];
  });
  return {
    projects: projects.length > 0 ? Object.fromEntries(projects) : undefined,
    "hooks.state": approved.length > 0 ? Object.fromEntries(approved) : undefined,
  };
}

export function trustLevel(
  trust: Policy["trust"],
  directory: string,
  repository: Copy["repository"],
): string | undefined {
  return trust[directory] ?? trust[repository.top] ?? trust[mainCheckout(repository)];
}

/** A linked worktree inherits from its main checkout. A submodule and a checkout of a bare repository inherit nothing. */
function mainCheckout({ top, commonDirectory }: Copy["repository"]): string {
  return basename(commonDirectory) === ".git" ? dirname(commonDirectory) : top;
}
