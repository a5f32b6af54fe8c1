import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { markdown } from "../../src/cli/views/inbox-page/markdown.ts";
import { html } from "../../src/cli/views/inbox-page/markup.ts";

const link = (url: string, label: string) => `<a href="${url}" rel="noreferrer">${label}</a>`;

const ROWS: [reply: string, markup: string][] = [
  [
    "## Done\n**All** of *it*,\nin `a*b*`",
    "<h4>Done</h4><p><strong>All</strong> of <em>it</em>,<br />in <code>a*b*</code></p>",
  ],
  [
    "- one\n  - inner\n- two\n\n3. three",
    '<ul><li>one<ul><li>inner</li></ul></li><li>two</li></ul><ol start="3"><li>three</li></ol>',
  ],
  ["```sh\n# <b>\n\n**x**", "<pre># &#60;b&#62;\n\n**x**</pre>"],
  ["| a | b |\n|---|---|\n| 1 | 2 |", "<table><tr><td>a</td><td>b</td></tr><tr><td>1</td><td>2</td></tr></table>"],
  ["> said\r\n> twice", "<blockquote>said<br />twice</blockquote>"],
  ["2 * 3 * 4 in __init__", "<p>2 * 3 * 4 in __init__</p>"],
  ["See https://ci.test/1.", `<p>See ${link("https://ci.test/1", "https://ci.test/1")}.</p>`],
  [
    "[https://bank.test](https://other.test/)",
    `<p>${link("https://other.test/", "https://bank.test")} <span class="dim">(other.test)</span></p>`,
  ],
  ["![logo](https://x.test/a.png)", `<p>${link("https://x.test/a.png", "logo")} <span class="dim">(x.test)</span></p>`],
  ["[a.js](/work/a.js:3)", '<p><code title="/work/a.js:3">a.js</code></p>'],
  ['[x](javascript:alert("1"))', '<p><code title="javascript:alert(&#34;1&#34;)">x</code></p>'],
  ["<img src=x>", "<p>&#60;img src=x&#62;</p>"],
];

describe("a reply on the page", () => {
  for (const [reply, markup] of ROWS)
    it(JSON.stringify(reply), () => assert.equal(html`${markdown(reply)}`.source.replace(/\n +/g, ""), markup));
});
