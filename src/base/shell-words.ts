// A rough reading of a shell command: which programs it calls, and with what. It expands nothing.

/** The words that may come before a program's name, with their own options, numbers and signals. */
const PREFIX =
  /^(if|then|elif|else|while|until|do|!|\{|(\/usr\/bin\/)?env|exec|command|time|timeout|nice|nohup|xargs|\w+=.*|-.*|\d+\w?|KILL|TERM)$/s;
const REDIRECTION = /(?:\d*|&)[<>]+[&|-]?[ \t]*/y;
const PRINTS_WORKSPACE = /^(pwd|git rev-parse --show-toplevel)$/;
const DEEPEST = 50;

/**
 * Each simple command as its words, with no quotes or redirections. Those of a subshell or a substitution stand between
 * the commands `(` and `)`.
 */
export function simpleCommands(command: string): string[][] {
  const reader = new Reader(command);
  reader.readCommands(undefined, 0);
  return reader.commands;
}

class Reader {
  readonly commands: string[][] = [];
  readonly #text: string;
  #position = 0;
  /** The word that ends a here-document which begins on the next line. */
  #documentEnd: string | undefined;

  constructor(text: string) {
    this.#text = text.replaceAll("\\\n", "");
  }

  readCommands(closer: string | undefined, depth: number): void {
    let words: string[] = [];
    let openBrackets = 0;
    for (let character; (character = this.#text[this.#position]) !== undefined;) {
      if (this.#take(/[ \t]+|#.*/y)) continue;
      const redirection = this.#take(REDIRECTION);
      if (redirection) {
        const target = this.#readWord(closer, depth);
        if (redirection.startsWith("<<")) this.#documentEnd = target;
      } else if (character === closer || ";&|()\n".includes(character)) {
        this.#position++;
        if (character === closer && openBrackets === 0) break;
        openBrackets = Math.max(0, openBrackets + Number(character === "(") - Number(character === ")"));
        if (character === "\n") this.#skipDocument();
        if (words.length > 0) this.commands.push(words);
        if (character === "(" || character === ")") this.commands.push([character]);
        words = [];
      } else {
        const word = this.#readWord(closer, depth);
        if (words.length > 0 || !PREFIX.test(word)) words.push(word);
      }
    }
    if (words.length > 0) this.commands.push(words);
  }

  /** What a substitution prints stands as `$`, or as `$PWD` where that is the workspace. */
  #readWord(closer: string | undefined, depth: number): string {
    let [word, isQuoted] = ["", false];
    for (let character; (character = this.#text[this.#position]) !== undefined;) {
      if (!isQuoted && (character === closer || " \t\n;&|()<>".includes(character))) break;
      const opener = depth < DEEPEST && this.#take(/\$\((?!\()|`/y);
      if (opener) {
        const start = this.#position;
        this.commands.push(["("]);
        this.readCommands(opener === "`" ? "`" : ")", depth + 1);
        this.commands.push([")"]);
        word += PRINTS_WORKSPACE.test(this.#text.slice(start, this.#position - 1).trim()) ? "$PWD" : "$";
      } else if (this.#take(/\$\(\([^)]*\)\)/y)) word += "$";
      else if (this.#take(/"/y)) isQuoted = !isQuoted;
      else word += (isQuoted ? undefined : this.#take(/'[^']*'/y)?.slice(1, -1)) ?? this.#take(/\\?[^]/y)!.slice(-1);
    }
    return word;
  }

  #skipDocument(): void {
    for (let line; this.#documentEnd !== undefined;)
      if ((line = this.#take(/[^\n]*\n?/y)) === "" || line?.trim() === this.#documentEnd) this.#documentEnd = undefined;
  }

  #take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.#position;
    const found = pattern.exec(this.#text)?.[0];
    this.#position += found?.length ?? 0;
    return found;
  }
}
