// Words such as "every few hours", which suggest a cadence but give no exact one. Each comes with a cadence to offer.
import { didYouMean } from "../base/suggest.ts";
import { DAY_NAMES } from "./cron.ts";
import { UNIT } from "./duration.ts";
import { isCommanding, isPreposition } from "./intent.ts";
import { DAY_NAME, matchAt, SPELT, TIME } from "./phrase.ts";
import type { Sentence } from "./sentence.ts";

interface Vague {
  from: number;
  to: number;
  instead: string;
}

const { raw } = String;
const ANY_UNIT = `(?:${UNIT}|ms|milliseconds?|mos?|months?|y|yrs?|years?)`;
const SOME = `(?:a )?(?:few|couple(?: of)?|several|some|many|multiple|[nx])`;

const ANYWHERE = [
  raw`(?:every|each|evry|evey|ever|eveyr|per|in) ?(?:(?:about|around|roughly|~) ?)?(?:${SOME} |(?:[\d.~][\d.,/⁄+-]{0,11}|${SPELT})(?: ?(?:-|to|or) ?(?:\d+|${SPELT}))?(?:ish)? ?)${ANY_UNIT}(?:\d\d?|-?ish)?`,
  `${SOME} times (?:an?|per|each|every) [a-z]+`,
  `every (?:so often|now and (?:then|again)|once in a while|other ${ANY_UNIT}|sprint)|from time to time|once in a while`,
  "periodically|regularly|occasionally|(?:at|on a) regular (?:intervals|basis)|(?:around|round) the clock",
  "every (?:[a-z]+ )?(?:seconds|minutes|mins|hours|days|weeks|months)",
  raw`\*/\d+|interval[ =]\d+ ?${UNIT}`,
].join("|");
/** The patterns are slow to compile, so each is tried only at a word that could open it. */
const ANYWHERE_OPENS =
  /^(e[av]|per|in(\d|~|$|terval)|[anx]$|few|couple|several|some|many|multiple|from|once|regularly|occ|at$|on$|a?round|\*)/;
const AT_START_OPENS = /^([^a-z]|loop|repeat|wait|now|right|just|imm|asap|cron|tz=|sun|mon|tue|wed|thu|fri|sat)/;
/** These words are as often part of the prompt, so they count only where a cadence would stand. */
const AT_AN_EDGE = [
  "continuously|continually|constantly|repeatedly|frequently|often|later(?: today)?|soon|in a (?:bit|while)|all (?:day|night)",
  "(?:at |by )?(?:the )?(?:end of (?:the |each |every )?(?:day|week|month)|eod|lunch(?:time)?|dawn|sunrise|sunset)",
  "mornings|afternoons|evenings|nights|(?:this|next) weekend",
  raw`24/7|non-?stop|on the hour|at (?:[01]\d|2[0-3])[03]0|(?<=^|me |us )in \d\d?(?! [a-z]+s\b)`,
].join("|");
const AT_START = raw`(?:right )?now(?! (?:that|and))|right away|just once|immediately|asap|-?[\d.,/⁄~+-]{1,12}(?:${ANY_UNIT}\d{0,2}|[^\W\d_bgkp])|(?:loop|repeat|wait) \d+ ?${UNIT}|[\d.,/⁄~+-]{1,12} ${ANY_UNIT}(?! (?:ago|of))|[\d.]+[mh][:,/]\S+|\d+ \d+|${DAY_NAME}[,/-]\S+ (?:at )?${TIME}|(?:cron_)?tz=\S+|cron:? \S*[\d*]\S*`;
const COUNTED = raw`(?:every|each) (?:\d\d?|1[0-8]0|(?!one\b)${SPELT})(?: [a-z]+)?`;
const WITHOUT_EVERY = ["hourly", "daily", "weekly", "weekdays", "tomorrow"];
const AFTER_EVERY = ["minute", "hour", "morning", "evening", "night", "weekday", "weekend", ...DAY_NAMES];

