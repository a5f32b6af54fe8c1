// Publishing an accepted change as a draft pull request, with the user's own `git push` and `gh`.
import { Refusal } from "../../base/errors.ts";
import { counted, shellWord, truncate } from "../../base/text.ts";
import { findExecutable } from "../../system/paths.ts";
import { outputAsUser, runAsUser } from "./as-user.ts";
import type { Committing } from "./hooks.ts";
import { type Target, upstreamOf } from "./target.ts";

/** GitHub refuses a description past 65,536 characters, and Linux an argument past 128 KiB. */
const LONGEST_DESCRIPTION = 30_000;

/** The remote, and its branch that the pull request asks to be merged into. */
export interface Upstream {
  remote: string;
  branch: string;
}

/** Finds where the pull request goes, and makes sure that a push would publish only the change. */
export async function preparePullRequest(committing: Committing, target: Target): Promise<Upstream> {
  const { git, signal } = committing;
  if (findExecutable("gh") === undefined)
    throw new Refusal("--pr needs GitHub's gh on PATH. Install it, or use --branch NAME and push that yourself.");
  const { remote, branch } = await findUpstream(committing);
  if (target.name === branch) throw new Refusal(`a pull request into ${branch} needs another --branch than that.`);
  const fetch = ["git", "fetch", "--quiet", "--no-write-fetch-head", "--", remote];
  const refspec = `+refs/heads/${branch}:refs/remotes/${remote}/${branch}`;
  await outputAsUser(git, [...fetch, refspec], { signal }, `${branch} could not be fetched from ${remote}.`);
  const unpublished = Number(await git.text(["rev-list", "--count", target.commit, "--not", `--remotes=${remote}`]));
  if (unpublished === 0) return { remote, branch };
  const holder = target.kind === "new" ? committing.branch.place.baseName : target.name;
  throw new Refusal(
    `${holder} has ${counted(unpublished, "commit")} of yours that ${remote} lacks, and a pull request would publish them. Push ${holder} first, or use --branch without --pr.`,
  );
}

async function findUpstream({ git, branch: { place } }: Committing): Promise<Upstream> {
  const { baseName, baseBranch } = place;
  if (baseBranch === undefined)
    throw new Refusal(`its base, ${baseName}, is no branch that a pull request could go into. Use --branch NAME.`);
  if (baseName !== baseBranch) return { remote: baseName.slice(0, -baseBranch.length - 1), branch: baseBranch };
  const tracked = await upstreamOf(git, baseBranch);
  if (tracked.remote !== "") return tracked;
  if ((await git.text(["remote"])).split("\n").includes("origin")) return { remote: "origin", branch: baseBranch };
  throw new Refusal(
    `${baseBranch} tracks no remote, and none is called origin. Publish it with: git push -u REMOTE ${shellWord(baseBranch)}`,
  );
}

export async function push(
  committing: Committing,
  { remote }: Upstream,
  name: string,
  commit: string,
  verifies: boolean,
) {
  const { git, signal, echo } = committing;
  const flags = ["--quiet", "--no-follow-tags", ...(verifies ? [] : ["--no-verify"])];
  const argv = ["git", "push", ...flags, "--", remote, `${commit}:refs/heads/${name}`];
  await outputAsUser(git, argv, { signal, echo }, `${name} could not be pushed to ${remote}.`);
}

/** Gives the address of the pull request, which may be one that the branch had already. */
export async function openPullRequest({ git, signal }: Committing, upstream: Upstream, name: string, message: string) {
  const list = ["gh", "pr", "list", "--head", name, "--json", "url,headRefName,isCrossRepository"];
  const [title = "", ...body] = truncate(message, LONGEST_DESCRIPTION).split("\n");
  const fields = [
    `--base=${upstream.branch}`,
    `--head=${name}`,
    `--title=${title}`,
    `--body=${body.join("\n").trim()}`,
  ];
  const failure = `${name} is pushed to ${upstream.remote}, but gh opened no pull request. The change still waits, so you can accept it again.`;
  try {
    return (await outputAsUser(git, ["gh", "pr", "create", "--draft", ...fields], { signal }, failure))
      .split("\n")
      .at(-1)!;
  } catch (error) {
    // The flag --head also matches the start of a name, and the branches of forks.
    const own = `.[] | select(.headRefName == ${JSON.stringify(name)} and (.isCrossRepository | not)) | .url`;
    const { exitCode, stdout } = await runAsUser(git, [...list, "--jq", own], { signal });
    if (exitCode !== 0 || stdout.trim() === "") throw error;
    return stdout.trim();
  }
}
