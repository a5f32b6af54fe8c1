// Every command. Parsing, help and suggestions all start here, and a command's code is loaded only to run it.
import type { Command } from "./command.ts";

export interface Entry {
  name: string;
  summary: string;
  load(): Promise<Command>;
}

function entry<Key extends string>(
  name: string,
  summary: string,
  file: () => Promise<Record<NoInfer<Key>, Command>>,
  key: Key,
): Entry {
  return { name, summary, load: async () => (await file())[key] };
}

const addWake = () => import("./commands/add-wake.ts");
const completion = () => import("./commands/completion.ts");
const config = () => import("./commands/config.ts");
const inbox = () => import("./commands/inbox.ts");
const pauseResume = () => import("./commands/pause-resume.ts");
const service = () => import("./commands/service.ts");
const skill = () => import("./commands/skill.ts");
const wait = () => import("./commands/wait.ts");
const inspect = () => import("./commands/workflow/inspect.ts");
const lease = () => import("./commands/workflow/lease.ts");
const report = () => import("./commands/workflow/report.ts");

export const SECTIONS: Record<string, Entry[]> = {
  Schedule: [
    entry("do", "have Codex make a change on a copy of the project", () => import("./commands/do.ts"), "handOver"),
    entry("start", "repeat a task, or run it later", () => import("./commands/start.ts"), "start"),
    entry("add", "add a task from a script, without starting the daemon", () => import("./commands/add.ts"), "add"),
    entry("apply", "make this project's tasks match .codex/loops/*.md", () => import("./commands/apply.ts"), "apply"),
    entry("next", "preview a schedule's next times", () => import("./commands/next.ts"), "next"),
    entry(
      "parse-loop",
      "show how start splits its words into a cadence and a prompt",
      () => import("./commands/parse-loop.ts"),
      "parseLoop",
    ),
  ],
  Manage: [
    entry("list", "list tasks", () => import("./commands/list.ts"), "list"),
    entry("show", "show one task", () => import("./commands/show.ts"), "show"),
    entry("edit", "edit a task's prompt, schedule or flags", () => import("./commands/edit.ts"), "edit"),
    entry("pause", "keep a task from starting new runs", pauseResume, "pause"),
    entry("resume", "continue a paused, blocked or ended task", pauseResume, "resume"),
    entry("run-now", "run a task now, in addition to its schedule", pauseResume, "runNow"),
    entry("retry", "run a failed, blocked or ended task again", pauseResume, "retry"),
    entry("cancel", "end tasks and stop their runs", () => import("./commands/cancel.ts"), "cancel"),
  ],
  Review: [
    entry(
      "review",
      "go through the inbox, with one key for each entry",
      () => import("./commands/review.ts"),
      "review",
    ),
    entry("diff", "show a task's change", () => import("./commands/diff.ts"), "diff"),
    entry("accept", "commit a task's change to your branch", () => import("./commands/accept.ts"), "accept"),
    entry("discard", "drop a task's change", () => import("./commands/discard.ts"), "discard"),
    entry("reply", "answer a question, or ask for more work on a change", () => import("./commands/reply.ts"), "reply"),
  ],
  Inspect: [
    entry("inbox", "show what has happened, and what needs you", inbox, "inbox"),
    entry("inbox clear", "clear the failures and findings that you have read", inbox, "clear"),
    entry(
      "status",
      "show the daemon's state, and what is running, next and overdue",
      () => import("./commands/status.ts"),
      "status",
    ),
    entry("runs", "list past runs, newest first", () => import("./commands/runs.ts"), "runs"),
    entry("logs", "show what Codex did in a run", () => import("./commands/logs.ts"), "logs"),
    entry(
      "usage",
      "show the tokens used, and the model calls that gates saved",
      () => import("./commands/usage.ts"),
      "usage",
    ),
    entry("doctor", "look for anything that could stop a task", () => import("./commands/doctor.ts"), "doctor"),
    entry("prune", "remove the logs of old runs", () => import("./commands/prune.ts"), "prune"),
  ],
  Run: [
    entry("daemon", "run tasks as they come due", () => import("./commands/daemon.ts"), "daemon"),
    entry("daemon stop", "stop the daemon", () => import("./commands/daemon-stop.ts"), "daemonStop"),
    entry("run-due", "run what is due now, then exit", () => import("./commands/run-due.ts"), "runDue"),
  ],
  "Wake an open Codex thread": [
    entry("add time", "send a message at a later time", addWake, "addTime"),
    entry("add goal", "send a message when a thread's goal matches", addWake, "addGoal"),
    entry("add stop", "send a message when a thread's turn ends", addWake, "addStop"),
    entry("add approval", "send a message when a thread waits for a person", addWake, "addApproval"),
    entry("add cmd", "send a message when a host command exits 0", addWake, "addCmd"),
    entry(
      "add reset",
      "continue a thread when its usage limit ends",
      () => import("./commands/add-reset.ts"),
      "addReset",
    ),
    entry("wait goal", "block until a thread's goal matches", wait, "waitGoal"),
    entry("wait stop", "block until a thread's turn ends", wait, "waitStop"),
    entry("wait cmd", "block until a command exits 0", wait, "waitCmd"),
  ],
  "Work queue": [
    entry("workflow status", "list the queue's items", inspect, "status"),
    entry("workflow health", "count items and find stale leases", inspect, "health"),
    entry("workflow enqueue", "add an item", () => import("./commands/workflow/enqueue.ts"), "enqueue"),
    entry(
      "workflow ingest-github",
      "add an item for each open issue or pull request",
      () => import("./commands/workflow/ingest-github.ts"),
      "ingestGithub",
    ),
    entry("workflow schedule", "claim the next item under a lease", lease, "schedule"),
    entry("workflow heartbeat", "renew a lease", lease, "heartbeat"),
    entry("workflow complete", "mark an item done", report, "complete"),
    entry("workflow fail", "record a failed attempt at an item", report, "fail"),
    entry("workflow block", "set an item aside for a person", report, "block"),
    entry("workflow retry", "requeue blocked, failed or done items", report, "retry"),
    entry(
      "workflow work",
      "run items through Codex until the queue is empty",
      () => import("./commands/workflow/work.ts"),
      "work",
    ),
  ],
  "Set up": [
    entry("init", "try the project's set-up and check, and remember them", () => import("./commands/init.ts"), "init"),
    entry("completion", "print the completion script for bash, zsh or fish", completion, "completion"),
    entry("skill install", "install or upgrade the $loop skill for Codex", skill, "install"),
    entry("skill uninstall", "remove the skill, and the rule that --allow-wakes added", skill, "uninstall"),
    entry("config init", "write a config file", config, "init"),
    entry("config show", "show each setting and where it comes from", config, "show"),
    entry("config set", "give one setting a value", config, "set"),
    entry("systemd install", "install a systemd user service that runs your tasks", service, "systemdInstall"),
    entry("systemd uninstall", "stop and remove the systemd service", service, "systemdUninstall"),
    entry("launchd install", "install a macOS launch agent that runs your tasks", service, "launchdInstall"),
    entry("launchd uninstall", "stop and remove the launch agent", service, "launchdUninstall"),
  ],
};

export const COMMANDS = Object.values(SECTIONS).flat();

/** Only a run's wrapper and the shells' completion scripts call these, so help and suggestions leave them out. */
export const INTERNAL_COMMANDS = [
  entry("steps", "perform the steps of a run", () => import("./commands/steps.ts"), "steps"),
  entry("complete-words", "list what the last word of a command line can be", completion, "completeWords"),
];
