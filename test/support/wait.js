import { spawnSync } from "node:child_process";
import { vi } from "vitest";

/** Resolves with the first truthy result of `check`. For state that announces itself by no event, such as a file. */
export function until(check) {
  return vi.waitUntil(check, { timeout: 30_000, interval: 40 });
}

/** Whether a process runs. A zombie does not. */
export function isAlive(pid) {
  const state = spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout.trim();
  return state !== "" && !state.startsWith("Z");
}
