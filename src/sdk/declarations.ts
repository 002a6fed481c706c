import fs from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import * as z from "zod";
import { CHAT, changesNothing, type Agent as Settings } from "../config/agent.ts";
import { findBrainRoot } from "../config/brain.ts";
import { harnessFindings } from "../config/consistency.ts";
import { block, NAME, NAME_RULE } from "../config/fields.ts";
import { runSettings } from "../config/schema.ts";
import { checkSettings } from "../config/yaml-file.ts";
import type { Agent } from "../programs/api.ts";
import { folderOf, SCRIPT } from "../programs/folder.ts";
import { framesOf } from "../programs/user-code.ts";
import { Failure } from "../system/failure.ts";

const TAKEN_BY_TOOLS = ["search", "read"];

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

/** Checks what `agent()` was given. Throws a Failure that names the option. */
export function declare(name: string, options: unknown): Settings {
  const refusal = (reason: string) => new Failure(`agent ${JSON.stringify(name)}: ${reason}`);
  if (typeof name !== "string" || !NAME.test(name)) throw refusal(`its name ${NAME_RULE}`);
  const { settings, findings } = checkSettings(optionsSchema, options);
  const [finding] = settings ? harnessFindings(settings, []) : findings;
  if (finding || !settings) throw refusal([finding?.path.join("."), finding?.message].filter(Boolean).join(": "));
  const { prompt: promptText, promptFile, agents, idempotent, ...rest } = settings;
  if ((promptText === undefined) === (promptFile === undefined))
    throw refusal("needs either prompt or promptFile, and not both");

  const root = findBrainRoot();
  const { program, folder } = callersProgram(root);
  if (`${program}.${name}` === CHAT) throw refusal("that name stands for the chat itself; choose another");
  const subAgents = agents?.flatMap((one) => settingsOf.get(one) ?? []).map((one) => ({ ...one, agents: undefined }));
  const fault = subAgents?.map((one) => subAgentFault(one, program)).find(Boolean);
  if (fault) throw refusal(fault);
  return {
    ...rest,
    name: `${program}.${name}`,
    prompt: promptFile && promptPath(root, folder, promptFile),
    promptText,
    agents: subAgents,
    idempotent: idempotent ?? (changesNothing(rest) && (subAgents ?? []).every((one) => one.idempotent === true)),
  };
}

function subAgentFault({ name }: Settings, program: string): string | undefined {
  if (!name.startsWith(`${program}.`)) return `agents: ${name} belongs to another program, whose hooks differ`;
  return TAKEN_BY_TOOLS.includes(name.slice(program.length + 1))
    ? `agents: ${name} has the name of a built-in tool`
    : undefined;
}

/** The program whose code is calling, by the nearest of its files on the stack. */
export function callersProgram(root: string): { program: string; folder: string } {
  const files = framesOf(new Error().stack).map(({ file }) => file);
  const programs = fs.existsSync(join(root, "programs"))
    ? fs.readdirSync(join(root, "programs")).filter((name) => NAME.test(name))
    : [];
  const folders = programs.map((program) => ({ program, folder: join(root, folderOf(program)) }));
  for (const file of files) {
    const found = folders.find(({ folder }) => fs.existsSync(folder) && file.startsWith(fs.realpathSync(folder) + sep));
    if (found) return found;
  }
  return { program: SCRIPT, folder: files[0] ? resolve(files[0], "..") : root };
}

/** Relative to the program's folder. One that is not there may be among the brain's own prompts. */
function promptPath(root: string, folder: string, file: string): string {
  const own = resolve(folder, file);
  return relative(root, !fs.existsSync(own) && fs.existsSync(resolve(root, file)) ? resolve(root, file) : own);
}
