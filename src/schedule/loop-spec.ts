// A cadence and a prompt in one text, as typed after `start`.
import { Refusal, UsageError } from "../base/errors.ts";
import { quoted } from "../base/text.ts";
import { cadenceOf } from "./cadence.ts";
import { type Intent, intentOf, namesOneDay, saysItRepeats } from "./intent.ts";
import { type Phrase, phraseText } from "./phrase.ts";
import type { Cadence } from "./reading.ts";
import { type Found, Sentence } from "./sentence.ts";
import { type CadenceFlags, UnclearCadence } from "./unclear.ts";
import { vagueAt } from "./vague.ts";

/** A way to say it that leaves no doubt. */
export interface Rewording {
  cadence: string;
  prompt: string;
  flags?: CadenceFlags;
}

export class UnclearLoop extends UsageError {
  readonly rewordings: Rewording[];

  constructor(problem: string, rewordings: Rewording[]) {
    super(problem);
    this.rewordings = rewordings;
  }
}

type Judged = Found & { intent: Intent };

/** The cadence is undefined only for a text with no sign of one. */
export function parseLoopSpec(spec: string, zone: () => string, now: number): { cadence?: Cadence; prompt: string } {
  const sentence = new Sentence(withoutSkillName(spec));
  const phrases = phrasesIn(sentence);
  const used = cadencePhrases(sentence, phrases);
  const [main] = used;
  if (!main) requireNoDoubt(sentence, phrases, zone, now);
  if (main && used.length === 1) requireNoHintOfRepeating(sentence, main, phrases, zone, now);
  // "Every few days at 9am" is not a one-shot.
  if (!used.some(({ phrase }) => saysItRepeats(phrase)) && main?.from !== 0) requireNothingVague(sentence, used);
  if (main?.from === 0) requireNothingLeftOver(sentence, main);
  const prompt = sentence.without(...used);
  const cadence = used.length === 0 ? undefined : joinedMeaning(sentence, used, zone, now);
  if (prompt === "") throw new UsageError("The task has no prompt. Write it like: 5m check CI");
  return { cadence, prompt };
}

/** For words beside a prompt that a flag gives. Undefined when there are none. */
export function parseCadenceAlone(spec: string, prompt: string, zone: () => string, now: number): Cadence | undefined {
  const sentence = new Sentence(withoutSkillName(spec));
  if (sentence.words.length === 0) return undefined;
  const found = sentence.phraseAt(0);
  if (found?.to === sentence.words.length) return meaningOf(found.phrase, prompt, zone, now);
  const vague = vagueAt(sentence, 0, true);
  if (vague?.to === sentence.words.length) throw notACadence(sentence.typed, { cadence: vague.instead, prompt });
  throw new UsageError(
    `The prompt is given twice: by a flag, and as ${quoted(sentence.slice(found?.to ?? 0, sentence.words.length))}, which is not a cadence. Keep one.`,
  );
}

/** Which of the two a text gives, whether or not its cadence can be kept. */
export function partsOfLoopSpec(spec: string): { hasCadence: boolean; hasPrompt: boolean } {
  const sentence = new Sentence(withoutSkillName(spec));
  const used = cadencePhrases(sentence, phrasesIn(sentence));
  return { hasCadence: used.length > 0, hasPrompt: sentence.without(...used) !== "" };
}

/** For words beside a flag that says when to run. */
export function parsePromptAlone(spec: string, flag: string): string {
  const sentence = new Sentence(withoutSkillName(spec));
  const second = phrasesIn(sentence).find(
    ({ intent, phrase, from, to }) =>
      intent === "meant" && (from === 0 || (to === sentence.words.length && saysItRepeats(phrase))),
  );
  if (!second) return sentence.typed;
  throw new UsageError(
    `Both ${flag} and ${quoted(sentence.slice(second.from, second.to))} say when to run. Keep one, or give the whole text to --prompt.`,
  );
}

