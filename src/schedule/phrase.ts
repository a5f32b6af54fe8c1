// Which words say when. `cadence.ts` decides what they mean, and `loop-spec.ts` whether they were meant that way.
// Every repetition in these patterns is bounded by a count or by one word, so a long prompt is read in linear time.
import { UNIT } from "./duration.ts";
import { zoneOfPlace } from "./places.ts";

const { raw } = String;

export const ONES =
  "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
export const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
export const ORDINALS = ["first", "second", "third", "fourth", "fifth"];

export const SPELT = raw`(?:(?:${TENS.join("|")})(?:[ -](?:${ONES.slice(0, 9).join("|")}))?|${ONES.join("|")})\b`;
const COUNT = raw`(?:\d+|${SPELT})`;
const PART = raw`(?:(?:\d+(?:\.\d+)?|\.\d+)[ -]?|(?:${SPELT}|an?)[ -])(?:and a half )?${UNIT}`;
const FRACTION = raw`(?:half[ -](?:an? )?(?:hour|day)|(?:a )?(?:half|quarter)[ -](?:of an )?hour)`;
const SPAN = raw`(?:${FRACTION}|${PART}(?:(?: and)? ?(?!an? )${PART}){0,4}(?: and a half)?)`;
const PERIOD = "(?:sec(?:ond)?|min(?:ute)?|hour|hr|day|week|fortnight|month|quarter|year)";
const EVERY = "(?:every|each)(?: single)?";
export const ADVERB =
  "(?:(?:half-|bi-?)?(?:hourly|weekly|monthly)|daily|everyday|fortnightly|quarterly|yearly|annually)";
const TIMES_OVER = raw`(?:once|twice|thrice|${COUNT}(?: times?| ?x))`;

export const DAY_PART = "(?:morning|afternoon|evening|night)";
export const DAY_NAME = raw`(?:(?:sun|mon|tues|wednes|thurs|fri|satur)days?|sun|mon|tues?|weds?|thu(?:rs?)?|fri|sat)\b`;
export const DAY_GROUP = "(?:week ?days?|week ?ends?|weeknights?|(?:business|work(?:ing)?) ?days?)";
export const THROUGH = "(?: ?- ?| (?:to|through|thru|till|until) )";
const AND = "(?:,? (?:and|&) | ?[,/&+] ?)";
const DAY = `(?:${DAY_NAME}|${DAY_GROUP})`;
const DAYS = `${DAY}(?:(?:${THROUGH}|${AND}| )${DAY}){0,13}`;
export const MONTH = raw`(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b`;
const NTH = raw`(?:\d\d?(?:st|nd|rd|th)|${ORDINALS.join("|")}|last)`;
const NTHS = `${NTH}(?:${AND}(?:the )?${NTH}){0,9}`;
const OF_MONTH = "(?:of|in) (?:the|every|each|a) month";

const MERIDIEM = raw` ?[ap]\.?m\b`;
const HOUR = raw`(?:\d\d?|${ONES.slice(0, 12).join("|")})`;
/** A time that could be nothing else, unlike the 9 of "at 9". */
const CLOCK = raw`(?:(?:12 ?)?(?:noon|midday|midnight)|(?:half|(?:a )?quarter) (?:past|to) ${HOUR}(?:${MERIDIEM})?|${HOUR}(?:[:.]\d\d)?${MERIDIEM}|\d\d?:\d\d(?::00)?|${HOUR} o'?clock)`;
export const TIME = raw`(?:${CLOCK}|\d\d?[.h]\d\d|${HOUR}\b)`;
const ROUGHLY = "(?:(?:about|around|roughly|approximately) |~ ?)";
const MORE_TIMES = `(?:${AND}(?:at )?${TIME}){0,23}`;

const CRON_FIELD = raw`(?:[\d*?/,#lw-]|${DAY_NAME}|${MONTH}){1,200}`;
const CRON_FIELDS = raw`[\d*][\d*/,-]*(?: ${CRON_FIELD}){4}(?: [*?])?`;
const RRULE = raw`(?:dtstart[:;]\S+ )?(?:rrule[:=] ?(?=\w+=)|(?=\S*freq=[a-z]+ly\b))\S*\w`;
const AREA = "(?:africa|america|antarctica|asia|atlantic|australia|europe|indian|pacific|etc|us)";

