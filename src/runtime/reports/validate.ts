import fs from "node:fs";
import { join } from "node:path";
import { CONFIG_FILE } from "../../config/brain.ts";
import { inspectConfig, readConfigText } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { missingSecrets } from "../../config/secrets.ts";
import { openBrain } from "../../config/state-folder.ts";
import type { Finding, KeyPath } from "../../config/yaml-file.ts";
import { checkTools, driverOf } from "../../harnesses/drivers.ts";
import { composePrompt } from "../../prompts/compose.ts";
import { readTemplate } from "../../prompts/template.ts";
import { findExecutable } from "../../system/environment.ts";
import { describe } from "../../system/failure.ts";
import { zoneWarning } from "../../system/zone.ts";
import { type Problem, problemIn } from "./problem.ts";

export interface Validation {
  valid: boolean;
  problems: Problem[];
  warnings: string[];
}

/** Checks the whole brain. Its programs are imported, and nothing else runs. */
export async function validateAll(root: string): Promise<Validation> {
  const { valid, problems, warnings } = validate(root);
  const { config } = inspect(root);
  const hasPrograms =
    config &&
    (fs.existsSync(join(root, "programs")) ||
      fs.existsSync(join(root, "hooks")) ||
      config.programs.size + config.chat.inputs.length > 0);
  const more = hasPrograms
    ? await (await import("./validate-programs.ts")).programProblems(openBrain(root), config)
    : [];
  return { valid: valid && more.length === 0, problems: [...problems, ...more], warnings };
}

/** Checks bf.yaml and the files that it names. It runs nothing. */
export function validate(root: string): Validation {
  const { config, problems: errors, warnings, locate } = inspect(root);
  const inConfig = (error: string): Problem => ({ file: CONFIG_FILE, error, namesFile: true });
  const problems = errors.map(inConfig);
  if (config) {
    problems.push(...promptProblems(root, config));
    problems.push(...[...unusableTools(config)].map(locate).map(inConfig));
    // Only a warning, since the machine that checks a brain need not be the one that runs it.
    warnings.push(...[...commands(config)].flatMap(([path, argv]) => missingParts(root, path, argv)).map(locate));
    warnings.push(...[...unpricedBudgets(config), ...unsetSecrets(root, config)].map(locate));
  }
  const zone = zoneWarning(Date.now());
  if (zone) warnings.push(zone);
  return { valid: problems.length === 0, problems, warnings };
}

function inspect(root: string): ReturnType<typeof inspectConfig> {
  try {
    return inspectConfig(readConfigText(root));
  } catch (error) {
    return { problems: [describe(error)], warnings: [], locate: ({ message }) => message };
  }
}

function* promptProblems(root: string, config: Config) {
  for (const [name, { prompt, enabled }] of config.assistants) {
    try {
      if (enabled)
        composePrompt(readTemplate(root, { name, prompt }), { kind: "manual", window: { start: 0, end: 0 } });
    } catch (error) {
      yield problemIn(prompt, error);
    }
  }
}

function* unusableTools(config: Config): Generator<Finding> {
  for (const [name, assistant] of config.assistants) {
    try {
      if (assistant.enabled) checkTools(assistant);
    } catch (error) {
      yield { path: ["assistants", name, "tools"], message: describe(error) };
    }
  }
}

function* commands(config: Config): Generator<[KeyPath, string[]]> {
  for (const group of ["sensors", "routines"] as const) {
    for (const [name, { command, enabled }] of config[group]) if (enabled) yield [[group, name], command];
  }
  for (const [name, channel] of config.channels) {
    for (const verb of ["send", "read", "stream"] as const)
      if (channel[verb]) yield [["channels", name, verb], channel[verb].command];
  }
  yield* assistantCommands(config);
}

function* assistantCommands(config: Config): Generator<[KeyPath, string[]]> {
  for (const [name, { schedules, enabled, harness = "", command = [harness] }] of config.assistants) {
    if (enabled) yield [["assistants", name], command];
    for (const [key, { gate }] of schedules) {
      if (gate?.command) yield [["assistants", name, "schedules", key, "gate"], gate.command];
    }
  }
}

function* unpricedBudgets(config: Config): Generator<Finding> {
  for (const [name, assistant] of config.assistants) {
    const limit = assistant.budget?.usd_per_day ?? config.budget?.usd_per_day;
    if (assistant.enabled && limit !== undefined && !driverOf(assistant).can.reportCost) {
      yield {
        path: ["assistants", name],
        message: "its harness is not known to report a cost, so usd_per_day may not limit it; use runs_per_day",
      };
    }
  }
}

function* unsetSecrets(root: string, config: Config): Generator<Finding> {
  const missing = missingSecrets(() => openBrain(root), config);
  for (const { channel, message } of missing) yield { path: ["channels", channel], message };
}

function missingParts(root: string, owner: KeyPath, [program = "", script = ""]: string[]): Finding[] {
  const path = [...owner, "command"];
  if (program !== "bf" && !program.includes("{{") && !findExecutable(program, root)) {
    return [{ path, message: `${program} was not found or is not executable; install it, or correct the command` }];
  }
  const isMissingScript = /^[\w][\w./-]*\.(py|[cm]?js|ts|sh|rb)$/.test(script) && !fs.existsSync(join(root, script));
  return isMissingScript ? [{ path, message: `${script} is not in the brain; add it, or correct the command` }] : [];
}
