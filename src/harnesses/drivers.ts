import { basename } from "node:path";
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

/** The driver whose reports can be trusted to tell all that a run did. A script around a CLI may do more. */
export function reportingDriverOf(agent: Agent): Driver | undefined {
  return basename(agent.command?.[0] ?? "") === "claude" ? claude : driverOf(agent);
}

/** Throws a Failure when an agent's `tools` would not do what they say. */
export function checkTools({ harness, tools = [] }: Pick<Agent, "harness" | "tools">): void {
  if (harness) drivers[harness].checkTools(tools);
}
