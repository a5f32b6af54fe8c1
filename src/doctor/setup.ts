import { existsSync } from "node:fs";
import { errorMessage } from "../base/errors.ts";
import { counted, withCommas } from "../base/text.ts";
import { KEY_NAMES } from "../config/keys.ts";
import { describeBacklog, readBacklogs } from "../notify/backlog.ts";
import { formatRelative } from "../schedule/duration.ts";
import { liveRunner } from "../store/runner-lock.ts";
import { readReport } from "../store/runner-report.ts";
import { isDirectory } from "../system/files.ts";
import { findExecutable } from "../system/paths.ts";
import { describeReason } from "../task/reasons/reason.ts";
import { hasAsked, isGated, isItem, type Task } from "../task/task.ts";
import { type Diagnosis, failure, ok, restartCommand, type Subject, warning } from "./diagnosis.ts";

export function checkConfig(subject: Subject, tasks: readonly Task[]): Diagnosis[] {
  const { config } = subject;
  const runner = liveRunner(subject.store.root);
  const variables = readReport(runner)?.variables;
  const problems = KEY_NAMES.flatMap((name) => {
    const level = /^(telegram|notifications)\./.test(name) ? warning : failure;
    const wanted = config.references.filter(({ key }) => key === name).map(({ variable }) => variable);
    // What counts is the environment of the daemon, and not this command's.
    if (variables && wanted.length > 0) {
      const restart = restartCommand(subject);
      const lacked = wanted.filter((variable) => !variables.includes(variable));
      return lacked.map((variable) =>
        level(
          "config",
          `${name} refers to ${variable}, which the daemon's environment lacks`,
          "Restart the daemon from a shell that has the variable:",
          restart,
        ),
      );
    }
    try {
      config.get(name);
      return [];
    } catch (error) {
      return level("config", errorMessage(error), "Set the variable in the shell or service that starts the daemon.");
    }
  });
  const hasChat =
    config.source("telegram.chat_id") !== undefined || tasks.some((task) => task.spec.chatId !== undefined);
  if (hasChat !== (config.source("telegram.bot_token") !== undefined)) {
    const missing = hasChat ? "telegram.bot_token" : "telegram.chat_id";
    const command = subject.command(`config set ${missing} VALUE`);
    problems.push(warning("config", `Telegram is half set up: ${missing} is missing`, "Set it with:", command));
  }
  const [program] = (problems.length === 0 && config.getIfSet("notifications.command")) || [];
  if (program !== undefined && !findExecutable(config.programFrom(program))) {
    const message = `the program of notifications.command, ${program}, was not found`;
    problems.push(warning("config", message, "Install it, or give its full path."));
  }
  const paths = existsSync(config.user.path) ? [config.user.path] : [];
  try {
    const { project } = subject.projectConfig;
    if (project) paths.push(project.path);
  } catch (error) {
    // No runner reads a project's file.
    problems.push(
      warning("config", errorMessage(error), "Until it is corrected, no task can be added in this project."),
    );
  }
  return problems.length > 0 ? problems : [ok("config", paths.join(", ") || "none, so the defaults apply")];
}

export function checkWorkspaces(subject: Subject, tasks: readonly Task[]): Diagnosis[] {
  const needed = tasks.filter(({ spec }) => !spec.to || spec.trigger.kind === "cmd" || isGated(spec));
  const directories = new Set(needed.map((task) => task.spec.cwd));
  const gone = new Set([...directories].filter((directory) => !isDirectory(directory)));
  const missing = needed.filter((task) => gone.has(task.spec.cwd));
  const inUse = directories.size === 0 ? "none in use" : `${withCommas(directories.size)} in use, none missing`;
  if (missing.length === 0) return [ok("workspace", inUse)];
  return missing.map(({ id, spec }) => {
    const command = subject.command(`edit ${id} --workspace DIR`);
    return failure("workspace", `${id}: ${spec.cwd} does not exist`, "Restore it, or run:", command);
  });
}

export function checkState(subject: Subject, live: readonly Task[]): Diagnosis[] {
  const held = subject.hold;
  const uncertain = subject.store.read().tasks.filter((task) => task.status.phase === "uncertain");
  const fix = "Look in its thread. Cancel it if the message is there, or else send it again:";
  const doubts = uncertain.map(({ id }) =>
    warning("state", `nobody can tell whether ${id} was delivered`, fix, subject.command(`run-now ${id}`)),
  );
  const blocked = live
    .filter((task) => task.status.phase === "blocked" && !isItem(task))
    .map((task) => {
      const message = `${task.id} is blocked: ${describeReason(task.status.reason)}`;
      return hasAsked(task)
        ? warning("state", message, "Answer Codex with:", subject.command(`reply ${task.id} '…'`))
        : warning("state", message, "When you have dealt with that, run:", subject.command(`resume ${task.id}`));
    });
  const hold =
    held && warning("hold", held.reason, `Runs resume by themselves ${formatRelative(held.until, Date.now())}.`);
  const backlogs = readBacklogs(subject.store, subject.config).map((backlog) =>
    warning(
      "notify",
      describeBacklog(backlog, Date.now()),
      "The daemon keeps trying to send them for a day. The results are in the inbox.",
    ),
  );
  return [ok("state", counted(live.length, "live task")), ...doubts, ...blocked, ...backlogs, ...(hold ? [hold] : [])];
}
