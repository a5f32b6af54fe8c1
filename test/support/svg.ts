// Draws terminal output as an SVG that GitHub shows: static text, with no script and nothing to fetch.
import { stripVTControlCharacters } from "node:util";

const COLUMNS = 80;
const CELL = { width: 8.4, height: 18 };
const MARGIN = 18;
/** By SGR code. The picture has a background of its own, so it reads the same on a light page and on a dark one. */
const STYLES: Record<string, Record<string, string>> = {
  1: { "font-weight": "bold" },
  2: { fill: "#9198a1" },
  31: { fill: "#ff7b72" },
  32: { fill: "#56d364" },
  33: { fill: "#e3b341" },
  36: { fill: "#56d4dd" },
};

function escape(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Each word is placed at its column, so the columns line up in whichever monospace font the reader has. */
function lineMarkup(line: string, row: number): string {
  const spans: string[] = [];
  let style: Record<string, string> = {};
  let column = 0;
  for (const [token, code] of line.matchAll(/\x1b\[(\d*)m|[^\x1b ]+| /g)) {
    if (code !== undefined) {
      style = Number(code) === 0 ? {} : { ...style, ...STYLES[code] };
      continue;
    }
    const attributes = Object.entries({ x: (MARGIN + column * CELL.width).toFixed(1), ...style });
    const opening = attributes.map(([name, value]) => ` ${name}="${value}"`).join("");
    if (token !== " ") spans.push(`<tspan${opening}>${escape(token)}</tspan>`);
    column += Array.from(token).length;
  }
  if (column > COLUMNS) throw new Error(`This line is over ${COLUMNS} columns: ${stripVTControlCharacters(line)}`);
  return `<text y="${MARGIN + row * CELL.height + 13}">${spans.join(" ")}</text>`;
}

export function terminalSvg(title: string, lines: readonly string[]): string {
  const width = 2 * MARGIN + COLUMNS * CELL.width;
  const height = 2 * MARGIN + lines.length * CELL.height;
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">
<title>${escape(title)}</title>
<rect x="0.5" y="0.5" width="${width - 1}" height="${height - 1}" rx="8" fill="#151b23" stroke="#3d444d"/>
<g font-family="ui-monospace, SFMono-Regular, Menlo, 'DejaVu Sans Mono', 'Liberation Mono', Consolas, monospace" font-size="14" fill="#e6edf3">
${lines.flatMap((line, row) => (line ? lineMarkup(line, row) : [])).join("\n")}
</g>
</svg>
`;
}
