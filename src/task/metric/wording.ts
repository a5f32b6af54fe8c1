// A metric's numbers, as the user and Codex read them.
import { withCommas } from "../../base/text.ts";
import { courseOf, type MetricProgress } from "./metric.ts";

const USUAL_DIGITS = 4;
const MOST_DIGITS = 15;
const BARS = "▁▂▃▄▅▆▇█";
const WIDEST_SPARKLINE = 60;

/** The digits before the point are all shown. */
export function formatNumber(value: number, digits = USUAL_DIGITS): string {
  const size = Math.abs(value);
  const text = String(size >= 10 ** digits ? Math.round(size) : Number(size.toPrecision(digits)));
  return (value < 0 ? "−" : "") + text.replace(/^\d+/, (whole) => withCommas(Number(whole)));
}

/** `412 → 287 (−30%)`, with as many digits as tell the two apart. */
export function describeMove(from: number, to: number): string {
  let digits = USUAL_DIGITS;
  while (from !== to && digits < MOST_DIGITS && formatNumber(from, digits) === formatNumber(to, digits)) digits++;
  const move = `${formatNumber(from, digits)} → ${formatNumber(to, digits)}`;
  // A share of zero, or one across it, says nothing.
  if (from === to || from === 0 || from * to < 0) return move;
  const percent = Math.abs((to - from) / from) * 100;
  // Only a number that is gone altogether has lost 100%.
  const isNearlyAll = to !== 0 && Math.abs(to) < Math.abs(from) && percent >= 99.5;
  const shown = isNearlyAll ? Math.floor(percent * 10) / 10 : percent < 10 ? percent : Math.round(percent);
  return `${move} (${to < from ? "−" : "+"}${formatNumber(shown, isNearlyAll ? 3 : 2)}%)`;
}

export function describeMetric({ first, standing, hasBaseMoved }: MetricProgress): string {
  if (first === standing.value) return `still ${formatNumber(first)}`;
  return describeMove(first, standing.value) + (hasBaseMoved ? " on a base that has moved" : "");
}

export function sparkline(progress: MetricProgress): string | undefined {
  const course = courseOf(progress).slice(-WIDEST_SPARKLINE);
  const [least, most] = [Math.min(...course), Math.max(...course)];
  const bar = (value: number) => BARS[Math.round(((value - least) / (most - least)) * (BARS.length - 1))];
  return least === most ? undefined : course.map(bar).join("");
}
