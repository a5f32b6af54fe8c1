import { requireValidPrompt } from "../../../task/prompt.ts";
import { defineCommand } from "../../command.ts";
import { checkSpec } from "../../flags/check-spec.ts";
import { ID_FLAG, PROMPT_FLAGS, readId, readPrompt, readSpec, surroundings } from "../../flags/task.ts";
import { promptGivenTwice, required } from "../../flags/values.ts";
import { printJson } from "../../terminal.ts";
import { itemJson } from "../../views/item-view.ts";
import { ITEM_FLAGS } from "./flags.ts";

export const enqueue = defineCommand({
  usage: "PROMPT…",
  about:
    "An item is a task that waits in the queue until a worker claims it. To start a worker: codex-loop workflow work",
  words: [0, Infinity],
  flags: { ...PROMPT_FLAGS, ...ID_FLAG, ...ITEM_FLAGS },
  examples: [`workflow enqueue --id fix-login --prompt "Fix the login test" --priority 5`],
  async run({ flags, words, session }) {
    const given = readPrompt(flags);
    if (given !== undefined && words.length > 0) throw promptGivenTwice();
    const prompt = required(given ?? (words[0] && requireValidPrompt(words.join(" "))), "--prompt or --prompt-file");
    const definition = {
      id: readId(flags),
      spec: readSpec(session, flags, { kind: "queue" }, prompt, surroundings(session)),
    };
    await checkSpec(session, definition.spec);
    const item = session.store.update((draft) => draft.add(definition));
    printJson({ status: "enqueued", task: itemJson(item) });
  },
});
