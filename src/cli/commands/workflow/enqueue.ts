import { defineCommand } from "../../command.ts";
import { checkSpec } from "../../flags/check-spec.ts";
import { ID_FLAG, PROMPT_FLAGS, readId, readPrompt, readSpec, surroundings } from "../../flags/task.ts";
import { required } from "../../flags/values.ts";
import { printJson } from "../../terminal.ts";
import { itemJson } from "../../views/item-view.ts";
import { ITEM_FLAGS } from "./flags.ts";

export const enqueue = defineCommand({
  usage: "--prompt TEXT",
  flags: { ...PROMPT_FLAGS, ...ID_FLAG, ...ITEM_FLAGS },
  examples: [`workflow enqueue --id fix-login --prompt "Fix the login test" --priority 5`],
  async run({ flags, session }) {
    const prompt = required(readPrompt(flags), "--prompt or --prompt-file");
    const definition = {
      id: readId(flags),
      spec: readSpec(session, flags, { kind: "queue" }, prompt, surroundings(session)),
    };
    await checkSpec(session, definition.spec);
    const item = session.store.update((draft) => draft.add(definition));
    printJson({ status: "enqueued", task: itemJson(item) });
  },
});
