import { type Agent, offeredTools } from "../config/agent.ts";
import type { Driver } from "./driver.ts";
import { claude } from "./drivers/claude.ts";
import { codex } from "./drivers/codex.ts";
import { commandDriver } from "./drivers/command.ts";
import { pi } from "./drivers/pi.ts";

/** By the value of `harness`, in the order in which `bf init` looks for them. */
export const drivers: Record<NonNullable<Agent["harness"]>, Driver> = { claude, codex, pi };

export function driverOf(agent: Pick<Agent, "harness" | "command" | "reply">): Driver {
  return agent.harness ? drivers[agent.harness] : commandDriver(agent);
}

/** Throws a Failure when an agent's `tools` or `ask` would not do what they say. */
export function checkTools(agent: Pick<Agent, "harness" | "tools" | "ask">): void {
  driverOf(agent).checkTools(offeredTools(agent) ?? [], agent.ask ?? []);
}
