// The models that Codex lists, and whether others could work too. Asking costs no tokens.
import { dig, entriesAt, isString } from "../base/shape.ts";
import { type Codex, withPrivateServer } from "./private-server.ts";

interface ListedModel {
  name: string;
  efforts: string[];
  /** Codex's own picker does not offer it. */
  isHidden: boolean;
}

export interface ModelList {
  models: ListedModel[];
  /** The model of a run that names none. */
  usual: string | undefined;
  /** A ChatGPT plan has just the listed models. An API key has more, and a custom provider has its own. */
  source: "plan" | "api-key" | "custom";
}

/** The result is undefined when Codex gives no answer. */
export function askModels(codex: Codex, cwd: string): Promise<ModelList | undefined> {
  return withPrivateServer({ ...codex, cwd }, async (ask) => {
    const [settings, account, list] = await Promise.all([
      ask("config/read", { cwd }),
      ask("account/read"),
      ask("model/list", { includeHidden: true, limit: 1000 }),
    ]);
    const config = dig(settings, "config");
    const listed = entriesAt(list, "data").map(([, model]) => model);
    if (config === undefined || listed.length === 0 || dig(list, "nextCursor")) return undefined;
    const byDefault = listed.find((model) => dig(model, "isDefault"));
    return {
      models: listed.map(readModel),
      usual: [dig(config, "model"), dig(byDefault, "model")].find(isString),
      source: sourceOf(config, dig(account, "account", "type"), codex.env),
    };
  });
}

function readModel(model: unknown): ListedModel {
  const efforts = entriesAt(model, "supportedReasoningEfforts").map(([, entry]) => dig(entry, "reasoningEffort"));
  return {
    name: String(dig(model, "model")),
    efforts: efforts.filter(isString),
    isHidden: dig(model, "hidden") === true,
  };
}

function sourceOf(config: unknown, login: unknown, env: NodeJS.ProcessEnv): ModelList["source"] {
  if ((dig(config, "model_provider") ?? "openai") !== "openai") return "custom";
  // For `codex exec`, this variable outranks a stored login.
  if (login === "chatgpt" && !env.CODEX_API_KEY) return "plan";
  // With no login here, the runner may still have a key, as it does in CI. Offline, Codex names no login either.
  return dig(config, "openai_base_url") || env.OPENAI_BASE_URL ? "custom" : "api-key";
}
