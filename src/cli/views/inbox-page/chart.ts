// A metric over the night: a line for the kept files, and a dot for each try.
import { courseOf, type MetricProgress } from "../../../task/metric/metric.ts";
import { describeMetric, formatNumber } from "../../../task/metric/wording.ts";
import { type Content, html } from "./markup.ts";

export function metricChart(progress: MetricProgress | undefined): Content {
  if (!progress?.tries.length) return undefined;
  const { tries } = progress;
  const course = courseOf(progress);
  const values = [...course, ...tries.map(({ value }) => value)];
  // One wild try would flatten the line, so it is drawn at the edge.
  const reach = Math.max(...course) - Math.min(...course) || Infinity;
  const least = Math.max(Math.min(...values), Math.min(...course) - reach);
  const most = Math.min(Math.max(...values), Math.max(...course) + reach);
  const x = (index: number) => percent(1 + (98 * index) / tries.length);
  const y = (value: number) =>
    percent(most === least ? 50 : 6 + 88 * Math.min(1, Math.max(0, (most - value) / (most - least))));
  const step = ({ value, isKept }: (typeof tries)[number], index: number) => {
    const [from, to, level] = [x(index), x(index + 1), y(course[index]!)];
    return html`<line class="changed" x1="${from}" x2="${to}" y1="${level}" y2="${level}" />
      ${isKept && html`<line class="changed" x1="${to}" x2="${to}" y1="${level}" y2="${y(value)}" />`}`;
  };
  const dot = ({ value, isKept }: (typeof tries)[number], index: number) =>
    html`<circle class="${isKept ? "changed" : "none"}" cx="${x(index + 1)}" cy="${y(value)}" r="4">
      <title>${formatNumber(value)}, ${isKept ? "kept" : "dropped"}</title>
    </circle>`;
  return html`<div class="chart">
    <div class="axis"><span>${formatNumber(most)}</span><span>${formatNumber(least)}</span></div>
    <svg role="img" aria-label="The metric: ${describeMetric(progress)}">${tries.map(step)}${tries.map(dot)}</svg>
  </div>`;
}

function percent(value: number): string {
  return `${value.toFixed(2)}%`;
}
