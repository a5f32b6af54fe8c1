// Whether a phrase says when to run, as in "check CI daily", or is part of the prompt, as in "fix the daily report".
import { ADVERB, DAY_NAME, matchAt, type Phrase, phraseText } from "./phrase.ts";
import type { Found, Sentence } from "./sentence.ts";

/** A `partial` one, such as "tomorrow", is meant, but gives way to a fuller one. A `doubtful` one could be either. */
export type Intent = "meant" | "partial" | "doubtful" | "prose";

function anyOf(words: string): Set<string> {
  return new Set(words.split(/\s+/));
}

const COMMANDING = anyOf(`add alert analyse analyze archive ask audit babysit back backup build bump call check clean
  clear close collect commit compare compile continue count create delete deploy do draft email ensure fetch find fix
  flag generate get give go inspect investigate keep label let lint list look make merge message monitor notify open
  ping please poll post prepare print prune publish pull push read rebase rebuild refresh regenerate remind remove
  renew report rerun restart retry review rotate run say scan search see send show summarise summarize sweep sync tag
  tell test tidy triage try update upgrade verify watch work write`);
const DETERMINERS = anyOf("the a an my our your their its this that these those any all each every no some last");
const PREPOSITIONS = anyOf(`to from of for than since by before after until till about with without into in on at as
  per like over under within past around is are was were be due = vs or not`);
const CONTINUING = anyOf("and then to please so but until if unless using with for on in at -");
const STATING = anyOf(`is are was were isn't aren't has have had hasn't doesn't don't didn't won't can't seems looks
  keeps needs should fails failed broke breaks crashes crashed shows went hangs stopped`);
/** "It restarts every hour" tells of something else's schedule. */
const HAPPENING = anyOf(`runs running fires firing triggers triggered scheduled happens happening occurs crashes
  crashing fails restarts restarting polls polling retries refreshes reloads resets rotates expires drops dies hangs
  spikes repeats breaks freezes disconnects executes out down fire happen poll refresh retry rotate execute`);
const SUBORDINATING = anyOf(`that which why whether if when what who where how sure so was were did ran broke went made
  make should must finish finishes complete completes expire expiring set change`);
const BUILDING = anyOf("add make change set configure implement create write build schedule modify switch");
const DELIVERING = anyOf("send post email give generate produce prepare compile publish write draft");
/** What a leading "30s" or "2m" may be the size of. */
const MEASURED = anyOf(`timeout timeouts delay limit window ttl interval gap lag latency cache rows users records lines
  tokens requests trial retention outage old long`);
const SUBJECTS = anyOf("the it we our my there yesterday last");
const AFTER_AN_AMOUNT = anyOf("ago of after before later earlier from in into is was are left on");

export function isCommanding(word: string): boolean {
  return COMMANDING.has(word);
}

export function isPreposition(word: string): boolean {
  return PREPOSITIONS.has(word);
}

export function intentOf(found: Found, sentence: Sentence): Intent {
  return found.from === 0 ? atStart(found, sentence) : furtherOn(settingOf(found, sentence));
}

export function saysItRepeats({ cron, every, span, days = "", monthDays = "", date = "" }: Phrase): boolean {
  const isSeveralDays = /every|each|alternate|days|ends|nights/i.test(days) || /\w(?:[-,/]| (?:to|and) )\w/i.test(days);
  return (cron ?? every ?? span) !== undefined || isSeveralDays || /month|every|each/i.test(monthDays + date);
}

function soleClause(phrase: Phrase): string | undefined {
  const [name, ...others] = Object.keys(phrase);
  return others.length === 0 ? name : undefined;
}

function isAdverb(words: string): boolean {
  return matchAt(`(?:${ADVERB}|nightly)$`, words) !== undefined;
}

