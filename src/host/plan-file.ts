import { errorMessage } from "../base/errors.ts";
import { readTextInput } from "../system/text-input.ts";
import { type PlanItem, readPlanItems } from "../task/plan.ts";
import { ReasonedRefusal } from "../task/reasons/reason.ts";

const LIMIT = { bytes: 4 * 1024 * 1024, name: "4 MiB", fix: "Split it." };

/** The items of a `--plan` as the checkout has it now. */
export function readPlanFile(path: string): PlanItem[] {
  const refusal = (detail: string) => new ReasonedRefusal({ code: "plan-unreadable", detail });
  let text: string;
  try {
    text = readTextInput(path, "--plan", LIMIT);
  } catch (error) {
    throw refusal(errorMessage(error));
  }
  const items = readPlanItems(text);
  if (items.length > 0) return items;
  throw refusal(`--plan ${path} has no list. Write each item on a line that starts with "- [ ] " or "- ".`);
}
