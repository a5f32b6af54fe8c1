/** The request was understood and turned down, or it failed. Its message names the cause and the fix. Exit status 1. */
export class Refusal extends Error {
  /** The flag at fault, without its dashes, by which a task file finds the line to name. */
  readonly flag: string | undefined;

  constructor(message: string, flag?: string) {
    super(message);
    this.flag = flag;
  }
}

/** The command line or one of its values is malformed. Exit status 2. */
export class UsageError extends Refusal {}

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The stack trace of an error that is neither a refusal nor the system's, and so points to a bug. */
export function unexpectedStack(error: unknown): string | undefined {
  const isExpected = error instanceof Refusal || (error instanceof Error && "syscall" in error);
  return error instanceof Error && !isExpected ? error.stack : undefined;
}

/** Runs `read`, and marks whatever it refuses as the fault of `flag`. */
export function readingFlag<T>(flag: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof Refusal ? Object.assign(error, { flag }) : error;
  }
}

/** Runs `action`, and gives undefined when it fails with one of the system error `codes`. */
export function tolerating<T>(codes: readonly string[], action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (codes.includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}
