import { counted } from "../../../base/text.ts";
import { html, type Markup } from "./markup.ts";

/** Files are open until this many lines are on show. */
const LINES_OPEN = 60;
const LONGEST_LINE = 1000;
const LINE_CLASSES: Record<string, string | undefined> = { "+": "added", "-": "removed", "@": "hunk", "\\": "hunk" };

/** A patch as Git prints it, one box to a file. `hide` masks secrets, and sees each file apart. */
export function diffMarkup(patch: string, hide: (text: string) => string): Markup[] {
  let linesOpen = 0;
  return patch
    .split(/(?:^|\n)diff --git /)
    .slice(1)
    .map((file) => {
      const [paths = "", ...lines] = hide(file).replace(/\n$/, "").split("\n");
      const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
      const body = firstHunk < 0 ? [] : lines.splice(firstHunk);
      const facts = lines.filter((line) => !/^(index|---|\+\+\+|similarity|new file mode 100644$) ?/.test(line));
      const count = (sign: string) => body.filter((line) => line.startsWith(sign)).length;
      const isOpen = linesOpen + body.length <= LINES_OPEN;
      if (isOpen) linesOpen += body.length;
      const name = /^a\/(.*) b\/\1$/.exec(paths)?.[1] ?? paths.replace(/^a\/(.*) b\//, "$1 → ");
      const size = html`<span class="plus">+${count("+")}</span> <span class="minus">−${count("-")}</span>`;
      const shown = [...facts.map((line) => html`<span class="hunk">${line}</span>`), ...body.map(lineMarkup)];
      return html`<details class="file" ${isOpen && "open"}>
        <summary><code>${name} ${body.length > 0 && size}</code></summary>
        <pre><code>${shown}</code></pre>
      </details>`;
    });
}

function lineMarkup(line: string): Markup {
  const cut = line.length > LONGEST_LINE && `… (${counted(line.length - LONGEST_LINE, "more character")})`;
  const text = line.slice(0, LONGEST_LINE).replace(/\r$/, "");
  return html`<span class="${LINE_CLASSES[line.charAt(0)]}">${text}${cut}</span>`;
}
