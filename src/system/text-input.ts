// Text that the user hands in by a flag, as a file or on stdin.
import { errorCode, errorMessage, Refusal } from "../base/errors.ts";
import { decodeText, readInput } from "./files.ts";
import { absolutePath } from "./paths.ts";

/** The UTF-8 text of a file that the user named, or of stdin for `-`. */
export function readTextInput(
  typed: string,
  flag: string,
  limit: { bytes: number; name: string; fix: string },
): string {
  const name = `${flag} ${typed}`;
  try {
    const bytes = readInput(typed === "-" ? typed : absolutePath(typed), limit.bytes);
    if (bytes) return decodeText(bytes);
  } catch (error) {
    const isEncoding = errorCode(error) === "ERR_ENCODING_INVALID_ENCODED_DATA";
    throw new Refusal(
      isEncoding
        ? `${name} is not UTF-8 text. Save it as UTF-8.`
        : `${name} cannot be read (${errorMessage(error)}). Check the path.`,
    );
  }
  throw new Refusal(`${name} is past the limit of ${limit.name}. ${limit.fix}`);
}
