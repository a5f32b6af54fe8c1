// The inbox as one page, with no script and nothing to fetch.
import { createHash } from "node:crypto";
import { counted, oneLine, withCommas } from "../../../base/text.ts";
import { DAY, MINUTE } from "../../../schedule/duration.ts";
import { describeChange } from "../../../task/change.ts";
import { INBOX_SECTIONS, type InboxSection, withProgress } from "../../../task/inbox-rows.ts";
import { billable, type RunRecord } from "../../../task/run.ts";
import type { Task } from "../../../task/task.ts";
import type { Session } from "../../session.ts";
import type { InboxContents, Remark } from "../inbox-contents.ts";
import {
  accountOf,
  featuredRun,
  type Hide,
  type RedCheck,
  redCheckOf,
  repeatsReply,
  replyOf,
  runsBehind,
  runsSince,
  secretHider,
} from "../inbox-details.ts";
import { describeWaiting } from "../inbox-line.ts";
import type { ShownRow } from "../inbox-row-view.ts";
import { describeTotals, SECTION_TITLES } from "../inbox-view.ts";
import { describeEntry, isInJournal } from "../journal-view.ts";
import { projectNames } from "../project.ts";
import { dayAndTime, localTime } from "../text-layout.ts";
import { metricChart } from "./chart.ts";
import { diffMarkup } from "./diff.ts";
import { markdown } from "./markdown.ts";
import { type Content, html, type Markup } from "./markup.ts";
import { type Diff, readDiffs } from "./read-diffs.ts";
import { STYLE } from "./style.ts";
import { axis, describeRun, type Period, timeline, verdictOf } from "./timeline.ts";

const CARDS_PER_SECTION = 100;
/** In a longer section each card is folded to a few lines, unless it asks a question. */
const OPEN_CARDS = 5;
const RUNS_LISTED = 6;
/** A longer reply is folded, so that one task does not push the others off the screen. */
const SHORT_REPLY = { characters: 900, lines: 16 };
const LEGEND = ["changed", "reported", "quiet", "blocked", "failed"];

interface Page {
  session: Session;
  now: number;
  period: Period;
  tasks: Map<string, Task>;
  runs: Map<string, RunRecord[]>;
  diffs: Map<string, Diff>;
  projects: Map<string, string> | undefined;
  hide: Hide;
}

export async function inboxPage(session: Session, contents: InboxContents): Promise<string> {
  const { store } = session;
  const { now, rows, totals } = contents;
  const since = totals.since === Infinity ? now - DAY : totals.since;
  const listed = new Set(INBOX_SECTIONS.flatMap((section) => rows[section].map((row) => row.taskId)));
  const shown = INBOX_SECTIONS.flatMap((section) => rows[section].slice(0, CARDS_PER_SECTION));
  const live = new Map(contents.tasks.map((task) => [task.id, task]));
  const tasks = shown.flatMap(({ taskId }) => live.get(taskId) ?? store.require(taskId));
  const others = contents.tasks
    .filter(({ id, status }) => !listed.has(id) && status.last && status.last.at >= since)
    .slice(0, CARDS_PER_SECTION);
  const runs = new Map([
    ...shown.map((row) => [row.taskId, runsBehind(store, row, since)] as const),
    ...others.map(({ id }) => [id, runsSince(store, id, since)] as const),
  ]);
  const starts = [...runs.values()].flatMap((list) => list.slice(-1)).map((run) => Date.parse(run.startedAt));
  const page: Page = {
    session,
    now,
    period: { from: Math.min(now - MINUTE, ...starts.map((start) => Math.max(since, start))), to: now },
    tasks: new Map(tasks.map((task) => [task.id, task])),
    runs,
    diffs: await readDiffs(session, tasks),
    projects: projectNames(tasks.map((task) => task.spec.cwd)),
    hide: secretHider(session, tasks),
  };
  const styleHash = createHash("sha256").update(STYLE).digest("base64");
  return [
    `<!doctype html><html lang="en"><head><meta charset="utf-8">`,
    `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${styleHash}'; base-uri 'none'; form-action 'none'">`,
    `<meta name="viewport" content="width=device-width, initial-scale=1">`,
    html`<title>${describeWaiting(rows) || "Nothing waits"} · codex-loop</title>`.source,
    `<style>${STYLE}</style></head><body>`,
    body(page, contents, others).source,
    `</body></html>\n`,
  ].join("\n");
}