/** The kinds of clause, in the order in which they are tried. A phrase has at most one of each, in any order. */
const CLAUSES = {
  /** An RRULE counts as cron: each is a whole schedule in a notation of its own. */
  cron: raw`${RRULE}|(?:(?:cron_)?tz=\S+ )?(?:cron:? ${CRON_FIELDS}|(?=(?:\S+ ){0,4}[*?])${CRON_FIELDS}|(?:cron:? )?@(?:${ADVERB}|midnight|reboot))`,
  instant: raw`(?:(?:once )?(?:at|on) )?\d{4}-\d\d-\d\d(?:t| (?=\d\d:\d\d(?::(?!00(?![\d.+z-]))|[+z])))[\d:.,+z-]*[\dz]`,
  monthDays: [
    `(?:on |${EVERY} )?(?:the )?${NTHS}(?: day| ${DAY})? ${OF_MONTH}`,
    raw`(?:on (?:the )?|${EVERY} )(?=\d)${NTHS}(?! (?:of )?${MONTH}| ${DAY}| ${PERIOD})`,
    raw`(?<=month(?:ly)?,? )(?:on )?(?:the ${NTHS}(?: day| ${DAY})?|(?=\d)${NTHS}|day \d\d?)`,
  ],
  date: [
    `(?:today|tonight|tomorrow|tmrw|(?:the )?day after tomorrow|(?:this|next|(?:this )?coming) ${DAY_NAME})(?: ${DAY_PART})?`,
    `this ${DAY_PART}`,
    raw`(?:(?:once )?(?:on|at) |${EVERY} )?(?:\d{4}-\d\d-\d\d|(?:${MONTH} \d\d?(?:st|nd|rd|th)?|(?:the )?\d\d?(?:st|nd|rd|th)? (?:of )?${MONTH})(?:,? 20\d\d)?)`,
  ],
  days: `(?:only )?(?:(?:once )?on (?:the )?|during (?:the )?|from |(?:on )?${EVERY} (?:other )?|alternate )?${DAYS}(?: ${DAY_PART}s?)?(?: only)?`,
  every: [
    `${ADVERB}|nightly`,
    `(?:once )?${EVERY} (?!${NTH} ${DAY_NAME})(?:${SPAN}|(?:other |${COUNT} |(?!1st|first|last)${NTH} )?${PERIOD}s?(?: and a half)?|${DAY_PART})`,
    `${TIMES_OVER}(?:(?: (?:an?|per|each|every) |/)${PERIOD}| ${ADVERB})`,
    `(?:at|in|(?:at|on|with) an?) ${SPAN} (?:intervals?|loop|schedule|cadence)`,
    `(?:at (?:an interval|intervals)|with an interval) of ${SPAN}`,
    `on an? ${ADVERB} (?:basis|schedule)`,
    `(?:every|each)(?= ${CLOCK})`,
  ],
  delay: `(?:once )?(?:in|after) (?:about )?${SPAN}(?: from now|'?s? time)?|${SPAN} from now`,
  minute: raw`on the (?:half[ -])?hour|at (?::\d\d|minute \d\d?|(?:\d\d?(?: minutes)?|half|(?:a )?quarter) past(?: the hour)?(?! ${HOUR}\b))`,
  window: `(?:between ${TIME} and |from ${TIME}${THROUGH}|${CLOCK}${THROUGH})${TIME}|${HOUR}${THROUGH}${CLOCK}|(?<=[a-z],? )${HOUR}-${HOUR}(?! ${UNIT})`,
  times: `(?:(?:(?:once )?at ${ROUGHLY}?|@ ?)${TIME}(?! ${UNIT})|${ROUGHLY}?${CLOCK}|${HOUR}(?=${AND}${CLOCK}))${MORE_TIMES}(?: sharp)?`,
  dayPart: `in the ${DAY_PART}s?|at night`,
  except: `(?:except|excluding|but not|not)(?: on| for)? ${DAYS}`,
  zone: raw`(?:in )?(?:(?:utc|gmt)(?:[+-][\d:]+)?|[+-]\d\d:?\d\d|${AREA}/[\w/+-]+|[ecmp][sd]?t|[bijk]st|[cew]es?t|ae[sd]t|eastern|central|pacific|[a-z]+(?: [a-z]+)?(?<!the|[ao]n|each|every|this|that|in|of)(?= time(?:[,:]|$)))(?: time)?`,
  limit: `for (?:the next )?(?:${SPAN}|${PERIOD})|(?:until|till) (?:${TIME}|tomorrow|tonight|${DAY_NAME})|(?<=[a-z],? )${COUNT} times`,
  unsupported: [
    `(?:starting|beginning)(?: from| at| on| in)? (?:${TIME}|${SPAN}|tomorrow|next ${PERIOD}|(?:next )?${DAY_NAME})`,
    `(?:during|in|outside) (?:(?:business|work(?:ing)?|office) hours|the (?:day|night|week))`,
    `at the (?:top|start|beginning|end) of (?:the|every|each) ${PERIOD}|${EVERY} ${NTH} ${DAY_NAME}`,
    `(?:before|after) ${CLOCK}|overnight|or so|next ${PERIOD}|(?:to|or|-) ${SPAN}`,
  ],
  /** With no "every", as in "5m check CI". */
  span: `(?!an? )${SPAN}`,
};

export type ClauseName = keyof typeof CLAUSES;
/** The words of each clause, in the order in which they were written. */
export type Phrase = Partial<Record<ClauseName, string>>;

/**
 * What the next words must have for each clause to be worth trying, with 0 for a number in words that opens them.
 * Compiling every pattern above would take longer than all the rest of a command.
 */
