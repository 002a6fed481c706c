import { findExecutable } from "../../system/environment.ts";

const PACKAGES = { bwrap: "bubblewrap", socat: "socat" };
const INSTALLERS = { apt: "install", dnf: "install", pacman: "-S", zypper: "install", apk: "add" };

/** The packages that the sandbox needs on Linux, and whose programs are not on PATH. */
export function missingPackages(): string[] {
  return Object.entries(PACKAGES).flatMap(([program, name]) => (findExecutable(program, "/") ? [] : [name]));
}

/** Undefined on a machine whose package manager we do not know. */
export function installCommand(packages: string[]): string | undefined {
  const installer = Object.entries(INSTALLERS).find(([program]) => findExecutable(program, "/"));
  return installer && asRoot([...installer, ...packages].join(" "));
}

export function asRoot(command: string): string {
  return process.getuid?.() === 0 ? command : `sudo ${command}`;
}
