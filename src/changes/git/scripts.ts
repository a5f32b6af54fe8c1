// The files of a tree that a task's command runs.
import { scriptsOf } from "../scripts-of.ts";
import type { Git } from "./git.ts";
import { fileIn } from "./trees.ts";

/** `folder` is where the command starts. It and the result are paths from the top of the repository. */
export function scriptsIn(git: Git, tree: string, folder: string, command: string): Promise<string[]> {
  return scriptsOf(command, folder, async (path) => (await fileIn(git, tree, path))?.content.toString());
}
