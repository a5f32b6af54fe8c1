// A text as words, each with its place in what the user typed and in the folded text that the patterns read.
import { fold, type Phrase, readPhrase } from "./phrase.ts";

interface Word {
  /** Folded, in lower case and with no closing punctuation. */
  plain: string;
  /** Punctuation or a line break follows it. */
  endsClause: boolean;
  endsSentence: boolean;
  start: number;
  end: number;
  foldedStart: number;
}

/** A phrase, and the numbers of its first word and of the word after its last. */
export interface Found {
  phrase: Phrase;
  from: number;
  to: number;
}

const QUOTED = /`[^`]*`|(?<=[\s(=:])(?:"[^"]*"|“[^“”]*”|'[^'\n]*'(?!\w))/g;
const QUOTED_CADENCE = /^.(?:every |[\d*][\d*/,-]* [\d*]|@)/i;

export class Sentence {
  readonly typed: string;
  readonly words: Word[] = [];
  readonly folded: string;

  /** Code and quotations are what the prompt is about, so no cadence is read in them unless one opens or ends the text. */
  constructor(typed: string) {
    this.typed = typed;
    const masked = typed.replace(QUOTED, (span, index: number) => {
      const isAtEdge = index + span.length === typed.length || (index < 8 && /^cron/i.test(typed));
      return isAtEdge && !span.startsWith("`") && QUOTED_CADENCE.test(span) ? span : "_".repeat(span.length);
    });
    const parts: string[] = [];
    let foldedStart = 0;
    for (const { 0: spaced, 1: word = "", index: start } of masked.matchAll(/(\S+)\s*/g)) {
      const part = fold(word) || "_";
      const plain = part.toLowerCase().replace(/[,.:;!?]{1,3}$/, "");
      const endsSentence = spaced.includes("\n") || /[.;!?]$/.test(part);
      const endsClause = endsSentence || /[,:]$/.test(part);
      this.words.push({ plain, endsClause, endsSentence, start, end: start + word.length, foldedStart });
      parts.push(part);
      foldedStart += part.length + 1;
    }
    this.folded = parts.join(" ");
  }

  /** Empty beyond either end. */
  plain(index: number): string {
    return this.words[index]?.plain ?? "";
  }

  /** The number of the first word that starts at or after a place in the folded text, looking on from a word. */
  wordAt(place: number, from: number): number {
    while (from < this.words.length && this.words[from]!.foldedStart < place) from++;
    return from;
  }

  phraseAt(from: number): Found | undefined {
    const read = readPhrase(this.folded, this.words[from]!.foldedStart);
    return read && { phrase: read.phrase, from, to: this.wordAt(read.end, from) };
  }

  /** Up to a dozen words that come before this one in its sentence. */
  leadingUpTo(index: number): string[] {
    let first = index;
    while (first > 0 && index - first < 12 && !this.words[first - 1]!.endsSentence) first--;
    return this.words.slice(first, index).map(({ plain }) => plain);
  }

  /** The user's own characters for these words. */
  slice(from: number, to: number): string {
    return from >= to ? "" : this.typed.slice(this.words[from]!.start, this.words[to - 1]!.end);
  }

  /** The text less those of the stretches that open or end it. Words in mid-sentence stay. */
  without(...stretches: { from: number; to: number }[]): string {
    let from = stretches.find((stretch) => stretch.from === 0)?.to ?? 0;
    let to = stretches.find((stretch) => stretch.to === this.words.length)?.from ?? this.words.length;
    const isDash = (index: number) => /^(-+|)$/.test(this.plain(index));
    if (from > 0 && from < to && isDash(from) && !this.words[from - 1]!.endsSentence) from++;
    if (to === this.words.length) return this.slice(from, to);
    if (from < to && isDash(to - 1)) to--;
    return this.slice(from, to).replace(/[,;]$/, "");
  }
}
