// The night's two channels: a Telegram on the loopback that at times asks for patience, and a command.
import { readFileSync } from "node:fs";
import { Bot, refusal } from "../../notify/bot.ts";
import type { Scratch } from "../../support/scratch.ts";

export type Heard = Record<"telegram" | "command", { text: string; id?: string }[]>;

export async function listen(scratch: Scratch) {
  const bot = await Bot.listen(scratch);
  const file = scratch.write("heard", "");
  scratch.configure({ telegram: bot.section(), notifications: { command: ["sh", "-c", `cat >>${file}`] } });
  return {
    close: () => bot.close(),
    refuseOne: () => void (bot.answers[0] ??= refusal(429, "Too Many Requests", { retry_after: 1 })),
    heard(): Heard {
      const lines = readFileSync(file, "utf8").split("\n").filter(Boolean);
      return { telegram: bot.texts.map((text) => ({ text })), command: lines.map((line) => JSON.parse(line)) };
    },
  };
}