function atStart({ phrase, to }: Found, sentence: Sentence): Intent {
  const next = sentence.plain(to);
  const text = phraseText(phrase).toLowerCase();
  if (text === "today") return "prose";
  if (soleClause(phrase) === "limit") return "partial";
  if (next === "" || next === "-" || sentence.words[to - 1]!.endsClause) return "meant";
  const following = sentence.words.slice(to, to + 4);
  const isOrder = isCommanding(next);
  const isStatement = following.slice(0, isOrder ? 2 : 4).some(({ plain }) => STATING.has(plain));

  if (soleClause(phrase) === "span") return asAmount(text, next, isStatement);
  if (phrase.cron !== undefined || /^(every|each) [\d.]/.test(text)) return "meant";
  if (isOrder) return isStatement ? "doubtful" : "meant";
  if (/^(sun|sat|wed|mon)$/.test(text)) return "prose";
  const isHeading = isAdverb(text) && following.slice(0, 3).some(({ end }) => sentence.typed[end - 1] === ":");
  return isStatement || isHeading || SUBJECTS.has(next) || text === "every second" ? "doubtful" : "meant";
}

/** A duration that opens the text, with no "every". */
function asAmount(text: string, next: string, isStatement: boolean): Intent {
  const isCompact = /^[\d.]+[a-z]+(?: ?[\d.]+[a-z]+)*$/.test(text);
  const isGraphics = /^[23]d$/.test(text);
  const isHttpStatus = /^[45]\d\ds$/.test(text);
  if (isCompact && !isGraphics && !isHttpStatus) return MEASURED.has(next) ? "doubtful" : "meant";
  if (AFTER_AN_AMOUNT.has(next)) return isGraphics ? "doubtful" : "prose";
  const isPlainlyALength = /^[\d.]+ [a-z]+s$/.test(text) && !MEASURED.has(next);
  return !isStatement && (isCommanding(next) || isPlainlyALength) ? "meant" : "doubtful";
}

/** A phrase in lower case, and what stands around it. */
interface Setting {
  phrase: Phrase;
  text: string;
  before: string[];
  /** These two are empty across punctuation. */
  previous: string;
  next: string;
  isLast: boolean;
  /** What follows could not be a noun that the phrase describes. */
  standsApart: boolean;
  /** It starts with a word such as "at" or "every". */
  hasOpener: boolean;
  /** It may belong to a clause such as "why it failed". */
  isInClause: boolean;
}

function settingOf({ phrase, from, to }: Found, sentence: Sentence): Setting {
  const text = phraseText(phrase).toLowerCase();
  const before = sentence.leadingUpTo(from);
  const previous = sentence.words[from - 1]!.endsClause ? "" : sentence.plain(from - 1);
  const next = sentence.words[to - 1]!.endsClause ? "" : sentence.plain(to);
  const isPastTense = (word: string, index: number) => index > 0 && /[a-z]{2}[^e]ed$/.test(word);
  return {
    phrase,
    text,
    before,
    previous,
    next,
    isLast: to === sentence.words.length,
    standsApart: next === "" || CONTINUING.has(next),
    hasOpener: /^(every|each|once|twice|at|in|on|after|from|between|during|this|next|with|for|until|till)\b/.test(text),
    isInClause: HAPPENING.has(previous) || before.some((word) => SUBORDINATING.has(word)) || before.some(isPastTense),
  };
}

function furtherOn(setting: Setting): Intent {
  const { phrase, text, before, previous, next, isLast, standsApart, hasOpener, isInClause } = setting;
  const sole = soleClause(phrase);
  const opening = Object.values(phrase)[0]!.toLowerCase();
  const followsArticle = /^(the|a|an|my|our|your|their|its)$|'s$/.test(previous);

  if (isAdverb(opening)) {
    if (followsArticle || (sole !== undefined && !standsApart)) return asAdjective(before, previous, next);
  } else if (!hasOpener && phrase.cron === undefined) {
    if (followsArticle || isPreposition(previous) || /^(last|every|each)$/.test(previous)) return "prose";
  }
  if (phrase.span !== undefined) {
    const isLeftOver = isLast && /^(?![23]d)[\d.]+[mhd]$/.test(text) && !MEASURED.has(previous);
    return isLeftOver ? "doubtful" : "prose";
  }
  // The words after "today" are read again without it.
  if (/^(today|this [a-z]+)$/.test(opening) && phrase.every !== undefined) return "prose";
  if (/^(yesterday|ago|last)$/.test(next)) return "prose";
  if (sole === "limit") return isLast && !isInClause && !text.endsWith("times") ? "partial" : "prose";
  if (saysItRepeats(phrase)) return asRepeating(setting);
  if ((phrase.times ?? phrase.delay ?? phrase.instant) !== undefined) return asMoment(setting);
  const liesAhead =
    /tomorrow|tmrw|tonight|overnight|^this (?!morning)|^(next|on|in the|at|during|between|every|each)\b|^from \d/;
  return liesAhead.test(text) && standsApart && !isInClause ? "partial" : "prose";
}

