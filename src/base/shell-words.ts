// A rough reading of a shell command: which programs it calls, and with what. It expands nothing.

const TOKEN = /#.*|[;&|()`\n]|(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s;&|()`'"\\])+/g;
const SEPARATOR = /^[;&|()`\n]$/;
/** Words that come before the program's name, with their own options and numbers. */
const PREFIX =
  /^(if|then|elif|else|while|until|do|!|\{|env|exec|command|time|timeout|nice|nohup|xargs|\w+=.*|-.*|\d+\w?)$/s;

/** Each simple command as its words, without their quotes. Those inside `"$(…)"` and `sh -c '…'` count too. */
export function simpleCommands(command: string): string[][] {
  const commands: string[][] = [[]];
  const inner: string[] = [];
  for (const [token] of command.replaceAll("\\\n", " ").matchAll(TOKEN)) {
    const words = commands.at(-1)!;
    if (SEPARATOR.test(token)) commands.push([]);
    if (SEPARATOR.test(token) || token.startsWith("#")) continue;
    const word = token.replace(/'([^']*)'|"((?:[^"\\]|\\.)*)"/g, "$1$2");
    const substituted = /\$\(([^]*)\)/.exec(token.replace(/'[^']*'/g, "''"))?.[1];
    if (substituted !== undefined) inner.push(substituted);
    if (/(^|\/)(ba|da|z)?sh$/.test(words[0] ?? "") && /^-\w*c$/.test(words.at(-1)!)) inner.push(word);
    if (words.length > 0 || !PREFIX.test(word)) words.push(word);
  }
  return [...commands.filter((words) => words.length > 0), ...inner.flatMap(simpleCommands)];
}
