// The Markdown that Codex writes, as markup. All of its text goes through `html`, so none can become a tag.
import { type Content, html } from "./markup.ts";

const FENCE = /^\s*(`{3,}|~{3,})[^`]*$/;
const ITEM = /^(\s*)([-*+]|\d{1,9}[.)])\s+(.*)/;
const HEADING = /^#{1,6}\s+(.*)/;
const QUOTE = /^\s*> ?/;
const TABLE_ROW = /^\s*\|.*\|\s*$/;
const TABLE_RULE = /^[\s|:-]+$/;
const INLINE = new RegExp(
  [
    /(?<ticks>`+)(?<code>.+?)\k<ticks>(?!`)/,
    /!?\[(?<label>[^[\]]+)\]\((?<target><[^<>]+>|(?:[^\s()]|\([^\s()]*\))+)\)/,
    /(?<url>https?:\/\/[^\s<>"`]*[^\s<>"`.,;:!?')\]*])/,
    /\*\*(?<strong>\S(?:.*?\S)??)\*\*/,
    /(?<![\w*])\*(?<emphasis>[^\s*](?:[^*]*[^\s*])?)\*(?![\w*])/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

export function markdown(text: string): Content[] {
  const lines = text.split(/\r?\n/);
  const takeWhile = (belongs: (line: string) => boolean) => {
    const end = lines.findIndex((line) => !belongs(line));
    return lines.splice(0, end < 0 ? lines.length : end);
  };
  const blocks: Content[] = [];
  while (lines.length > 0) {
    const line = lines[0]!;
    const fence = FENCE.exec(line)?.[1];
    if (line.trim() === "") lines.shift();
    else if (fence) {
      lines.shift();
      blocks.push(html`<pre>${takeWhile((next) => !next.trim().startsWith(fence)).join("\n")}</pre>`);
      lines.shift();
    } else if (HEADING.test(line)) blocks.push(html`<h4>${inline(lines.shift()!.replace(HEADING, "$1"))}</h4>`);
    else if (ITEM.test(line))
      blocks.push(list(takeWhile((next) => ITEM.test(next) || (/^\s+\S/.test(next) && !FENCE.test(next)))));
    else if (TABLE_ROW.test(line)) blocks.push(table(takeWhile((next) => TABLE_ROW.test(next))));
    else if (QUOTE.test(line)) {
      const quoted = takeWhile((next) => QUOTE.test(next)).map((next) => next.replace(QUOTE, ""));
      blocks.push(html`<blockquote>${withBreaks(quoted)}</blockquote>`);
    } else blocks.push(html`<p>${withBreaks(takeWhile(isProse))}</p>`);
  }
  return blocks;
}

function isProse(line: string): boolean {
  return line.trim() !== "" && ![FENCE, HEADING, ITEM, TABLE_ROW, QUOTE].some((start) => start.test(line));
}

function withBreaks(lines: readonly string[]): Content {
  return lines.map((line, index) => [index > 0 && html`<br />`, inline(line)]);
}

/** An item holds the lines below it that are indented further than the list's first. */
function list(lines: readonly string[]): Content {
  const [, indent = "", marker = ""] = ITEM.exec(lines[0]!)!;
  const items: string[][] = [];
  for (const line of lines) {
    const [, spaces, , text = ""] = ITEM.exec(line) ?? [];
    if (spaces !== undefined && spaces.length <= indent.length) items.push([text]);
    else items.at(-1)!.push(line);
  }
  const markup = items.map(([text = "", ...below]) => html`<li>${inline(text)}${markdown(below.join("\n"))}</li>`);
  return /\d/.test(marker)
    ? html`<ol start="${parseInt(marker)}">
        ${markup}
      </ol>`
    : html`<ul>
        ${markup}
      </ul>`;
}

function table(lines: readonly string[]): Content {
  const cellsOf = (line: string) =>
    line
      .trim()
      .slice(1, -1)
      .split(/(?<!\\)\|/);
  const row = (line: string) =>
    html`<tr>
      ${cellsOf(line).map((cell) => html`<td>${inline(cell.trim())}</td>`)}
    </tr>`;
  return html`<table>
    ${lines.filter((line) => !TABLE_RULE.test(line)).map(row)}
  </table>`;
}

function inline(text: string): Content[] {
  const parts: Content[] = [];
  let end = 0;
  for (const match of text.matchAll(INLINE)) {
    parts.push(text.slice(end, match.index), span(match.groups!));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

function span({ code, label, target = "", url, strong, emphasis = "" }: Record<string, string | undefined>): Content {
  if (code !== undefined) return html`<code>${code}</code>`;
  if (label !== undefined) return link(label.replaceAll("`", ""), target.replace(/^<|>$/g, ""));
  if (url !== undefined) return link(url, url);
  return strong === undefined ? html`<em>${inline(emphasis)}</em>` : html`<strong>${inline(strong)}</strong>`;
}

/** Only a web address becomes a link, and its host is always on show, since a reply can quote a stranger. */
function link(label: string, target: string): Content {
  const url = URL.parse(target);
  if (!url || !/^https?:$/.test(url.protocol)) return html`<code title="${target}">${label}</code>`;
  const isPlain = label.startsWith(`${url.origin}/`) || label === url.origin;
  const host = !isPlain && [" ", html`<span class="dim">(${url.host})</span>`];
  return [html`<a href="${url.href}" rel="noreferrer">${label}</a>`, host];
}
