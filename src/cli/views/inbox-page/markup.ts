import { printable } from "../../../base/text.ts";

/** Only `html` makes one, so every other string that reaches the page is escaped. */
class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}
export type { Markup };

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

export function html(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.map((part, index) => part + sourceOf(values[index])).join(""));
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (content === false || content === null || content === undefined) return "";
  if (typeof content === "object") return content.map(sourceOf).join("");
  return printable(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