function headline({ rows: { needsYou, ready, failed, findings } }: InboxContents): string {
  const verb = (count: number, one: string, several: string) => (count === 1 ? one : several);
  if (needsYou.length > 0) return `${counted(needsYou.length, "task")} ${verb(needsYou.length, "needs", "need")} you`;
  if (ready.length > 0) return `${counted(ready.length, "change")} to review`;
  if (failed.length > 0) return `${counted(failed.length, "task")} failed`;
  return findings.length > 0 ? `${counted(findings.length, "finding")} to read` : "Nothing waits for you";
}

function body(page: Page, contents: InboxContents, others: readonly Task[]): Markup {
  const { rows, now } = contents;
  const tile = (section: InboxSection) => {
    const label = html`<b>${withCommas(rows[section].length)}</b>${SECTION_TITLES[section]}`;
    return rows[section].length > 0
      ? html`<a class="${section}" href="#${section}">${label}</a>`
      : html`<a class="none">${label}</a>`;
  };
  const notice = ({ text, command }: Remark) =>
    html`<p class="notice">${page.hide(text)} ${command && commandMarkup(command)}</p>`;
  const canClear = rows.failed.length + rows.findings.length > 0;
  const clear = commandMarkup(page.session.command(contents.here ? "inbox clear --here" : "inbox clear"));
  const legend = LEGEND.map((verdict) => html`<span class="${verdict}">${verdict}</span> `);
  return html`<header>
      <p class="dim">codex-loop inbox · ${localTime(now).replace(/:\d\d /, " ")}</p>
      <h1>${headline(contents)}</h1>
      <p class="dim">${describeTotals(contents)}</p>
      ${contents.stoppages.map(notice)}
      <nav>${INBOX_SECTIONS.map(tile)}</nav>
    </header>
    <main>
      ${INBOX_SECTIONS.map((section) => sectionMarkup(page, section, rows[section]))} ${runningMarkup(page, contents)}
      ${othersMarkup(page, others)} ${contents.omissions.map(notice)}
    </main>
    <footer class="dim">
      ${page.runs.size > 0 && html`<p class="legend">${legend}</p>`} ${canClear && html`<p>Once read: ${clear}</p>`}
    </footer>`;
}

function commandMarkup(command: string): Markup {
  return html`<code class="command">${command}</code>`;
}

function sectionMarkup(page: Page, section: InboxSection, rows: readonly ShownRow[]): Content {
  if (rows.length === 0) return undefined;
  const isFolded = section !== "needsYou" && rows.length > OPEN_CARDS;
  const more = rows.length - CARDS_PER_SECTION;
  return html`<section id="${section}" class="${section}">
    <h2>${SECTION_TITLES[section]}</h2>
    ${rows.slice(0, CARDS_PER_SECTION).map((row) => card(page, section, row, isFolded))}
    ${more > 0 && html`<p class="dim">And ${withCommas(more)} more. codex-loop inbox lists them all.</p>`}
  </section>`;
}

function card(page: Page, section: InboxSection, row: ShownRow, isFolded: boolean): Markup {
  const { session, hide, now, period } = page;
  const task = page.tasks.get(row.taskId)!;
  const runs = page.runs.get(row.taskId) ?? [];
  const featured = featuredRun(runs, section, row);
  const reply = featured ? accountOf(session.store, task, featured, hide) : "";
  const standing = row.size === undefined ? row.text : withProgress(task, row.size);
  const text = html`<span class="${row.size && row.isRed && "minus"}">${hide(standing)}</span>`;
  const remarks = row.work
    ? row.remarks.map((remark) => html`<span class="dim remark">${hide(remark)}</span>`)
    : row.remarks.length > 0 && html`<span class="dim">(${hide(row.remarks.join("; "))})</span>`;
  const warnings = row.warnings.map((warning) => html`<span class="warning">${hide(warning)}</span> `);
  const commands = row.commands.map((words) => commandMarkup(session.command(words)));
  const diff = page.diffs.get(row.taskId);
  const header = html`<header>
    <h3>${row.title ? hide(row.title) : row.name}</h3>
    <span class="dim">${[row.title && row.name, page.projects?.get(row.cwd)].filter(Boolean).join(" · ")}</span>
    <time class="dim">${dayAndTime(row.at, now)}</time>
  </header>`;
  const prompt = html`<p class="prompt dim">${oneLine(hide(task.spec.prompt), 200)}</p>`;
  const lead =
    repeatsReply(section, row, reply) && isShort(reply)
      ? [replyMarkup(reply), remarks && html`<p>${remarks}</p>`]
      : [html`<p class="lead">${text} ${remarks} ${warnings}</p>`, !isInJournal(task, reply) && replyMarkup(reply)];
  const rest = html`${prompt} ${lead} ${metricChart(task.status.progress?.metric)} ${journalMarkup(task, hide)}
  ${checkMarkup(redCheckOf(session.store.root, task, runs, hide))} ${diff && diffMarkup(diff.patch, hide)}
  ${diff?.problem && html`<p class="dim">${hide(diff.problem)}</p>`}
  ${commands.length > 0 && html`<p class="commands">${commands}</p>`}
  ${runs.length > 0 && [html`<div>${timeline(runs, period)}${axis(period)}</div>`, runList(page, task, runs, featured)]}`;
  if (!isFolded) return html`<article>${header}${rest}</article>`;
  const summary = html`<summary>
    ${header} ${section !== "findings" && !row.title && prompt}
    <p class="gist">${text} ${remarks}</p>
    ${warnings}
  </summary>`;
  return html`<article><details class="folded">${summary}${rest}</details></article>`;
}