function asRepeating({ phrase, text, before, previous, next, isLast, ...setting }: Setting): Intent {
  if (soleClause(phrase) === "days" && !/every|each/.test(text))
    return setting.isInClause || !(setting.hasOpener || isLast) ? "prose" : "partial";
  if (text === "every second" && !setting.standsApart) return "prose";
  // As in "every morning standup" and "every 9am meeting".
  const mayDescribeNoun = /^(every|each) [a-z]+$/.test(text) || /^(every|each)$/i.test(phrase.every ?? "");
  if (mayDescribeNoun && !setting.standsApart && !isCommanding(next)) return "doubtful";
  return describesAnother(before, previous) || (phrase.cron !== undefined && !isLast) ? "doubtful" : "meant";
}

function asMoment({ phrase, text, before, previous, next, isLast, standsApart, ...setting }: Setting): Intent {
  if (soleClause(phrase) === "times") {
    // "Look at 3 files", and "line 10:15".
    const isOnlyANumber = !/:|[\d ][ap]\.?m|noon|mid|clock|past/.test(text);
    if (isOnlyANumber && (!standsApart || /^(look|looking|stop|keep|cap)$/.test(previous))) return "prose";
    if (!setting.hasOpener && (!standsApart || !/[ap]\.?m/.test(text)))
      return isLast && text.includes(":") ? "doubtful" : "prose";
  }
  if (/^(me|us)$/.test(previous) && before.length <= 3) return "meant";
  if (setting.isInClause || /^after|\d ?s(ec(ond)?s?)?$/.test(text)) return "doubtful";
  return standsApart || previous === "" || isCommanding(next) ? "meant" : "doubtful";
}

/** "Fix the daily report" names a thing, but "send me a daily report" asks for one each day. */
function asAdjective(before: string[], previous: string, next: string): Intent {
  if (before.slice(-4).some((word) => DELIVERING.has(word)) || /^an?$/.test(previous)) return "doubtful";
  const isNamed = before.slice(-2).some((word) => DETERMINERS.has(word) || word.endsWith("'s"));
  if (isNamed && (DETERMINERS.has(previous) || !isCommanding(next))) return "prose";
  return before.length <= 1 || isPreposition(previous) || /^(why|and)$/.test(previous) ? "prose" : "doubtful";
}

/** As in "find out why it restarts every hour" and "add a job that prunes the cache daily". */
function describesAnother(before: string[], previous: string): boolean {
  const isRunOfOurs = before.length === 1 || /^(and|then|please)$/.test(before.at(-2) ?? "");
  const isVerbRun = previous === "run" && !/^(the|ci|last|latest)$/.test(before.at(-2) ?? "");
  if ((isVerbRun || HAPPENING.has(previous)) && !isRunOfOurs) return true;
  if (isPreposition(previous) && previous !== "on" && previous !== "in" && previous !== "about") return true;
  const builds = BUILDING.has(before[0] ?? "") && before[1] !== "sure";
  return (
    before.includes("why") ||
    (builds && before.some((word) => /^(that|which|so|cron|job|timer|worker|workflow)$/.test(word)))
  );
}

/** A day that could be the coming one or each one: "friday at 5pm". */
export function namesOneDay({ days, every }: Phrase): boolean {
  return (
    days !== undefined &&
    every === undefined &&
    matchAt(`${DAY_NAME}(?<=day)(?: [a-z]+[^s ])?$`, days) !== undefined &&
    !/ \w+day$/i.test(days)
  );
}
