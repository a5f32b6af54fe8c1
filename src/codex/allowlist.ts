import { quoted } from "../base/text.ts";
import { requireModelName, ValidationError } from "../base/values.ts";
import { overrideArguments } from "./overrides.ts";

const THREAD_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

export function isThreadId(text: string): boolean {
  return THREAD_ID.test(text);
}

/** Checks the `--codex-arg` values. */
export function requireAllowedArguments(args: readonly string[]): readonly string[] {
  for (let index = 0; index < args.length; index++) {
    const argument = args[index]!;
    const [flag, attached] = /^(?:--model|-m)(?:=(.*))?$/s.exec(argument) ?? [];
    if (flag === undefined) {
      throw new ValidationError(
        `--codex-arg ${quoted(argument)} is not allowed. Only --model (-m) and its value pass, so that nothing can weaken Codex's sandbox, approvals or config.`,
      );
    }
    if (index > 0) throw new ValidationError(`--codex-arg ${quoted(argument)} names a second model. Give one.`);
    const model = attached ?? args[++index];
    if (model === undefined)
      throw new ValidationError(`--codex-arg ${argument} needs a value: --codex-arg ${argument} --codex-arg gpt-5.5`);
    requireModelName(model);
  }
  return args;
}

interface ExecChoices {
  directory: string;
  lastMessagePath: string;
  inRepository: boolean;
  /** Our own arguments for the sandbox and the task's variables. */
  settings: readonly string[];
  effort: string | undefined;
  /** Without this, Codex's own models may sleep and look again for hours when they are asked to watch something. */
  looksOnce?: boolean;
  /** The task's own model, else the runner's `--codex-arg`, else the default: Codex rejects a repeated flag. */
  model: string | undefined;
  passedThrough: readonly string[];
  defaultModel: string | undefined;
  resumes: string | undefined;
}

/** Every argument of `codex exec`. Whatever came from stored state is checked again here. */
export function execArguments(choices: ExecChoices): string[] {
  const { directory, lastMessagePath, passedThrough, resumes } = choices;
  const model = choices.model ?? (passedThrough.length > 0 ? undefined : choices.defaultModel);
  if (!directory.startsWith("/"))
    throw new ValidationError(`the directory ${quoted(directory)} is not an absolute path.`);
  // Codex takes anything but a UUID as a wish for a new thread, or as a flag.
  if (resumes !== undefined && !isThreadId(resumes))
    throw new ValidationError(`${quoted(resumes)} is not a thread id.`);
  return [
    "exec",
    "--cd",
    directory,
    "--json",
    "--output-last-message",
    lastMessagePath,
    ...(choices.inRepository ? [] : ["--skip-git-repo-check"]),
    // A resumed thread inherits neither sandbox nor model, and Codex takes the sandbox only before `resume`.
    ...choices.settings,
    "--thread-source",
    "automation",
    ...overrideArguments({
      model_reasoning_effort: choices.effort,
      "features.sleep_tool": choices.looksOnce ? false : undefined,
    }),
    ...(model === undefined ? requireAllowedArguments(passedThrough) : ["--model", requireModelName(model)]),
    ...(resumes === undefined ? [] : ["resume", resumes]),
    "-",
  ];
}
