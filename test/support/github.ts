// The real gh, and a stand-in for GitHub's API on the loopback. The repository o/r is a bare one in the scratch folder.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Scratch } from "./scratch.ts";

/** The variable is for trying another release. */
const GH = process.env.CODEX_LOOP_TEST_GH || "/usr/bin/gh";
/** To this host alone gh speaks plain HTTP. */
const HOST = "github.localhost";
export const REMOTE_URL = `git@${HOST}:o/r.git`;

export interface Job {
  conclusion: string;
  /** Without one the log has expired. */
  log?: string;
  annotation?: string;
}

/** A run with no conclusion is still going. */
export interface WorkflowRun {
  id: number;
  head_sha: string;
  conclusion: string | null;
  head_branch?: string;
  event?: string;
  name?: string;
  jobs?: Job[];
}

export interface PullRequest {
  headRefName: string;
  headRefOid?: string;
  owner?: string;
  baseRefName?: string;
  title?: string;
  draft?: boolean;
}

type Variables = Record<"q" | "headRefName" | "headBranch", string> & { input: PullRequest };

export class GitHub {
  runs: WorkflowRun[] = [];
  pulls: PullRequest[] = [];
  commits: object[] = [];
  issues: object[] = [];
  /** Requests for these paths get a 502. */
  down: RegExp | undefined;
  readonly #bare: string;

  private constructor(bare: string) {
    this.#bare = bare;
  }