const SIGNS: Record<ClauseName, RegExp> = {
  cron: /^(cron|[a-z]+=|rrule|dtstart|@[a-z]|[\d*][\d*/,-]* [\d*?])/,
  instant: /^\D{0,8}\d{4}-/,
  monthDays: /^(\S+ ){0,4}(\d\d?(st|nd|rd|th)|first|second|third|fourth|fifth|last|day \d)/,
  date: /^(\S+ ){0,5}(to[dmn]|tmrw|this|next|coming|\d{4}-|jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec)/,
  days: /^((only|once|on|the|during|from|every|each|single|other|alternate) )*(sun|mon|tue|wed|thu|fri|sat|week|bus|work)/,
  every:
    /^(every|each|once|twice|thrice|\S+ly\b|\d+ ?(time|x)|(at|in|on|with) .*(interval|loop|schedule|cadence|basis))/,
  delay: /^(once|in|after) |from now/,
  minute: /^(on the|at) /,
  window: /^(between|from) |^(\d|noon|mid|half|a q|quarter).{0,24}(-| (to|thr|till|until))/,
  times:
    /^(once|at |[@~]|about|around|roughly|approx|noon|mid|half|a q|quarter|\d+([:.,/&+]| ?[ap]\.?m| ?(noon|mid)| (o'?c|and|[&/+])))/,
  dayPart: /^(in the|at night)/,
  except: /^(exc|but|not)/,
  zone: /./,
  limit: /^(for |until|till|\d+ times)/,
  unsupported:
    /^(start|begin|during|outside|before|after|overnight|or |to |- |next|at the|in [a-z]{3}|e\S+ (single )?\S+(st|nd|rd|th) )/,
  span: /^([\d.]|half|quarter)/,
};
const OPENING_NUMBER = new RegExp(`^${SPELT}`);

const NAMES = Object.keys(CLAUSES) as ClauseName[];
const WORD_END = "(?=[,.:;!?]*(?: |$))";

const compiled = new Map<string, RegExp>();

/** What a pattern matches at just this place, in any letter case. Patterns are compiled on first use. */
export function matchAt(pattern: string, text: string, index = 0): string | undefined {
  const expression = compiled.get(pattern) ?? new RegExp(`(?:${pattern})${WORD_END}`, "iy");
  compiled.set(pattern, expression);
  expression.lastIndex = index;
  return expression.exec(text)?.[0];
}

/** One word as the patterns expect it: NFKC, plain dashes and apostrophes, and no quotes or brackets around it. */
export function fold(word: string): string {
  if (word.length > 200) return "_";
  return word
    .normalize("NFKC")
    .replace(/[\u200b-\u200d\u2060]/g, "")
    .replace(/[‐-―−]/g, "-")
    .replace(/[‘’]/g, "'")
    .replace(/^["“'([]+|["”')\]]+(?=[,.:;!?]*$)/g, "");
}

/** Whether a clause of this kind may come next. "5m weekly report" and "5m central server" end after one. */
function mayFollow(phrase: Phrase, name: ClauseName): boolean {
  if (name in phrase) return false;
  if (name === "zone") return (phrase.times ?? phrase.window ?? phrase.cron ?? phrase.instant) !== undefined;
  if (Object.keys(phrase).length === 0) return name !== "minute" && name !== "except";
  return name !== "span" && !(name === "every" && "span" in phrase);
}

function clauseAt(text: string, index: number, phrase: Phrase): [ClauseName, string] | undefined {
  const ahead = text
    .slice(index, index + 80)
    .toLowerCase()
    .replace(OPENING_NUMBER, "0");
  for (const name of NAMES) {
    if (!SIGNS[name].test(ahead) || !mayFollow(phrase, name)) continue;
    const place = name === "zone" && placeAt(text, index);
    if (place) return [name, place];
    for (const pattern of [CLAUSES[name]].flat()) {
      const words = matchAt(pattern, text, index);
      if (words !== undefined) return [name, words];
    }
  }
  return undefined;
}

/** "New York time" is a zone wherever it stands. Other words before "time" are one only where their clause ends. */
function placeAt(text: string, index: number): string | undefined {
  const words = matchAt("(?:in )?[a-z]+(?: [a-z]+){0,2}? time", text, index);
  return words && zoneOfPlace(words.replace(/^in | time$/gi, "")) && words;
}

/** The longest phrase that starts at `start` of folded words with single spaces, and where it ends. */
export function readPhrase(text: string, start: number): { phrase: Phrase; end: number } | undefined {
  const phrase: Phrase = {};
  let end = start;
  for (let index = start; ;) {
    const clause = clauseAt(text, index, phrase);
    if (clause === undefined) break;
    const [name, words] = clause;
    phrase[name] = words;
    end = index + words.length;
    // The stop of "9 a.m." ends no sentence.
    const gap = (/\.m$/i.test(words) ? /^\.?,? / : /^,? /).exec(text.slice(end, end + 3));
    if (!gap) break;
    index = end + gap[0].length;
  }
  return end === start ? undefined : { phrase, end };
}

export function phraseText(phrase: Phrase): string {
  return Object.values(phrase).join(" ");
}
