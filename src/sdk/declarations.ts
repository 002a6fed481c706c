import fs from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import * as z from "zod";
import { CHAT, changesNothing, type Agent as Settings } from "../config/agent.ts";
import { findBrainRoot } from "../config/brain.ts";
import { checkSettings } from "../config/check-settings.ts";
import { harnessFindings } from "../config/consistency.ts";
import { block, NAME, NAME_RULE } from "../config/fields.ts";
import { RUN_TOOLS } from "../config/own-tools.ts";
import { runSettings } from "../config/schema.ts";
import type { Agent } from "../programs/api.ts";
import { folderOf, listPrograms, SCRIPT } from "../programs/folder.ts";
import { framesOf } from "../programs/user-code.ts";
import { toolsOfAbilities } from "../runtime/abilities/run-tools.ts";
import { Failure } from "../system/failure.ts";
import { isObject } from "../system/json.ts";
import { expandHome } from "../system/paths.ts";
import { pathOnDisk } from "../system/spelling.ts";

/** Every agent declared in this process, by `PROGRAM.AGENT`. */
export const declared = new Map<string, Agent>();
export const settingsOf = new WeakMap<Agent, Settings>();

const subAgent = z.custom<Agent>((value) => settingsOf.has(value as Agent), "must be an agent that agent() gave");

const optionsSchema = block({
  prompt: z.string().optional(),
  promptFile: z.string().min(1).optional(),
  ...runSettings,
  description: z.string().max(1024).optional(),
  agents: z.array(subAgent).optional(),
  maxTurns: z.int().min(1).max(100).optional(),
});

/** An assistant's settings that say what starts its runs. A program decides that for its agents. */
const BELONGS_ELSEWHERE = {
  inputs: "list the channel under chat.inputs in bf.yaml, and give this agent from handle in programs/chat",
  control: "set chat.control in bf.yaml",
  schedules: "set programs.NAME.schedule in bf.yaml, and call this agent from the program's main()",
  enabled: "it runs when your code calls it or handle gives it, so put the condition there",
};

/** Checks what `agent()` was given. Throws a Failure that names the option. */
export function declare(name: string, options: unknown): Settings {
  const { prompt, promptFile, agents, idempotent, ...rest } = checkOptions(name, options);
  const root = findBrainRoot();
  const { program, folder } = callersProgram(root);
  if (`${program}.${name}` === CHAT) throw refusal(name, "that name stands for the chat itself; choose another");

  const subAgents = agents?.flatMap(asSubAgent);
  const taken = [...RUN_TOOLS, ...toolsOfAbilities(rest.abilities).map((tool) => tool.name)];
  const fault = subAgents?.map((one) => subAgentFault(one, program, taken)).find(Boolean);
  if (fault) throw refusal(name, `agents: ${fault}`);
  const find = (path: string) => pathInBrain(root, folder, expandHome(path));
  const isHarmless = changesNothing(rest) && (subAgents ?? []).every((one) => one.idempotent === true);
  return {
    ...rest,
    name: `${program}.${name}`,
    prompt: promptFile && find(promptFile),
    skills: rest.runs_on ? rest.skills : rest.skills?.map(find),
    instructions: rest.instructions?.map(find),
    promptText: prompt,
    agents: subAgents,
    idempotent: idempotent ?? isHarmless,
  };
}

function refusal(name: string, reason: string): Failure {
  return new Failure(`agent ${JSON.stringify(name)}: ${reason}`);
}

function checkOptions(name: string, options: unknown) {
  if (typeof name !== "string" || !NAME.test(name)) throw refusal(name, `its name ${NAME_RULE}`);
  if (!isObject(options)) throw refusal(name, 'needs options, such as {harness: "claude", prompt: "…"}');
  for (const [key, remedy] of Object.entries(BELONGS_ELSEWHERE)) {
    if (options[key] !== undefined) throw refusal(name, `${key}: is not a setting of a program's agent; ${remedy}`);
  }
  const { settings, findings } = checkSettings(optionsSchema, options);
  const [finding] = settings ? harnessFindings(settings, []) : findings;
  if (finding || !settings) throw refusal(name, `${finding?.path.join(".")}: ${finding?.message}`);
  if ((settings.prompt === undefined) === (settings.promptFile === undefined)) {
    throw refusal(name, "needs either prompt or promptFile, and not both");
  }
  return settings;
}

/** A sub-agent cannot spawn in turn, so it loses its own `agents`. */
function asSubAgent(agent: Agent): Settings[] {
  const settings = settingsOf.get(agent);
  return settings ? [{ ...settings, agents: undefined }] : [];
}

function subAgentFault({ name }: Settings, program: string, taken: string[]): string | undefined {
  if (!name.startsWith(`${program}.`)) return `${name} belongs to another program, whose hooks differ`;
  if (taken.includes(name.slice(program.length + 1))) return `${name} has the name of a built-in tool`;
  return undefined;
}

/** The program whose code is calling, by the nearest of its files on the stack. */
export function callersProgram(root: string): { program: string; folder: string } {
  const files = framesOf(new Error().stack).map(({ file }) => file);
  const programs = listPrograms(root).map((program) => ({ program, folder: join(root, folderOf(program)) }));
  for (const file of files) {
    const found = programs.find(({ folder }) => file.startsWith(fs.realpathSync(folder) + sep));
    if (found) return found;
  }
  return { program: SCRIPT, folder: files[0] ? resolve(files[0], "..") : root };
}

/** Relative to the program's folder. One that is not there may be among the brain's own files. */
function pathInBrain(root: string, folder: string, file: string): string {
  const own = resolve(folder, file);
  const found = [own, resolve(root, file)].find((path) => fs.existsSync(pathOnDisk(root, relative(root, path))));
  return relative(root, found ?? own) || ".";
}