export function withoutSkillName(spec: string): string {
  return spec.trim().replace(/^[/$]loop(\s+|$)/i, "");
}

function phrasesIn(sentence: Sentence): Judged[] {
  const phrases: Judged[] = [];
  for (let index = 0; index < sentence.words.length;) {
    const found = sentence.phraseAt(index);
    const intent = found ? intentOf(found, sentence) : "prose";
    if (found && intent !== "prose") phrases.push({ ...found, intent });
    index = found && intent !== "prose" ? found.to : index + 1;
  }
  return phrases;
}

/** One phrase, or two that add up, as in "every weekday triage issues at 9". */
function cadencePhrases(sentence: Sentence, phrases: Judged[]): Judged[] {
  const main = phrases.find(({ intent }) => intent === "meant") ?? phrases.find(({ intent }) => intent === "partial");
  if (!main) return [];
  const others = phrases.filter((other) => other !== main && other.intent !== "doubtful");
  const rest = others.find((other) => completes(main.phrase, other.phrase, other.to === sentence.words.length));
  // After "5m", all is prompt: "5m say what runs every 2 hours".
  const settlesIt = main.from === 0 && saysItRepeats(main.phrase);
  const isRival = (other: Judged) =>
    other !== rest && other.intent === "meant" && phraseText(other.phrase) !== phraseText(main.phrase);
  const rival = settlesIt ? undefined : others.find(isRival);
  if (!rival) return rest ? [main, rest] : [main];
  const texts = [main, rival].map(({ phrase }) => phraseText(phrase));
  throw new UnclearLoop(
    `Both ${texts.map(quoted).join(" and ")} say when to run, and a task has one cadence.`,
    [main, rival].map((found, index) => ({ cadence: texts[index]!, prompt: sentence.without(found) })),
  );
}

function completes(main: Phrase, other: Phrase, isLast: boolean): boolean {
  if (Object.keys(other).some((name) => name in main) || (main.cron ?? main.instant ?? main.delay ?? other.delay))
    return false;
  if (other.limit !== undefined) return saysItRepeats(main);
  const period = main.every ?? main.span;
  if (period !== undefined && (other.every ?? other.span) !== undefined) return false;
  if (period !== undefined && /(\d ?|\b)(h|m|s|hrs?|hour(s|ly)?|min(ute)?s?|sec(ond)?s?)$/i.test(period))
    return isLast && other.times === undefined && (other.window !== undefined || saysItRepeats(other));
  const namesDays = (main.days ?? main.date ?? main.monthDays) !== undefined;
  if (main.times === undefined) return other.times !== undefined;
  return !namesDays && (period === undefined || other.date === undefined);
}

/** Where two phrases do not add up, the lesser may have been part of the prompt. */
function joinedMeaning(sentence: Sentence, used: Judged[], zone: () => string, now: number): Cadence {
  const prompt = sentence.without(...used);
  const phrase: Phrase = Object.assign(
    {},
    ...used.toSorted((left, right) => left.from - right.from).map((found) => found.phrase),
  );
  const [main, rest] = used as [Judged, Judged?];
  try {
    const cadence = meaningOf(phrase, prompt, zone, now);
    if (rest?.phrase.window === undefined || saysItRepeats(rest.phrase)) return cadence;
    throw mayBeEither(sentence, rest, [{ cadence: phraseText(phrase), prompt }]);
  } catch (error) {
    if (!rest || !(error instanceof UnclearLoop)) throw error;
    const alone = rewordingsOf(main.phrase, sentence.without(main), zone, now);
    throw new UnclearLoop(error.message, [...error.rewordings, ...alone]);
  }
}

function mayBeEither(sentence: Sentence, { from, to }: Found, rewordings: Rewording[]): UnclearLoop {
  return new UnclearLoop(
    `${quoted(sentence.slice(from, to))} may say when to run, or be part of the prompt.`,
    rewordings,
  );
}

