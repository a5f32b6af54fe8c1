// Where two features meet: real Git and the real Codex binary.
import { existsSync, readFileSync } from "node:fs";
import { RealUser } from "./real-user.ts";
import type { Owner, Scratch } from "./scratch.ts";

export async function userWithProject(owner: Owner): Promise<RealUser> {
  const user = await RealUser.create(owner);
  await user.commitFiles({ file: "one\n" });
  return user;
}

export function inMinutes(minutes: number): string {
  return new Date(Date.now() + minutes * 60_000).toISOString();
}

export async function runDueAt(user: Scratch, ...minutes: number[]): Promise<void> {
  for (const minute of minutes) await user.run("run-due", "--now", inMinutes(minute));
}

export function linesIn(path: string): number {
  return existsSync(path) ? readFileSync(path, "utf8").trim().split("\n").length : 0;
}

export function turnsOf({ model }: RealUser): number {
  return model.requests.filter(({ body }) => body.input.at(-1)!.role === "user").length;
}

export const EDITS = "@model run echo x >>file\n@model reply Fixed";

/** The model edits and meets a 503, and only replies when it is told to go on. */
export function cutOffThenReplies(reply: string) {
  return (prompt: string) =>
    prompt.includes("cut off") ? `@model reply ${reply}` : "@model run echo fixed >file\n@model status 503";
}
