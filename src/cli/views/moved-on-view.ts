import { isWithin } from "../../base/paths.ts";
import { printable, shellWord } from "../../base/text.ts";
import { shortPath, USUAL_FOLDER } from "../../task-file/folder.ts";
import { foldersThatMovedOn } from "../../task-file/moved-on.ts";
import type { Session } from "../session.ts";

const LISTED = 5;

/** A sentence for each folder of task files that has changed since it was applied. */
export function movedOnNotes(session: Session): string[] {
  return foldersThatMovedOn(session.store).map(({ folder: { path, project }, differences }) => {
    const more = differences.length > LISTED ? ` and ${differences.length - LISTED} more` : "";
    const apply = session.command(shortPath(path) === USUAL_FOLDER ? "apply" : `apply ${shellWord(path)}`);
    const command = isWithin(path, project) ? apply : `cd ${shellWord(project)} && ${apply}`;
    return printable(
      `the task files differ from the tasks: ${differences.slice(0, LISTED).join(", ")}${more}. Run: ${command}`,
    );
  });
}