function journalMarkup({ status }: Task, hide: Hide): Content {
  const rows = (status.progress?.journal ?? []).map((entry) => {
    const { verdict, text } = describeEntry(entry);
    return html`<dt class="${entry.why ? "blocked" : "changed"}">${verdict}</dt>
      <dd>${hide(text)}</dd>`;
  });
  return rows.length > 0 && html`<dl class="journal">${rows}</dl>`;
}

function checkMarkup(check: RedCheck | undefined): Content {
  if (!check) return undefined;
  return html`<details class="file check" open>
    <summary><code>${check.command}</code> exited with status ${check.exitCode}</summary>
    <pre>${check.output}</pre>
  </details>`;
}

function isShort(reply: string): boolean {
  return reply.length <= SHORT_REPLY.characters && reply.split("\n").length <= SHORT_REPLY.lines;
}

function replyMarkup(reply: string): Content {
  if (reply === "") return undefined;
  const whole = html`<div class="reply">${markdown(reply)}</div>`;
  return isShort(reply)
    ? whole
    : html`<details>
        <summary>The whole reply</summary>
        ${whole}
      </details>`;
}

function runList(
  { session, hide, now }: Page,
  task: Task,
  runs: readonly RunRecord[],
  featured: RunRecord | undefined,
): Markup {
  const told = runs.filter((run) => run.outcome !== "quiet");
  const tokens = runs.reduce((sum, run) => sum + billable(run.tokens), 0);
  const quiet = runs.length > told.length && ` · ${withCommas(runs.length - told.length)} quiet`;
  const entry = (run: RunRecord) =>
    html`<div class="run ${verdictOf(run)}">
      <p class="dim">${describeRun(run, now)}${run.change && ` · ${describeChange(run.change, run.check)}`}</p>
      ${run.reason && html`<p>${oneLine(hide(run.reason), 600)}</p>`}
      ${run !== featured && replyMarkup(replyOf(session.store.root, task, run, hide))}
    </div>`;
  const more = told.length - RUNS_LISTED;
  return html`<details>
    <summary>${counted(runs.length, "run")}${quiet} · ${counted(tokens, "token")}</summary>
    ${told.slice(0, RUNS_LISTED).map(entry)}
    ${more > 0 && html`<p class="dim">And ${counted(more, "earlier run")}.</p>`}
  </details>`;
}

function runningMarkup({ hide, now }: Page, { running }: InboxContents): Content {
  if (running.length === 0) return undefined;
  const line = ({ name, prompt, since }: (typeof running)[number]) =>
    html`<div class="other">
      <span>${name}</span
      ><span class="prompt dim">since ${dayAndTime(since, now)} · ${oneLine(hide(prompt), 200)}</span>
    </div>`;
  return html`<section>
    <h2>Still running</h2>
    <article>${running.slice(0, CARDS_PER_SECTION).map(line)}</article>
  </section>`;
}

function othersMarkup({ runs, period }: Page, others: readonly Task[]): Content {
  if (others.length === 0) return undefined;
  const line = ({ id }: Task) =>
    html`<div class="other"><span>${id}</span>${timeline(runs.get(id) ?? [], period)}</div>`;
  return html`<section>
    <h2>Also ran</h2>
    <article>
      ${others.map(line)}
      <div class="other"><span></span>${axis(period)}</div>
    </article>
  </section>`;
}