/** The sign that starts at a word, if any. `opens` says that no more than a cadence comes before it. */
export function vagueAt(sentence: Sentence, from: number, opens: boolean): Vague | undefined {
  const { folded, words } = sentence;
  const place = words[from]!.foldedStart;
  const find = (pattern: string): Vague | undefined => {
    const text = matchAt(pattern, folded, place);
    return text === undefined
      ? undefined
      : { from, to: sentence.wordAt(place + text.length, from), instead: nearestTo(text) };
  };
  const previous = sentence.plain(from - 1);
  const word = sentence.plain(from);
  const atEdge = find(AT_AN_EDGE);
  return (
    (ANYWHERE_OPENS.test(word) ? find(ANYWHERE) : undefined) ??
    (/^(every|each)$/.test(word) && !isPreposition(previous) ? find(COUNTED) : undefined) ??
    (atEdge && (opens || (atEdge.to === words.length && !/^(so|too|how|for|of)$/.test(previous)))
      ? atEdge
      : undefined) ??
    misspelt(sentence, from, opens) ??
    (opens && AT_START_OPENS.test(word) ? (find(AT_START) ?? bareNumber(sentence, from)) : undefined)
  );
}

/** The cadence that is offered for words such as "now". */
export const AT_ONCE = "in 1s";

function nearestTo(text: string): string {
  const words = text.toLowerCase();
  if (/^(now|right|just|imm|asap)/.test(words)) return AT_ONCE;
  if (/^(later|soon|in )/.test(words)) return "in 30m";
  if (/^at \d{4}/.test(words)) return `${words.slice(0, -2)}:${words.slice(-2)}`;
  if (/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*[,/-]/.test(words)) return "mon,fri 9:00";
  if (words === "24/7") return "10m";
  if (/times \w+ day/.test(words)) return "3 times a day";
  if (/mornings|dawn|sunrise/.test(words)) return "daily 9:00";
  if (/afternoons|evenings|nights|end of|eod|lunch|sunset/.test(words)) return "daily 17:00";
  if (/mo(nth)?s?$/.test(words)) return "monthly on the 1st at 9:00";
  const unit = /(?:\d|\b)([hdw])(?:ours?|rs?|ays?|eeks?)?\d*\b/.exec(words)?.[1] ?? "m";
  const count = /[1-9]\d{0,2}/.exec(words)?.[0] ?? (unit === "m" ? "10" : "2");
  return (words.startsWith("wait") ? "in " : "") + count + unit;
}

/** The 5 of "5 run the tests", but not of "5 tests are red". */
function bareNumber(sentence: Sentence, from: number): Vague | undefined {
  const number = sentence.plain(from);
  if (!/^\d{1,4}$/.test(number) || /\.$|\)$/.test(sentence.slice(from, from + 1))) return undefined;
  const following = [1, 2, 3].map((ahead) => sentence.plain(from + ahead));
  const countsThings = Number(number) > 120 || following.some((word) => /[^s]s$|^of$/.test(word));
  return countsThings && !isCommanding(following[0]!)
    ? undefined
    : { from, to: from + 1, instead: `${Number(number) || 10}m` };
}

function misspelt(sentence: Sentence, from: number, opens: boolean): Vague | undefined {
  const hasEvery = sentence.plain(from) === "every";
  const to = from + (hasEvery ? 2 : 1);
  if (!opens && to !== sentence.words.length && sentence.plain(to) !== "at") return undefined;
  const word = sentence.plain(to - 1);
  const known = hasEvery ? AFTER_EVERY : WITHOUT_EVERY;
  if (known.includes(word) || known.includes(`${word}s`)) return undefined;
  const alike = known.filter(
    (name) => name[0] === word[0] && name.at(-1) === word.at(-1) && word.length >= name.length - 1,
  );
  const meant = /mean (\w+)/.exec(didYouMean(word, alike))?.[1];
  if (meant === undefined) return undefined;
  const time = /minute|hour|weekly/.test(meant) ? "" : " at 9:00";
  return { from, to, instead: `${hasEvery ? "every " : ""}${meant}${time}` };
}
