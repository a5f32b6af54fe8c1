export const STYLE = `
:root { color-scheme: light dark; --page: #f6f5f1; --card: #fff; --well: #f4f3ef; --line: #e2e0d9; --text: #1f2226;
  --dim: #62676e; --amber: #955c00; --green: #1a7340; --red: #bd2c2c; --blue: #2260b8; --grey: #a4a8ae;
  --added: #e3f5e8; --removed: #fdeaea; --mono: ui-monospace, Menlo, Consolas, monospace }
@media (prefers-color-scheme: dark) {
  :root { --page: #131519; --card: #1c1f25; --well: #15171c; --line: #2f343c; --text: #e5e7ea; --dim: #9aa1ab;
    --amber: #edb455; --green: #62c98a; --red: #f3837d; --blue: #7db1f7; --grey: #5d646e; --added: #16301f;
    --removed: #3a1d1f }
}
* { box-sizing: border-box }
body { max-width: 56rem; margin: 0 auto; padding: 2rem 1rem 3rem; background: var(--page); color: var(--text);
  font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere; -webkit-text-size-adjust: 100% }
h1, h2, h3, p, pre { margin: 0 }
h1 { font-size: 1.75rem; line-height: 1.2; letter-spacing: -.02em; margin: .2rem 0 .3rem }
h2 { margin: 2.2rem 0 .7rem; font-size: .8rem; letter-spacing: .09em; text-transform: uppercase; color: var(--tone, var(--dim)) }
h3 { font-size: 1.05rem }
code, pre { font: .82rem/1.55 var(--mono) }
.dim { color: var(--dim); font-size: .86rem }
.needsYou, .blocked, .limited, .interrupted { --tone: var(--amber) }
.ready, .changed { --tone: var(--green) }
.failed, .timed-out { --tone: var(--red) }
.findings, .reported, .succeeded { --tone: var(--blue) }
.quiet, .skipped, .cancelled, .none { --tone: var(--grey) }
nav { display: grid; grid-template-columns: repeat(4, 1fr); gap: .5rem; margin-top: 1.2rem }
nav a, article, .notice { background: var(--card); border: 1px solid var(--line); border-radius: .7rem }
nav a { padding: .6rem .2rem; text-align: center; color: var(--dim); font-size: .82rem; text-decoration: none }
nav b { display: block; font-size: 1.7rem; line-height: 1.2; color: var(--tone) }
.notice { margin-top: 1rem; padding: .7rem 1rem; border-color: var(--amber) }
article { margin-bottom: .7rem; padding: .9rem 1rem; border-left: 4px solid var(--tone, var(--line)) }
article > * + *, .folded > * + * { margin-top: .6rem }
article header { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 .6rem }
article header time { margin-left: auto }
.folded > summary { display: block; padding: 0; color: inherit; font-size: .94rem }
.folded > summary::-webkit-details-marker { display: none }
.folded h3::before { content: "▸ "; color: var(--dim) }
.folded[open] h3::before { content: "▾ " }
.folded[open] > summary > :not(header) { display: none }
article:has(.folded) { padding-block: .55rem; margin-bottom: .4rem }
.folded .prompt { margin-top: 0 }
.prompt, .gist { margin-top: 0; overflow: hidden; white-space: nowrap; text-overflow: ellipsis }
.needsYou .lead, .ready .lead, .failed .lead { font-weight: 600 }
.warning { display: inline-block; padding: 0 .5rem; border: 1px solid; border-radius: .4rem; color: var(--amber);
  font-size: .86rem; font-weight: 600 }
.warning::before { content: "⚠ " }
.remark { display: block; font-weight: 400 }
.journal { display: grid; grid-template-columns: max-content 1fr; gap: 0 1rem; margin-bottom: 0; font-size: .9rem }
.journal dt { color: var(--tone) } .journal dd { margin: 0 }
.reply { font-size: .94rem }
.reply > * { margin: 0 } .reply > * + * { margin-top: .5rem }
.reply ul, .reply ol { padding-left: 1.4rem }
.reply a { color: var(--blue) }
.reply pre { padding: .5rem .7rem; background: var(--well); border-radius: .4rem; white-space: pre-wrap }
.reply blockquote { padding-left: .8rem; border-left: 2px solid var(--line); color: var(--dim) }
.reply table { border-collapse: collapse } .reply tr:first-child { font-weight: 600 }
.reply td { padding: .15rem .6rem; border: 1px solid var(--line) }
.reply code { background: var(--well); border-radius: .25rem; padding: .05rem .25rem }
.commands { display: flex; flex-wrap: wrap; gap: .4rem }
.command { padding: .25rem .55rem; background: var(--well); border: 1px solid var(--line); border-radius: .4rem;
  -webkit-user-select: all; user-select: all }
.notice .command { display: inline-block }
svg { display: block; width: 100%; height: 16px; overflow: visible }
svg line { stroke: var(--line); stroke-width: 2 }
svg line[class] { stroke: var(--tone); stroke-width: 3; stroke-linecap: round }
svg line.span[class] { stroke-width: 10 }
.axis { display: flex; justify-content: space-between; gap: 1rem; font-size: .72rem; color: var(--dim) }
.chart { display: flex; gap: .6rem }
.chart .axis { flex-direction: column; text-align: right; white-space: nowrap }
.chart svg { height: 9rem; min-width: 0 }
.chart circle { fill: var(--tone) }
summary { cursor: pointer; padding: .25rem 0; color: var(--dim); font-size: .86rem }
.run { margin: .4rem 0 .4rem .3rem; padding-left: .8rem; border-left: 2px solid var(--tone) }
.file { border: 1px solid var(--line); border-radius: .5rem; overflow: hidden }
.file summary { padding: .45rem .7rem; background: var(--well); color: var(--text) }
.file pre { white-space: pre-wrap; tab-size: 4 }
.file pre span { display: block; padding: 0 .7rem 0 calc(.7rem + 2ch); text-indent: -2ch }
.check { border-color: var(--red) } .check summary { color: var(--red) } .check pre { padding: .5rem .7rem }
.added { background: var(--added) } .removed { background: var(--removed) } .hunk { color: var(--dim) }
.plus { color: var(--green) } .minus { color: var(--red) }
.other { display: grid; grid-template-columns: minmax(0, 1fr) 3fr; gap: 1rem; align-items: center }
footer { margin-top: 2rem; display: grid; gap: .7rem; justify-items: start }
.legend span { margin-right: .8rem; white-space: nowrap }
.legend span::before { content: "● "; color: var(--tone) }
`;
