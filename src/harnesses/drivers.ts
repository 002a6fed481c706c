import type { Agent } from "../config/agent.ts";
import type { Driver } from "./driver.ts";
import { claude } from "./drivers/claude.ts";
import { codex } from "./drivers/codex.ts";
import { pi } from "./drivers/pi.ts";

const drivers: Record<NonNullable<Agent["harness"]>, Driver> = { claude, codex, pi };

/** Undefined for an agent with a `command` of its own. */
export function driverOf({ harness }: Agent): Driver | undefined {
  return harness && drivers[harness];
}
