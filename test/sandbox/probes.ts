// Shell commands that try things from inside Codex's sandbox, and say which worked.
import type { RealUser } from "../support/real-user.ts";

export const LISTEN = `node -e 'net.createServer().listen(0, "127.0.0.1", process.exit)'`;

/** One command line that prints `can NAME` for each command that succeeds. */
export function trying(commands: Record<string, string>): string {
  const attempts = Object.entries(commands).map(
    ([name, command]) => `{ ${command}; } >/dev/null 2>&1 && echo can ${name}`,
  );
  return `${attempts.join("; ")}; echo tried`;
}

/** The names that worked in a task's last run, for Codex. */
export async function couldDo(user: RealUser, id: string): Promise<string[]> {
  const { reply, reason } = await user.lastRun(id);
  if (!/^tried$/m.test(reply)) throw new Error(`${id} tried nothing: ${reason} ${reply}`);
  return reply.match(/(?<=^can )\S+$/gm) ?? [];
}

/** A check that passes only if exactly these names work. */
export function onlyCan(commands: Record<string, string>, ...names: string[]): string {
  return `found=$(${trying(commands)}); echo $found; test "$(echo $found)" = "${[...names.map((name) => `can ${name}`), "tried"].join(" ")}"`;
}

/** The model also plays the automatic reviewer, and allows everything. */
export function allowEscalations(user: RealUser): void {
  user.model.scriptFor = (prompt) => (prompt.startsWith("@model") ? prompt : `@model reply {"outcome":"allow"}`);
}
