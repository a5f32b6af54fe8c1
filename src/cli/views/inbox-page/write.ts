import { existsSync, lstatSync, rmSync } from "node:fs";
import { errorCode, Refusal, UsageError } from "../../../base/errors.ts";
import { isDirectory, replaceDurably } from "../../../system/files.ts";
import { dirname } from "node:path";
import { randomWord } from "../../../system/ids.ts";
import { absolutePath } from "../../../system/paths.ts";
import type { Session } from "../../session.ts";
import type { InboxContents } from "../inbox-contents.ts";
import { inboxPage } from "./page.ts";

/** Returns the page's path. It replaces the file, so that an older one's wider mode does not carry over. */
export async function writePage(typed: string, session: Session, contents: InboxContents): Promise<string> {
  const path = absolutePath(typed);
  if (!isDirectory(dirname(path)))
    throw new Refusal(`--html: ${dirname(path)} is not a directory that exists. Create it first.`);
  const isSpecial = lstatSync(path, { throwIfNoEntry: false })?.isFile() === false;
  if (typed === "-" || isSpecial)
    throw new UsageError(
      "--html takes the name of a file to write, such as inbox.html, and not a directory, link or device.",
    );
  const page = await inboxPage(session, contents);
  const temporary = `${path}.${randomWord(8)}`;
  try {
    replaceDurably(path, temporary, page);
    return path;
  } catch (error) {
    if (existsSync(temporary)) rmSync(temporary);
    throw new Refusal(`--html: ${path} cannot be written (${errorCode(error)}). Choose another place.`);
  }
}