function meaningOf(phrase: Phrase, prompt: string, zone: () => string, now: number): Cadence {
  const text = phraseText(phrase);
  if (namesOneDay(phrase) && phrase.times !== undefined) {
    const rewordings = ["on", "every"].map((word) => ({
      cadence: phraseText({ ...phrase, days: `${word} ${phrase.days}` }),
      prompt,
    }));
    throw new UnclearLoop(`${quoted(text)} may mean once or each week.`, rewordings);
  }
  try {
    return cadenceOf(phrase, zone, now);
  } catch (error) {
    if (error instanceof UnclearCadence)
      throw new UnclearLoop(
        error.problem,
        error.cadences.map((cadence) => ({ cadence, prompt, flags: error.flags })),
      );
    throw error;
  }
}

function notACadence(words: string, ...rewordings: Rewording[]): UnclearLoop {
  return new UnclearLoop(`${quoted(words)} looks like a cadence, but does not say exactly when to run.`, rewordings);
}

/** "Daily 9 check CI" is not a daily loop whose prompt starts with a 9. */
function requireNothingLeftOver(sentence: Sentence, { phrase, to }: Found): void {
  if (to === sentence.words.length || sentence.words[to - 1]!.endsClause || phrase.cron !== undefined) return;
  const word = sentence.plain(to);
  if (!/^\d{1,4}$|^\d+:\d+\w*$/.test(word) || (!word.includes(":") && !vagueAt(sentence, to, true))) return;
  const isHour = Number(word) < 24 && phrase.times === undefined && !/\d/.test(phraseText(phrase));
  const cadence = isHour ? `${phraseText(phrase)} at ${word}:00` : phraseText(phrase);
  throw notACadence(sentence.slice(0, to + 1), { cadence, prompt: sentence.without({ from: 0, to: to + 1 }) });
}

function requireNoDoubt(sentence: Sentence, [doubtful]: Judged[], zone: () => string, now: number): void {
  if (!doubtful) return;
  const asCadence = rewordingsOf(doubtful.phrase, sentence.without(doubtful), zone, now);
  throw mayBeEither(sentence, doubtful, [...asCadence, { cadence: "10m", prompt: sentence.typed }]);
}

/** "Run a daily job at 6am" is not plainly a one-shot. */
function requireNoHintOfRepeating(
  sentence: Sentence,
  main: Judged,
  phrases: Judged[],
  zone: () => string,
  now: number,
) {
  if (main.phrase.times === undefined || saysItRepeats(main.phrase) || main.phrase.date !== undefined) return;
  const hint = phrases.find(
    ({ intent, phrase }) => intent === "doubtful" && saysItRepeats(phrase) && completes(phrase, main.phrase, true),
  );
  if (!hint) return;
  const prompt = sentence.without(main);
  const readings = [{ ...hint.phrase, ...main.phrase }, main.phrase];
  const rewordings = readings.flatMap((phrase) => rewordingsOf(phrase, prompt, zone, now));
  throw mayBeEither(sentence, hint, rewordings);
}

function requireNothingVague(sentence: Sentence, used: Judged[]): void {
  for (let index = 0; index < sentence.words.length; index++) {
    const vague = vagueAt(sentence, index, index === 0);
    // A phrase, such as the amount in "500s in the log", has been judged already.
    if (!vague || (sentence.phraseAt(index)?.to ?? 0) >= vague.to) continue;
    if (used.some(({ from, to }) => index >= from && index < to)) continue;
    const rewording = { cadence: vague.instead, prompt: sentence.without(vague) };
    const asPrompt = vague.instead === "10m" ? [] : [{ cadence: "10m", prompt: sentence.typed }];
    throw notACadence(sentence.slice(vague.from, vague.to), rewording, ...asPrompt);
  }
}

function rewordingsOf(phrase: Phrase, prompt: string, zone: () => string, now: number): Rewording[] {
  try {
    meaningOf(phrase, prompt, zone, now);
    return [{ cadence: phraseText(phrase), prompt }];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error instanceof UnclearLoop ? error.rewordings : [];
  }
}
