// Codex passes on any model and effort unchecked, so a typing mistake would otherwise show only when the task runs.
import { Refusal } from "../../base/errors.ts";
import { didYouMean } from "../../base/suggest.ts";
import { quoted } from "../../base/text.ts";
import { askModels, type ModelList } from "../../codex/models.ts";
import { codexFor } from "../../sandbox/sandbox.ts";
import { applySpec } from "../../task/apply-spec.ts";
import { NotStarted } from "../../task/not-started.ts";
import type { Spec } from "../../task/task.ts";
import { codexSetting } from "../ask-codex.ts";
import type { Session } from "../session.ts";
import { warn } from "../terminal.ts";

/** By directory, so that `apply` asks once for all of its files. */
const lists = new Map<string, Promise<ModelList | undefined>>();

/** Refuses what cannot work, and warns where Codex's list is not the last word. With no list, anything passes. */
export async function checkModel(session: Session, spec: Spec): Promise<void> {
  const key = JSON.stringify([spec.cwd, spec.dotenv]);
  if (!lists.has(key)) lists.set(key, listFor(session, spec));
  const list = await lists.get(key);
  const mismatch = list && findMismatch(list, spec, session.config.getIfSet("codex.default_model"));
  if (!mismatch) return;
  if (list.source === "plan") throw new Refusal(mismatch.message, mismatch.flag);
  warn(`${mismatch.message} The task keeps the value, because your provider may accept it.`);
}

async function listFor(session: Session, spec: Spec): Promise<ModelList | undefined> {
  try {
    const { codex } = codexFor(applySpec(undefined, { id: "models", spec }, 0), codexSetting(session));
    return await askModels(codex, spec.cwd);
  } catch (error) {
    // The machine that adds a task need not have Codex.
    if (error instanceof NotStarted) return undefined;
    throw error;
  }
}

function findMismatch(
  { models, usual, source }: ModelList,
  { model, effort }: Pick<Spec, "model" | "effort">,
  defaultModel?: string,
): { flag: string; message: string } | undefined {
  const listed = models.find(({ name }) => name === (model ?? defaultModel ?? usual));
  if (!listed) {
    if (model === undefined || model === usual || source === "custom") return undefined;
    const offered = models.filter(({ isHidden }) => !isHidden).map(({ name }) => name);
    const fix = didYouMean(model, offered) || ` It lists ${offered.join(", ")}.`;
    return { flag: "model", message: `--model: Codex does not list ${quoted(model)}.${fix}` };
  }
  const { name, efforts } = listed;
  if (effort === undefined || efforts.length === 0 || efforts.includes(effort)) return undefined;
  const message = `--effort: Codex does not list ${quoted(effort)} for ${name}. It lists ${efforts.join(", ")}.`;
  return { flag: "effort", message };
}
