// The two channels that are programs on the host: the user's own command, and the desktop's.
import { printable } from "../base/text.ts";
import { SECOND } from "../schedule/duration.ts";
import { runOnHost } from "../system/host-command.ts";
import { findExecutable } from "../system/paths.ts";
import { desktopCommand } from "./desktop.ts";
import { ARRIVED, NOT_SENT } from "./leaving.ts";
import { fitted, textOf } from "./notice.ts";
import { NotSent, type Sender, type Sending } from "./sender.ts";

const TIMEOUT_MS = 30 * SECOND;
const COMMAND_TEXT_LIMIT = 10_000;
const DESKTOP_BODY_LIMIT = 200;
/** What curl exits with when it finds no host or gets no connection, and EX_TEMPFAIL. */
const NOTHING_LEFT = [6, 7, 75];

export const toCommand: Sender = async (notice, sending) => {
  const { config } = sending;
  const [program = "", ...args] = config.get("notifications.command") ?? [];
  const { body: _, ...fields } = notice;
  const input = `${JSON.stringify({ ...fields, text: textOf(notice, COMMAND_TEXT_LIMIT) })}\n`;
  const failed = await run([config.programFrom(program), ...args], sending, input, NOTHING_LEFT.join("|"));
  if (!failed) return;
  throw NOTHING_LEFT.includes(failed.exitCode) ? new NotSent(failed.problem, { passes: true }) : Error(failed.problem);
};

export const toDesktop: Sender = async ({ title, body, commands }, sending) => {
  // Reading the switch throws when its variable is missing.
  sending.config.get("notifications.desktop");
  const text = [fitted(printable(body).replace(/\s+/g, " "), DESKTOP_BODY_LIMIT), ...commands].filter(Boolean);
  const failed = await run(desktopCommand(process.platform, title, text.join("\n")), sending, "\n", "*");
  if (failed) throw new NotSent(failed.problem);
};

/**
 * A script whose `$0` is the mark. It starts the program once it has a whole line of input, which a runner that was killed
 * first never gives. The program prints to no pipe of the runner's, whose death would then end it.
 */
function carrier(statusesIfNotSent: string): string {
  const note = (word: string) => `[ ! -e "$0" ] || printf ${word} >>"$0"`;
  return [
    `IFS= read -r line || { ${note(NOT_SENT)}; exit; }`,
    `exec 3>"$0.errors" 4<"$0.errors"; rm -f "$0.errors"`,
    `printf '%s\\n' "$line" | "$@" >/dev/null 2>&3 3>&- 4<&-`,
    "status=$?",
    `case $status in 0) ${note(ARRIVED)} ;; ${statusesIfNotSent}) ${note(NOT_SENT)} ;; esac`,
    "cat <&4 >&2",
    "exit $status",
  ].join("\n");
}

/** Gives the status of a program that ended by itself and failed. */
async function run([name = "", ...args]: string[], sending: Sending, input: string, statusesIfNotSent: string) {
  const { root, env, signal } = sending;
  const program = findExecutable(name, env.PATH);
  if (program === undefined) throw new NotSent(`${name} was not found`);
  const taken = sending.entrust();
  if (!taken) return undefined;
  const { exitCode, problem, cannotStart, stderr } = await runOnHost({
    argv: ["/bin/sh", "-c", carrier(statusesIfNotSent), taken.markPath, program, ...args],
    onSpawn: taken.noteCarrier,
    // Never a workspace, where a job could have left a program of the same name.
    cwd: root,
    env,
    input,
    timeoutMs: TIMEOUT_MS,
    signal,
  });
  if (cannotStart) throw new NotSent(`it ${problem}`);
  if (exitCode === null) throw new Error(`it ${problem} ${stderr}`);
  return exitCode === 0 ? undefined : { exitCode, problem: `it exited with status ${exitCode} ${stderr}` };
}
