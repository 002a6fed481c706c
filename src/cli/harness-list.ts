import type { Driver } from "../harnesses/driver.ts";
import { drivers } from "../harnesses/drivers.ts";
import { findExecutable } from "../system/environment.ts";
import { type Fault, partsOf, UsageFailure } from "../system/failure.ts";
import { suggest } from "../system/suggest.ts";

export type HarnessName = keyof typeof drivers;
export type HarnessChoice = HarnessName | typeof STAND_IN;

export const HARNESSES = Object.keys(drivers) as HarnessName[];
/** Answers with its own prompt, so that a brain can be tried without any agent CLI. */
export const STAND_IN = "cat";

export const PRODUCTS: Record<HarnessName, { title: string; npmPackage: string }> = {
  claude: { title: "Claude Code", npmPackage: "@anthropic-ai/claude-code" },
  codex: { title: "Codex", npmPackage: "@openai/codex" },
  pi: { title: "pi", npmPackage: "@earendil-works/pi-coding-agent" },
  gemini: { title: "Gemini CLI", npmPackage: "@google/gemini-cli" },
  opencode: { title: "OpenCode", npmPackage: "opencode-ai" },
};

export function harnessNamed(name: string): HarnessChoice {
  const harness = name === STAND_IN ? name : HARNESSES.find((one) => one === name);
  if (!harness) throw new UsageFailure(`there is no harness ${name}; ${suggest(name, HARNESSES)}`);
  return harness;
}

export function isInstalled(harness: HarnessName): boolean {
  return findExecutable(harness, "/") !== undefined;
}

export function installedHarnesses(): HarnessName[] {
  return HARNESSES.filter(isInstalled);
}

export function driverNamed(harness: HarnessChoice): Driver | undefined {
  return harness === STAND_IN ? undefined : drivers[harness];
}

export function whyNoSandbox(harness: HarnessChoice): Fault | undefined {
  try {
    driverNamed(harness)?.requireSandbox();
    return undefined;
  } catch (error) {
    return partsOf(error);
  }
}
