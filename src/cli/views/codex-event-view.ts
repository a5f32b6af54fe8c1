// The events of `codex exec --json`, for people.
import { dig, isString } from "../../base/shape.ts";
import { oneLine } from "../../base/text.ts";
import type { Options } from "../../task/options.ts";
import { takeDirective } from "../../task/prompt.ts";
import { logLine, tailOf } from "./log-line.ts";

const THROUGH_A_SHELL = /^\S*\/(?:ba|z|da)?sh -l?c (.+)$/s;
const WORD_PART = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)/gsy;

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
        return [logLine("thread", "dim", textAt(event, "thread_id"), "dim")];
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
    return [logLine("error", "red", message)];
  }

  #command(item: unknown): string[] {
    if (dig(item, "type") !== "command_execution" || this.#shownCommands.has(dig(item, "id"))) return [];
    this.#shownCommands.add(dig(item, "id"));
    return [logLine("command", "cyan", scriptOf(textAt(item, "command")), "cyan")];
  }

  #edit(change: unknown, failed: boolean): string {
    const path = textAt(change, "path");
    const shown = path.startsWith(this.#workspace) ? path.slice(this.#workspace.length) : path;
    return logLine("edit", failed ? "red" : "green", `${textAt(change, "kind")} ${shown}${failed ? " (failed)" : ""}`);
  }

  #completed(item: unknown): string[] {
    const type = textAt(item, "type");
    switch (type) {
      case "agent_message": {
        const { reply } = takeDirective(textAt(item, "text"), this.#options);
        return reply === "" ? [] : [logLine("codex", "bold", reply)];
      }
      case "reasoning":
        return [logLine("thinking", "dim", textAt(item, "text"), "dim")];
      case "error":
        return [logLine("warning", "yellow", textAt(item, "message"), "dim")];
      case "file_change":
        return listAt(item, "changes").map((change) => this.#edit(change, dig(item, "status") === "failed"));
      case "todo_list": {
        const steps = listAt(item, "items").map(
          (step) => `[${dig(step, "completed") ? "x" : " "}] ${textAt(step, "text")}`,
        );
        return [logLine("plan", "dim", steps.join("\n"))];
      }
      case "command_execution": {
        const output = tailOf(textAt(item, "aggregated_output"));
        const exitCode = dig(item, "exit_code");
        const ending = typeof exitCode === "number" ? `exit ${exitCode}` : textAt(item, "status");
        const failure = exitCode === 0 ? [] : [logLine("", "red", ending, "red")];
        return [...this.#command(item), ...(output === "" ? [] : [logLine("", "dim", output, "dim")]), ...failure];
      }
      default: {
        const words = ["type", "server", "tool", "query"].map((key) => textAt(item, key));
        return [logLine("tool", "cyan", oneLine([...words, textAt(item, "error", "message")].join(" ")))];
      }
    }
  }
}
