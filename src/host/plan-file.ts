import { errorCode, errorMessage } from "../base/errors.ts";
import { decodeText, readInput } from "../system/files.ts";
import { type PlanItem, readPlanItems } from "../task/plan.ts";
import { ReasonedRefusal } from "../task/reasons/reason.ts";

const LIMIT_BYTES = 4 * 1024 * 1024;

/** The items of a `--plan` as the checkout has it now. */
export function readPlanFile(path: string): PlanItem[] {
  const refusal = (problem: string) =>
    new ReasonedRefusal({ code: "plan-unreadable", detail: `--plan ${path} ${problem}` });
  let text: string | undefined;
  try {
    const bytes = readInput(path, LIMIT_BYTES);
    text = bytes && decodeText(bytes);
  } catch (error) {
    const isEncoding = errorCode(error) === "ERR_ENCODING_INVALID_ENCODED_DATA";
    throw refusal(
      isEncoding ? "is not UTF-8 text. Save it as UTF-8." : `cannot be read (${errorMessage(error)}). Check the path.`,
    );
  }
  if (text === undefined) throw refusal("is past the limit of 4 MiB. Split it.");
  const items = readPlanItems(text);
  if (items.length > 0) return items;
  throw refusal(`has no list. Write each item on a line that starts with "- [ ] " or "- ".`);
}
