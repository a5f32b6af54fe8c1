// Why a limit that a task asks of Codex would not hold. Each ends with the fix.
export const LIMIT_REASONS = {
  "limit-dropped": ({ isManaged, isReadOnly }: { isManaged: boolean; isReadOnly: boolean }) =>
    `Codex would not keep the task from ${isReadOnly ? "writing" : "writing your checkout"}: ${isManaged ? "its managed settings drop that limit. Ask your administrator to allow the permission profiles :read-only and codex-loop" : "your permission profile keeps a path writable. Name that path in full in the profile"}${isReadOnly ? "" : ", or give the task --read-only or --in-place"}.`,
  "edits-forbidden": () =>
    "It needs to edit files, and Codex's managed settings allow only a read-only sandbox. Ask your administrator, or use --read-only for a task that only reads.",
  "foreign-codex-setting": ({ file }: { file: string }) =>
    `Codex would obey ${file} in the task's worktree, and that is not your own version of the file. Review the change that edits it, and accept it with --no-verify or discard it.`,
};
