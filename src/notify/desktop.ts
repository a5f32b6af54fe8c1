import { findExecutable } from "../system/paths.ts";

const SHOW_ON_MAC = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];

/** Every Mac has `osascript`, also one that is reached over SSH or runs CI. */
export function hasDesktop(platform: string, env: NodeJS.ProcessEnv): boolean {
  const isAtScreen =
    platform === "darwin" ? !env.SSH_CONNECTION : env.DISPLAY || env.WAYLAND_DISPLAY || env.DBUS_SESSION_BUS_ADDRESS;
  return Boolean(isAtScreen) && !env.CI && findExecutable(programOn(platform), env.PATH) !== undefined;
}

function programOn(platform: string): string {
  return platform === "darwin" ? "osascript" : "notify-send";
}

/** The title and the body are arguments, which neither program takes for a script, an option or markup. */
export function desktopCommand(platform: string, title: string, body: string): string[] {
  const program = programOn(platform);
  if (platform === "darwin") return [program, ...SHOW_ON_MAC.flatMap((line) => ["-e", line]), "--", title, body];
  // `notify-send` expands backslash escapes in the body, and the desktop then reads it as markup.
  const literal = body
    .replaceAll("\\", "\\\\")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
  return [program, "--app-name=codex-loop", "--", title, literal];
}
