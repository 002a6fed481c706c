import fs from "node:fs";
import { join } from "node:path";
import { type Agent, agentOf } from "../../config/agent.ts";
import { CONFIG_FILE } from "../../config/brain.ts";
import { inspectConfig, readConfigText } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { missingSecrets } from "../../config/secrets.ts";
import { openBrain } from "../../config/state-folder.ts";
import type { Finding, KeyPath } from "../../config/yaml-file.ts";
import { driverOf } from "../../harnesses/drivers.ts";
import { composePrompt } from "../../prompts/compose.ts";
import { readTemplate } from "../../prompts/template.ts";
import { outsideFolders } from "../../search/outside.ts";
import { findExecutable } from "../../system/environment.ts";
import { describe } from "../../system/failure.ts";
import { userPath } from "../../system/paths.ts";
import { zoneWarning } from "../../system/zone.ts";
import { type FileProblem, problemIn } from "./problem.ts";
import { type AgentFindings, agentFindings } from "./validate-agent.ts";
import { webhookWarnings } from "./webhooks.ts";

export interface Validation {
  valid: boolean;
  problems: FileProblem[];
  warnings: string[];
}

export interface Survey {
  validation: Validation;
  /** Absent when bf.yaml has a mistake. */
  config?: Config;
  /** The enabled assistants, and the agents of programs. */
  agents: Agent[];
}

/** Checks the whole brain. Its programs are imported, and nothing else runs. */
export async function validateAll(root: string): Promise<Validation> {
  return (await survey(root)).validation;
}

/** The same, with what it has found in the brain. */
export async function survey(root: string): Promise<Survey> {
  const { valid, problems, warnings } = validate(root);
  const { config } = inspect(root);
  const hasPrograms =
    config &&
    (fs.existsSync(join(root, "programs")) ||
      fs.existsSync(join(root, "hooks")) ||
      config.programs.size + config.chat.inputs.length > 0);
  const more = hasPrograms
    ? await (await import("./validate-programs.ts")).validatePrograms(openBrain(root), config)
    : { problems: [], warnings: [], agents: [] };
  const validation = {
    valid: valid && more.problems.length === 0,
    problems: [...problems, ...more.problems],
    warnings: [...warnings, ...more.warnings],
  };
  return { validation, config, agents: [...(config ? enabledAgents(config) : []), ...more.agents] };
}

/** Checks bf.yaml and the files that it names. It runs nothing. */
export function validate(root: string): Validation {
  const { config, problems: errors, warnings, locate } = inspect(root);
  const inConfig = (error: string): FileProblem => ({ file: CONFIG_FILE, error, namesFile: true });
  const problems = errors.map(inConfig);
  if (config) {
    problems.push(...promptProblems(root, config));
    const setup = assistantFindings(root, config);
    problems.push(...setup.problems.map(locate).map(inConfig));
    warnings.push(...setup.warnings.map(locate));
    warnings.push(...[...machineWarnings(root, config)].map(locate));
  }
  const zone = zoneWarning(Date.now());
  if (zone) warnings.push(zone);
  return { valid: problems.length === 0, problems, warnings };
}

/** Only warnings, since the machine that checks a brain need not be the one that runs it. */
function* machineWarnings(root: string, config: Config): Generator<Finding> {
  const brain = () => openBrain(root);
  yield* missingHarnesses(root, config);
  for (const command of commands(config)) yield* missingParts(root, ...command);
  yield* unpricedBudgets(config);
  yield* missingSecrets(brain, config);
  yield* missingNoteFolders(root, config);
  yield* webhookWarnings(brain, config);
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

function enabledAgents({ assistants }: Config): Agent[] {
  return [...assistants].filter(([, { enabled }]) => enabled).map(([name, assistant]) => agentOf(name, assistant));
}

function assistantFindings(root: string, config: Config): AgentFindings {
  const all = enabledAgents(config).map((agent) => agentFindings(root, config, agent, ["assistants", agent.name]));
  return { problems: all.flatMap(({ problems }) => problems), warnings: all.flatMap(({ warnings }) => warnings) };
}

type Command = [owner: KeyPath, argv: string[], cwd?: string];

function* commands(config: Config): Generator<Command> {
  for (const group of ["sensors", "routines"] as const) {
    for (const [name, { command, enabled }] of config[group]) if (enabled && command) yield [[group, name], command];
  }
  for (const [name, channel] of config.channels) {
    for (const verb of ["send", "read", "stream"] as const)
      if (channel[verb]) yield [["channels", name, verb], channel[verb].command];
  }
  if (config.transcribe) yield [["transcribe"], config.transcribe.command];
  yield* assistantCommands(config);
}

function* assistantCommands(config: Config): Generator<Command> {
  for (const [name, assistant] of config.assistants) {
    const { schedules, enabled, runs_on, cwd, transcribe, command } = assistant;
    if (enabled && !runs_on && command) yield [["assistants", name], command, cwd];
    if (enabled && transcribe) yield [["assistants", name, "transcribe"], transcribe.command];
    for (const [key, { gate }] of schedules) {
      if (gate?.command) yield [["assistants", name, "schedules", key, "gate"], gate.command];
    }
  }
}

function* missingHarnesses(root: string, config: Config): Generator<Finding> {
  for (const { name, harness, command, runs_on, cwd } of enabledAgents(config)) {
    if (!harness || command || runs_on || findExecutable(harness, userPath(root, cwd ?? "."))) continue;
    const message = `${harness} was not found on the PATH; install it, or name an agent CLI that you have`;
    yield { path: ["assistants", name, "harness"], message };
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

function missingNoteFolders(root: string, { notes }: Config): Finding[] {
  const missing = outsideFolders(root, notes).filter(({ real }) => !real);
  return missing.map(({ ref }) => ({
    path: ["notes"],
    message: `there is no folder ${ref}; make it, or correct its name`,
  }));
}

function missingParts(root: string, owner: KeyPath, [program = "", script = ""]: string[], cwd?: string): Finding[] {
  const folder = userPath(root, cwd ?? ".");
  const path = [...owner, "command"];
  if (program !== "bf" && !program.includes("{{") && !findExecutable(program, folder)) {
    return [{ path, message: `${program} was not found or is not executable; install it, or correct the command` }];
  }
  const isMissingScript = /^[\w][\w./-]*\.(py|[cm]?js|ts|sh|rb)$/.test(script) && !fs.existsSync(join(folder, script));
  return isMissingScript
    ? [{ path, message: `${script} is not in ${cwd ?? "the brain"}; add it, or correct the command` }]
    : [];
}
