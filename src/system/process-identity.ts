import { spawnSync } from "node:child_process";
import fs from "node:fs";

// An identity is `PID_START_BOOT`. A pid alone will not do, because the system reuses it.

interface Sighting {
  start: string;
  zombie: boolean;
}

let cachedBoot: string | undefined;

export function identify(pid: number): string {
  return [pid, look(pid)?.start ?? "gone", boot()].join("_");
}

export function pidOf(identity: string): number {
  return Number.parseInt(identity, 10);
}

export function isAlive(identity: string): boolean {
  const [, start, itsBoot] = identity.split("_");
  const seen = itsBoot === boot() ? look(pidOf(identity)) : undefined;
  return seen !== undefined && seen.start === start && !seen.zombie;
}

/** Whether a process group with this leader's pid can only be the one that it led. A group outlives its leader. */
export function stillNamesItsGroup(leader: string): boolean {
  const [, start, itsBoot] = leader.split("_");
  const seen = look(pidOf(leader));
  return itsBoot === boot() && (seen === undefined || seen.start === start);
}

function look(pid: number): Sighting | undefined {
  return process.platform === "linux" ? lookInProc(pid) : lookWithPs(pid);
}

function lookInProc(pid: number): Sighting | undefined {
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, "latin1");
    // The command's name comes before these fields and may itself hold spaces or brackets.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return { start: fields[19] ?? "", zombie: fields[0] === "Z" };
  } catch {
    return undefined;
  }
}

function lookWithPs(pid: number): Sighting | undefined {
  const [state, ...start] = ask("/bin/ps", ["-o", "stat=,lstart=", "-p", String(pid)]).split(/[\s:]+/);
  return state ? { start: start.join("-"), zombie: state.startsWith("Z") } : undefined;
}

function boot(): string {
  cachedBoot ??=
    process.platform === "linux"
      ? fs.readFileSync("/proc/sys/kernel/random/boot_id", "latin1").trim()
      : ask("/usr/sbin/sysctl", ["-n", "kern.bootsessionuuid"]);
  return cachedBoot;
}

function ask(program: string, args: string[]): string {
  const { stdout, error } = spawnSync(program, args, { encoding: "utf8", env: { LC_ALL: "C", TZ: "UTC" } });
  if (error) throw error;
  return stdout.trim();
}
