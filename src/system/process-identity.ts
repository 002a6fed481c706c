import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { isShortage } from "./failure.ts";
import { MIB } from "./text.ts";

// An identity is `PID_START_BOOT`. A pid alone will not do, because the system reuses it.

interface Sighting {
  start: string;
  /** A letter: Z for a zombie, T while suspended. */
  state: string;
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
  return seen !== undefined && seen.start === start && seen.state !== "Z";
}

export function isSuspended(identity: string): boolean {
  return look(pidOf(identity))?.state === "T";
}

/** Whether a process group with this leader's pid can only be the one that it led. A group outlives its leader. */
export function stillNamesItsGroup(leader: string): boolean {
  const [, start, itsBoot] = leader.split("_");
  const seen = look(pidOf(leader));
  return itsBoot === boot() && (seen === undefined || seen.start === start);
}

/** The group of the oldest process whose environment holds `variable`, given as `NAME=VALUE`. */
export function findGroupWith(variable: string): number | undefined {
  if (process.platform !== "linux") {
    const lines = ask("/bin/ps", ["-xEww", "-o", "pgid=,command="]).split("\n");
    return Number.parseInt(lines.find((line) => line.includes(variable)) ?? "", 10) || undefined;
  }
  const holders = fs.readdirSync("/proc").filter((pid) => readProc(pid, "environ")?.includes(variable));
  const [oldest] = holders.flatMap((pid) => lookInProc(Number(pid)) ?? []).sort((a, b) => +a.start - +b.start);
  return oldest?.group;
}

function look(pid: number): Sighting | undefined {
  return process.platform === "linux" ? lookInProc(pid) : lookWithPs(pid);
}

function lookInProc(pid: number): (Sighting & { group: number }) | undefined {
  const stat = readProc(pid, "stat");
  // The command's name comes before these fields and may itself hold spaces or brackets.
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields && { start: fields[19] ?? "", state: fields[0] ?? "", group: Number(fields[2]) };
}

function readProc(pid: number | string, file: string): string | undefined {
  try {
    // For any other encoding, Node allocates 64 KiB for each read of a file that has no size.
    return fs.readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch (error) {
    // Being unable to look does not show that a process is dead.
    if (isShortage(error)) throw error;
    return undefined;
  }
}

function lookWithPs(pid: number): Sighting | undefined {
  const [state, ...start] = ask("/bin/ps", ["-o", "stat=,lstart=", "-p", String(pid)]).split(/[\s:]+/);
  return state ? { start: start.join("-"), state: state.charAt(0) } : undefined;
}

function boot(): string {
  cachedBoot ??=
    process.platform === "linux"
      ? fs.readFileSync("/proc/sys/kernel/random/boot_id", "latin1").trim()
      : ask("/usr/sbin/sysctl", ["-n", "kern.bootsessionuuid"]);
  return cachedBoot;
}

function ask(program: string, args: string[]): string {
  const { stdout, error } = spawnSync(program, args, {
    encoding: "utf8",
    maxBuffer: 64 * MIB,
    env: { LC_ALL: "C", TZ: "UTC" },
  });
  if (error) throw error;
  return stdout.trim();
}
