import type { RunRecord } from "../../../task/run.ts";
import { durationOf } from "../run-view.ts";
import { dayAndTime } from "../text-layout.ts";
import { html, type Markup } from "./markup.ts";

/** All timelines of a page cover the same period, so that they can be compared. */
export interface Period {
  from: number;
  to: number;
}

export function verdictOf({ outcome, status }: RunRecord): string {
  return outcome ?? status;
}

export function describeRun(run: RunRecord, now: number): string {
  return `${dayAndTime(Date.parse(run.startedAt), now)} · ${verdictOf(run)} · ${durationOf(run)}`;
}

/** A quiet run is a thin tick, drawn first so that it covers no other. */
export function timeline(runs: readonly RunRecord[], { from, to }: Period): Markup {
  const share = (iso: string) => Math.min(1, Math.max(0, (Date.parse(iso) - from) / (to - from)));
  const place = (iso: string) => `${(1 + 98 * share(iso)).toFixed(2)}%`;
  const oldestFirst = runs.filter((run) => Date.parse(run.finishedAt) >= from).reverse();
  const quiet = oldestFirst.filter((run) => run.outcome === "quiet");
  const others = oldestFirst.filter((run) => run.outcome !== "quiet");
  const mark = (run: RunRecord) => {
    const [start, end] = [place(run.startedAt), place(run.finishedAt)];
    const title = html`<title>${describeRun(run, to)}</title>`;
    return run.outcome === "quiet"
      ? html`<line class="quiet" x1="${start}" x2="${start}" y1="5" y2="11">${title}</line>`
      : html`<line class="span ${verdictOf(run)}" x1="${start}" x2="${end}" y1="8" y2="8">${title}</line>`;
  };
  return html`<svg role="img" aria-label="Timeline of runs">
    <line x1="0" x2="100%" y1="8" y2="8" />
    ${[...quiet, ...others].map(mark)}
  </svg>`;
}

export function axis({ from, to }: Period): Markup {
  const labels = [from, (from + to) / 2, to].map((instant) => html`<span>${dayAndTime(instant, to)}</span>`);
  return html`<div class="axis">${labels}</div>`;
}
