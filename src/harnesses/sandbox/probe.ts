import { findExecutable } from "../../system/environment.ts";
import { Failure } from "../../system/failure.ts";
import { readIfPresent } from "../../system/files.ts";
import { queryProgram } from "../../system/query-program.ts";
import { oneLine } from "../../system/text.ts";
import { installCommand, missingPackages } from "./packages.ts";

const APPARMOR_SWITCH = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

/** No network, no sight of other processes, no privileges, and an end with whoever started it. */
export const ISOLATION = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"];

export interface SandboxPrograms {
  bwrap: string;
  socat: string;
}

/** Only a success is kept, so that an owner who mends the machine need not restart. */
const proven = new Set<string>();

/** For a harness that brings its own sandbox, which on macOS needs nothing installed. */
export function requireHarnessSandbox(): void {
  if (process.platform !== "darwin") requireBubblewrap();
}

/** Throws a Failure, which says what to install, unless bubblewrap can start socat in a sandbox here. */
export function requireBubblewrap(): SandboxPrograms {
  if (process.platform !== "linux") {
    const remedy = "use Claude Code or Codex, which bring their own on macOS, or remove sandbox";
    throw new Failure({ code: "no-sandbox", cause: "the sandbox for this harness needs Linux", remedy });
  }
  const programs = { bwrap: requireProgram("bwrap"), socat: requireProgram("socat") };
  const key = JSON.stringify(programs);
  if (!proven.has(key)) tryOut(programs);
  proven.add(key);
  return programs;
}

function requireProgram(name: string): string {
  const file = findExecutable(name, "/");
  if (file) return file;
  const packages = missingPackages();
  const command = installCommand(packages);
  const remedy = command ? `install it with ${command}` : `install ${packages.join(" and ")} with your package manager`;
  throw new Failure({ code: "no-sandbox", cause: `the sandbox needs ${name}, which is not on PATH`, remedy });
}

function tryOut({ bwrap, socat }: SandboxPrograms): void {
  const args = [...ISOLATION, "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", socat, "-V"];
  const { isOk, stdout, stderr } = queryProgram(bwrap, args, { env: {} });
  if (isOk && stdout.includes("socat")) return;
  const words = oneLine(stderr).slice(0, 200) || "it gave no reason";
  throw new Failure({
    code: "no-sandbox",
    cause: `bubblewrap cannot make a sandbox here (${words})`,
    remedy: remedy(),
  });
}

export function needsAppArmorProfile(): boolean {
  return readIfPresent(APPARMOR_SWITCH)?.trim() === "1";
}

function remedy(): string {
  return needsAppArmorProfile()
    ? "give bwrap an AppArmor profile, as Ubuntu 24.04 requires and docs/sandbox.md shows"
    : "allow unprivileged user namespaces, which a container may forbid; see docs/sandbox.md";
}
