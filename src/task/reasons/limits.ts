// Why a limit that a task asks of Codex would not hold. Each ends with the fix.
export const LIMIT_REASONS = {
  "limit-dropped": ({ isManaged, isReadOnly }: { isManaged: boolean; isReadOnly: boolean }) => {
    const limit = `Codex would not keep the task from writing${isReadOnly ? "" : " your checkout"}`;
    if (!isManaged) return `${limit}, because your permission profile keeps a path open. Name that path in full there.`;
    const others = isReadOnly ? "--worktree in place of --read-only" : "--read-only, --worktree or --in-place";
    return `${limit}, because its managed settings drop that limit. Try ${others}, or ask your administrator.`;
  },
  "edits-forbidden": () =>
    "It needs to edit files, and Codex's managed settings allow only a read-only sandbox. Ask your administrator, or use --read-only for a task that only reads.",
  "foreign-codex-setting": ({ file }: { file: string }) =>
    `Codex would obey ${file} in the task's worktree, and that is not your own version of the file. Review the change that edits it, and accept it with --no-verify or discard it.`,
};
