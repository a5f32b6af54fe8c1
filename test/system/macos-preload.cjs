// Makes the program take this machine for a Mac. The file that MACOS names says which look-ups fail just now.
const childProcess = require("node:child_process");
const fs = require("node:fs");

const { spawnSync } = childProcess;
const kill = process.kill.bind(process);
const settings = () => JSON.parse(fs.readFileSync(process.env.MACOS, "utf8"));
const refusal = (code) => Object.assign(new Error(code), { code });

Object.defineProperty(process, "platform", { value: "darwin" });

childProcess.spawnSync = (command, ...rest) => {
  const { sandboxed, failing = [], boot = "5F1C0A52-7E0B-4C57-9D6A-0B3E8E1F2A44" } = settings();
  if (command === "/bin/ps") {
    fs.appendFileSync(`${process.env.MACOS}.log`, `${process.pid} ${rest[0].join(" ")}\n`);
    // It is setuid, so the sandbox does not even start it.
    if (sandboxed) return { status: null, stdout: null, error: refusal("EPERM") };
    if (failing.includes("ps")) return { status: null, stdout: null, error: refusal("EAGAIN") };
  }
  if (command !== "/usr/sbin/sysctl") return spawnSync(command, ...rest);
  return sandboxed || failing.includes("sysctl") ? { status: 1, stdout: "" } : { status: 0, stdout: `${boot}\n` };
};

process.kill = (pid, signal) => {
  if (signal === 0) fs.appendFileSync(`${process.env.MACOS}.log`, `${process.pid} probe\n`);
  if (!settings().sandboxed) return kill(pid, signal);
  kill(pid, 0);
  throw refusal("EPERM");
};
