// The events of `codex exec --json`, for people.
import { dig, isString } from "../../base/shape.ts";
import { counted, oneLine, printable, truncate } from "../../base/text.ts";
import type { Options } from "../../task/options.ts";
import { takeDirective } from "../../task/prompt.ts";
import { paint, type Style } from "../terminal.ts";
import { hanging } from "./text-layout.ts";

const LABEL_WIDTH = 9;
const OUTPUT_LINES = 10;
const OUTPUT_LINE_LENGTH = 400;
const THROUGH_A_SHELL = /^\S*\/(?:ba|z|da)?sh -l?c (.+)$/s;
const WORD_PART = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)/gsy;

export function entry(label: string, labelStyle: Style, text: string, style?: Style): string {
  return (
    paint(labelStyle, label.padEnd(LABEL_WIDTH)) + hanging(LABEL_WIDTH, { text: printable(text.trimEnd()), style })
  );
}

/** Codex reports `/bin/bash -lc SCRIPT`, quoted for a shell. People want the script as the model wrote it. */
function scriptOf(command: string): string {
  const word = THROUGH_A_SHELL.exec(command)?.[1] ?? "";
  const parts = [...word.matchAll(WORD_PART)];
  if (word === "" || parts.map(([part]) => part).join("") !== word) return command;
  return parts
    .map(([, single, double, escaped, bare]) => single ?? escaped ?? bare ?? double?.replace(/\\([$`"\\])/g, "$1"))
    .join("");
}

function textAt(value: unknown, ...path: string[]): string {
  const found = dig(value, ...path);
  return isString(found) ? found : "";
}

function listAt(value: unknown, key: string): unknown[] {
  const found = dig(value, key);
  return Array.isArray(found) ? found : [];
}

/** `path` is the file that has the rest. */
export function tailOf(output: string, path?: string): string {
  const lines = output.split("\n").filter((line) => line.trim() !== "");
  const hidden = lines.length - OUTPUT_LINES;
  const kept = lines.slice(-OUTPUT_LINES).map((line) => truncate(line, OUTPUT_LINE_LENGTH));
  return [...(hidden > 0 ? [`… ${counted(hidden, "earlier line")}${path ? ` in ${path}` : ""}`] : []), ...kept].join(
    "\n",
  );
}

export class CodexEventView {
  /** A command is shown when it starts, but one that ends at once has no start event. */
  readonly #shownCommands = new Set<unknown>();
  readonly #workspace: string;
  readonly #options: Options;
  /** The latest error that has been shown. */
  error: string | undefined;

  /** Edits in `workspace` are shown by their paths within it. */
  constructor(workspace: string, options: Options) {
    this.#options = options;
    this.#workspace = `${workspace}/`;
  }

  lines(event: unknown): string[] {
    switch (dig(event, "type")) {
      case "thread.started":
        return [entry("thread", "dim", textAt(event, "thread_id"), "dim")];
      case "item.started":
        return this.#command(dig(event, "item"));
      case "item.completed":
        return this.#completed(dig(event, "item"));
      case "error":
        return this.#error(textAt(event, "message"));
      case "turn.failed":
        return this.#error(textAt(event, "error", "message"));
      default:
        return [];
    }
  }

  /** Codex reports a fatal error twice: by itself, and as the end of the turn. */
  #error(message: string): string[] {
    if (message === this.error) return [];
    this.error = message;
    return [entry("error", "red", message)];
  }

  #command(item: unknown): string[] {
    if (dig(item, "type") !== "command_execution" || this.#shownCommands.has(dig(item, "id"))) return [];
    this.#shownCommands.add(dig(item, "id"));
    return [entry("command", "cyan", scriptOf(textAt(item, "command")), "cyan")];
  }

  #edit(change: unknown, failed: boolean): string {
    const path = textAt(change, "path");
    const shown = path.startsWith(this.#workspace) ? path.slice(this.#workspace.length) : path;
    return entry("edit", failed ? "red" : "green", `${textAt(change, "kind")} ${shown}${failed ? " (failed)" : ""}`);
  }

  #completed(item: unknown): string[] {
    const type = textAt(item, "type");
    switch (type) {
      case "agent_message": {
        const { reply } = takeDirective(textAt(item, "text"), this.#options);
        return reply === "" ? [] : [entry("codex", "bold", reply)];
      }
      case "reasoning":
        return [entry("thinking", "dim", textAt(item, "text"), "dim")];
      case "error":
        return [entry("warning", "yellow", textAt(item, "message"), "dim")];
      case "file_change":
        return listAt(item, "changes").map((change) => this.#edit(change, dig(item, "status") === "failed"));
      case "todo_list": {
        const steps = listAt(item, "items").map(
          (step) => `[${dig(step, "completed") ? "x" : " "}] ${textAt(step, "text")}`,
        );
        return [entry("plan", "dim", steps.join("\n"))];
      }
      case "command_execution": {
        const output = tailOf(textAt(item, "aggregated_output"));
        const exitCode = dig(item, "exit_code");
        const ending = typeof exitCode === "number" ? `exit ${exitCode}` : textAt(item, "status");
        const failure = exitCode === 0 ? [] : [entry("", "red", ending, "red")];
        return [...this.#command(item), ...(output === "" ? [] : [entry("", "dim", output, "dim")]), ...failure];
      }
      default: {
        const words = ["type", "server", "tool", "query"].map((key) => textAt(item, key));
        return [entry("tool", "cyan", oneLine([...words, textAt(item, "error", "message")].join(" ")))];
      }
    }
  }
}
