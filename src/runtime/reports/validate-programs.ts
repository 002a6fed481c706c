import fs from "node:fs";
import { join } from "node:path";
import { type Agent, agentOf, CHAT_NAMES } from "../../config/agent.ts";
import { type Brain, CONFIG_FILE } from "../../config/brain.ts";
import { poolFindings, postFindings } from "../../config/consistency.ts";
import { NAME, NAME_RULE } from "../../config/fields.ts";
import { declared } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import type { Finding } from "../../config/yaml-file.ts";
import { driverOf, whyNoToolHooks } from "../../harnesses/drivers.ts";
import {
  chatProgram,
  findMainFile,
  folderOf,
  hookFiles,
  hookNameOf,
  listPrograms,
  mainFile,
  requireProgram,
} from "../../programs/folder.ts";
import { ProgramHost } from "../../programs/host.ts";
import { readTemplate } from "../../prompts/template.ts";
import { describe } from "../../system/failure.ts";
import { FileFailure } from "../../system/file-failure.ts";
import { listFolder } from "../../system/files.ts";
import { systemProcesses } from "../../system/processes.ts";
import { type FileProblem, problemIn } from "./problem.ts";
import { agentFindings } from "./validate-agent.ts";

interface Results {
  problems: FileProblem[];
  warnings: string[];
  /** Those that the programs declare. */
  agents: Agent[];
}

/** Imports each program, as a run would, but calls nothing in it. */
export async function validatePrograms(brain: Brain, config: Config): Promise<Results> {
  const { root } = brain;
  const ofAgents = new Map<string, Results>();
  const programs = listPrograms(root);
  const needsChat = config.chat.inputs.length > 0 || programs.includes("splox");
  const checks = [
    problemOf(CONFIG_FILE, () => needsChat && chatProgram(root)),
    ...[...config.programs.keys()].map((name) => problemOf(CONFIG_FILE, () => requireProgram(root, name))),
    ...programs.flatMap((name) => hookFiles(root, name).map((file) => problemOf(file, () => hookNameOf(file)))),
    ...programs.flatMap((name) => [
      problemOf(folderOf(name), async () => ofAgents.set(name, await checkMain(brain, config, name))),
      problemOf(folderOf(name), () => checkHooks(brain, name)),
    ]),
  ];
  const problems = [...(await Promise.all(checks)).flat(), ...misplaced(root)];
  const distinct = problems.filter(
    ({ error }, index) => index === problems.findIndex((other) => other.error === error),
  );
  const results = programs.flatMap((name) => ofAgents.get(name) ?? []);
  return {
    problems: [...distinct, ...results.flatMap((one) => one.problems)],
    warnings: results.flatMap((one) => one.warnings),
    agents: results.flatMap((one) => one.agents),
  };
}

async function problemOf(fallback: string, check: () => unknown): Promise<FileProblem[]> {
  try {
    await check();
    return [];
  } catch (cause) {
    const file = cause instanceof FileFailure ? cause.file : undefined;
    return [problemIn(file === CONFIG_FILE || file?.startsWith("programs/") ? file : fallback, cause)];
  }
}

async function ask<Kind extends "main" | "hooks">(brain: Brain, program: string, kind: Kind) {
  const host = await ProgramHost.start(brain, systemProcesses(brain), program);
  return host.ask(kind, {}, folderOf(program)).finally(() => host.stop());
}

async function checkMain(brain: Brain, config: Config, program: string): Promise<Results> {
  const assistant = CHAT_NAMES.includes(program) ? chatAssistant(config) : undefined;
  if (assistant) requireToolHooksKept(brain.root, program, [assistant], CONFIG_FILE);
  const needsMain = !assistant || config.chat.inputs.length > 0 || config.programs.has(program);
  if (!needsMain && !findMainFile(brain.root, program)) return { problems: [], warnings: [], agents: [] };
  const file = mainFile(brain.root, program);
  const { agents, hasHandle, hasMain } = await ask(brain, program, "main");
  if (!hasHandle && CHAT_NAMES.includes(program))
    throw new FileFailure(`${file} exports no handle(msg); add one`, file);
  if (!hasMain && config.programs.has(program))
    throw new FileFailure(`${file} exports no main(), so it cannot run by itself`, file);
  for (const agent of agents) readTemplate(brain.root, agent);
  requireToolHooksKept(brain.root, program, agents, file);
  return agentResults(brain, config, agents, file);
}

function chatAssistant({ chat, assistants }: Config): Agent | undefined {
  return chat.assistant ? agentOf(chat.assistant, declared(assistants, "assistant", chat.assistant)) : undefined;
}

function requireToolHooksKept(root: string, program: string, agents: Agent[], file: string): void {
  if (!hookFiles(root, program).some((hook) => hook.includes("/hooks/tools."))) return;
  for (const agent of agents) {
    const refusal = whyNoToolHooks(agent);
    if (refusal) throw new FileFailure(`${file}: ${refusal}`, file);
    try {
      driverOf(agent).checkHookedTools?.(agent.tools ?? []);
    } catch (error) {
      throw new FileFailure(`${file}: ${agent.name}: ${describe(error)}`, file);
    }
  }
}

function agentResults(brain: Brain, config: Config, agents: Agent[], file: string): Results {
  const findings = agents.map((agent) => agentFindings(brain.root, config, agent, [agent.name]));
  const unmet = agents.flatMap((agent) =>
    [postFindings, poolFindings].flatMap((find) => [...find(config, agent, [agent.name])]),
  );
  const line = ({ path, message }: Finding) => `${file}: ${path.join(".")}: ${message}`;
  return {
    problems: [...findings.flatMap(({ problems }) => problems), ...unmet].map((one) => ({
      file,
      error: line(one),
      namesFile: true,
    })),
    warnings: findings.flatMap(({ warnings }) => warnings).map(line),
    agents,
  };
}

async function checkHooks(brain: Brain, program: string): Promise<void> {
  if (hookFiles(brain.root, program).length > 0) await ask(brain, program, "hooks");
}

/** Code that looks as if it would run, and never will. */
function misplaced(root: string): FileProblem[] {
  const nested = listPrograms(root).flatMap((name) =>
    foldersBelow(root, folderOf(name)).filter((path) => path !== `${folderOf(name)}/hooks`),
  );
  const strays = ["hooks", "programs/hooks", ...nested].filter(
    (path) => /(^|\/)hooks$/.test(path) && holdsHooks(root, path),
  );
  const misnamed = listFolder(join(root, "programs")).filter(
    (name) => !NAME.test(name) && fs.existsSync(join(root, folderOf(name), "main.ts")),
  );
  return [
    ...strays.map((file) => ({
      file,
      error: `${file} is never opened; hooks live only in programs/NAME/hooks/`,
      namesFile: true,
    })),
    ...misnamed.map((name) => ({ file: folderOf(name), error: `a program's name ${NAME_RULE}` })),
  ];
}

/** A brain of Brain Framework may keep shell or Python scripts in a hooks/ of its own. */
function holdsHooks(root: string, folder: string): boolean {
  return listFolder(join(root, folder)).some((name) => /\.(ts|m?js)$/.test(name));
}

function foldersBelow(root: string, folder: string): string[] {
  return fs
    .readdirSync(join(root, folder), { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && entry.name !== "node_modules" && !entry.name.startsWith("."))
    .flatMap(({ name }) => [`${folder}/${name}`, ...foldersBelow(root, `${folder}/${name}`)]);
}
