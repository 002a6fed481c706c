import fs from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { EXIT_TO_RESTART } from "../restart.ts";
import { outputOf, runOrFail, STOP_SECONDS } from "./control.ts";
import type { Definition, ServiceKind } from "./definition.ts";

const NOT_LINGERING = "the service stops when you log out; to avoid it, run loginctl enable-linger";

export const systemd: ServiceKind = {
  fileOf,
  render,
  pathIn,
  isAvailable: () => outputOf("systemctl", "--user", "show", "--property=Version") !== undefined,
  isRunning: (name) => outputOf("systemctl", "--user", "is-active", `${name}.service`) === "active",
  logCommand: ({ name }) => `journalctl --user -u ${name} -f`,

  async start(name) {
    systemctl("daemon-reload");
    systemctl("enable", `${name}.service`);
    systemctl("restart", `${name}.service`);
    const lingers = outputOf("loginctl", "show-user", String(process.getuid?.()), "--property=Linger") === "Linger=yes";
    return lingers ? [] : [NOT_LINGERING];
  },

  async remove(name) {
    systemctl("disable", "--now", `${name}.service`);
    fs.rmSync(fileOf(name));
    systemctl("daemon-reload");
  },
};

function systemctl(...args: string[]): void {
  runOrFail("systemctl", "--user", ...args);
}

function fileOf(name: string): string {
  const { XDG_CONFIG_HOME = "" } = process.env;
  const folder = isAbsolute(XDG_CONFIG_HOME) ? XDG_CONFIG_HOME : join(homedir(), ".config");
  return join(folder, "systemd", "user", `${name}.service`);
}

function render({ brain, argv, environment }: Definition): string {
  const variables = Object.entries(environment).map(([name, value]) => `Environment=${quote(`${name}=${value}`)}`);
  return `# Written by bf service install, which replaces it. Add your own settings with systemctl --user edit.
[Unit]
Description=Brainframe ${argv[2]} of ${quote(brain.root)}
StartLimitIntervalSec=0

[Service]
ExecStart=${commandLine(argv)}
${variables.join("\n")}
Restart=on-failure
RestartSec=5
# Watch exits with this status to come back as a new release.
SuccessExitStatus=${EXIT_TO_RESTART}
RestartForceExitStatus=${EXIT_TO_RESTART}
# Watch ends its own children, and detached programs outlive it.
KillMode=process
OOMPolicy=continue
TimeoutStopSec=${STOP_SECONDS}

[Install]
WantedBy=default.target
`;
}

function pathIn(text: string): string | undefined {
  return /^Environment="PATH=(.*)"$/m.exec(text)?.[1]?.replace(/\\(.)/g, "$1").replaceAll("%%", "%");
}

function commandLine(argv: Definition["argv"]): string {
  // In a program's path, systemd refuses quotes and backslashes, and has no escape for a dollar sign.
  const words = /["'\\$]/.test(argv[0]) ? ["/usr/bin/env", ...argv] : argv;
  return words.map((word) => quote(word).replaceAll("$", () => "$$")).join(" ");
}

function quote(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replaceAll("%", "%%")}"`;
}