  /** Whatever gh asks of any host goes to the stand-in as its proxy, and Git's ssh goes to `origin.git`. */
  static async serve(scratch: Scratch): Promise<GitHub> {
    const github = new GitHub(join(scratch.directory, "origin.git"));
    const server = createServer(async (request, response) => {
      const [url, body] = [new URL(request.url!), await text(request)];
      const isDown = github.down?.test(url.pathname);
      const answer = isDown ? undefined : github.#answer(url, body);
      if (answer instanceof URL) return response.writeHead(302, { location: answer.href }).end();
      if (typeof answer === "string") return response.writeHead(200, { "content-type": "text/plain" }).end(answer);
      response.writeHead(isDown ? 502 : answer ? 200 : 404, { "content-type": "application/json" });
      return response.end(JSON.stringify(answer ?? { message: isDown ? "Bad Gateway" : "Not Found" }));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    scratch.after(() => server.close().closeAllConnections());
    const proxy = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const variables = `HTTP_PROXY=${proxy} HTTPS_PROXY=${proxy} GH_HOST=${HOST} GH_TOKEN=made-up GH_NO_UPDATE_NOTIFIER=1 GH_TELEMETRY=0`;
    scratch.write("bin/gh", `#!/bin/sh\n${variables} exec ${GH} "$@"\n`, 0o755);
    const ssh = `#!/bin/sh\nfor last; do :; done\ncase $last in git-*) exec "\${last%% *}" ${github.#bare} ;; esac\necho hostname ${HOST}\n`;
    scratch.write("bin/ssh", ssh, 0o755);
    return github;
  }

  #answer(url: URL, body: string): object | string | undefined {
    if (url.pathname === "/graphql") return { data: this.#answerQuery(JSON.parse(body)) };
    const [, id = "", index = ""] = /\/(\d+)(\d)\/(?:logs|annotations|text)$/.exec(url.pathname) ?? [];
    const job = this.runs.find((run) => run.id === Number(id))?.jobs?.[Number(index)];
    const routes: [RegExp, (part: string) => object | string | undefined][] = [
      [/^$/, () => ({ full_name: "o/r" })],
      [/^\/commits$/, () => this.commits],
      [/^\/issues$/, () => this.issues],
      [/^\/git\/matching-refs\/(.+)$/, (start) => this.#refs().filter(({ ref }) => ref.startsWith(`refs/${start}`))],
      [/^\/actions\/runs$/, () => ({ workflow_runs: this.#listRuns(url.searchParams) })],
      [/^\/actions\/runs\/(\d+)\/jobs$/, (runId) => ({ jobs: this.#listJobs(Number(runId)) })],
      [/^\/actions\/jobs\/\d+\/logs$/, () => (job?.log === undefined ? undefined : new URL("text", url))],
      [/^\/actions\/jobs\/\d+\/text$/, () => job?.log],
      [/^\/check-runs\/\d+\/annotations$/, () => (job?.annotation ? [{ message: job.annotation }] : [])],
    ];
    const path = decodeURIComponent(url.pathname).replace(/^\/repos\/o\/r/, "");
    const [pattern, route] = routes.find(([known]) => known.test(path)) ?? [];
    return route?.(pattern!.exec(path)![1]!);
  }

  #refs() {
    const listing = execFileSync("git", ["-C", this.#bare, "show-ref"], { encoding: "utf8" });
    return [...listing.matchAll(/(\S+) (.+)/g)].map(([, sha, ref = ""]) => ({ ref, object: { sha } }));
  }

  #listRuns(query: URLSearchParams) {
    const filters = Object.entries({ head_sha: "head_sha", branch: "head_branch", event: "event" } as const);
    return this.runs
      .map(({ jobs: _jobs, ...run }) => ({
        head_branch: "main",
        event: "push",
        name: "CI",
        workflow_id: Buffer.from(run.name ?? "CI").readUInt16BE(),
        status: run.conclusion ? "completed" : "in_progress",
        html_url: `https://${HOST}/o/r/actions/runs/${run.id}`,
        ...run,
      }))
      .filter((run) => filters.every(([name, field]) => !query.has(name) || query.get(name) === run[field]))
      .sort((one, other) => other.id - one.id)
      .slice(0, Number(query.get("per_page") ?? 30));
  }

  /** A job's id is its run's with one more digit. */
  #listJobs(runId: number) {
    const { jobs = [] } = this.runs.find(({ id }) => id === runId)!;
    return jobs.map(({ conclusion }, index) => ({ id: runId * 10 + index, name: `test-${index}`, conclusion }));
  }

  #answerQuery({ query, variables }: { query: string; variables: Variables }): object {
    if (query.includes("createPullRequest")) {
      const number = this.pulls.push(variables.input);
      return { createPullRequest: { pullRequest: { id: "PR", url: `https://${HOST}/o/r/pull/${number}` } } };
    }
    const tips = new Map(this.#refs().map(({ ref, object }) => [ref, object.sha]));
    const listOf = (matches: (name: string) => boolean) => ({
      nodes: this.pulls
        .map(({ owner = "o", ...pull }, index) => ({
          number: index + 1,
          state: "OPEN",
          url: `https://${HOST}/o/r/pull/${index + 1}`,
          headRefOid: tips.get(`refs/heads/${pull.headRefName}`),
          headRepositoryOwner: { login: owner },
          headRepository: { name: "r" },
          isCrossRepository: owner !== "o",
          ...pull,
        }))
        .filter(({ headRefName }) => matches(headRefName)),
    });
    if (query.includes("__type")) return {};
    // GitHub's search takes head: as the start of a name.
    if (query.includes("search("))
      return { search: listOf((name) => name.startsWith(/head:(\S+)/.exec(variables.q)![1]!)) };
    if (query.includes("pullRequests("))
      return {
        repository: { pullRequests: listOf((name) => name === (variables.headRefName ?? variables.headBranch)) },
      };
    const repository = { id: "R", name: "r", owner: { login: "o" }, defaultBranchRef: { name: "main" } };
    return query.includes("repo_000") ? { viewer: { login: "o" }, repo_000: repository } : { repository };
  }
}

/** A job's whole log, with its colours and the clean-up after the error. */
export function failedJob(cause: string, conclusion = "failure"): Job {
  const lines = [...Array(2000).fill("installing"), `\x1b[31m${cause}\x1b[0m`, "##[error]The step did not pass."];
  const log = [...lines, ...Array(200).fill("Post job cleanup.")].map(
    (line) => `2030-01-01T09:00:00.1234567Z ${line}\n`,
  );
  return { conclusion, log: log.join("") };
}
