// Judges each tool call that the extension asks about, and points it at the folder that the agent works in.

import fs from "node:fs";
import * as z from "zod";
import { mcpServerOf } from "../../config/mcp-servers.ts";
import { shellQuote } from "../../system/environment.ts";
import type { DrivenTurn } from "../driver.ts";
import { passGate, reportRefusal } from "../gate.ts";
import type { ToolUse, Verdict } from "../harness.ts";
import { isInState, pathFrom, STATE_IS_PRIVATE } from "../path-rules.ts";
import { askHooks, HOST_BASH_TOOL, judgeWithPaths } from "../permissions.ts";
import { isInSkill } from "../skills.ts";

export const TOOLS = ["Read", "Edit", "Write", "Bash"];

const argsSchema = z.record(z.string(), z.unknown());

/** Before a call, as pi has it; after it, as it was allowed. */
const hookSchema = z.union([
  z.object({ toolName: z.string(), input: argsSchema }),
  z.object({ call: z.object({ name: z.string(), args: argsSchema }), output: z.string() }),
]);

export async function answerHook(payload: unknown, turn: DrivenTurn, gone: AbortSignal): Promise<unknown> {
  const event = hookSchema.parse(payload);
  if ("output" in event) return { note: await turn.toolHooks?.after({ ...event.call, output: event.output }) };
  const asked = sharedForm(event.toolName, event.input);
  if (asked.name === HOST_BASH_TOOL) return { input: asked.args };
  const verdict = await judgeCall(turn, asked);
  const { denial, args = asked.args } = await passGate(turn, { call: asked, verdict, gone });
  const call = { ...asked, args };
  if (denial !== undefined) return { denial };
  const prepared = await inputFor(turn, call);
  if (prepared.denial) reportRefusal(turn, call, prepared.denial);
  return { call, ...prepared };
}

export function sharedForm(toolName: string, input: ToolUse["args"]): ToolUse {
  const name = TOOLS.find((tool) => tool.toLowerCase() === toolName);
  if (!name || name === "Bash") return { name: name ?? toolName, args: input };
  const { path, ...rest } = input;
  return { name, args: { file_path: spelledForPi(path), ...rest } };
}

/** pi uses a skill by reading its files, so that needs no entry in `tools`. */
function judgeCall(turn: DrivenTurn, call: ToolUse): Promise<Verdict> {
  const readsSkill = call.name === "Read" && isInSkill(turn.skillFolders, pathOf(turn, call));
  return readsSkill ? askHooks(turn.agent.tools, call, turn.toolHooks) : judgeWithPaths(turn, call);
}

/** The `input` that pi runs the call with, or a denial. */
async function inputFor(turn: DrivenTurn, call: ToolUse) {
  const { name, args } = call;
  if (mcpServerOf(name)) return { input: args };
  if (name === "Bash") return { input: { ...args, command: await commandFor(turn, String(args.command)) } };
  const path = pathOf(turn, call);
  // In place of a missing file pi reads one of a like name, which the gate has not seen.
  if (turn.sandbox && name === "Read" && !fs.existsSync(path)) return { denial: `There is no file ${path}.` };
  if (isInState(turn.brain, path)) return { denial: STATE_IS_PRIVATE };
  const { file_path: _given, ...rest } = args;
  return { input: { ...rest, path } };
}

async function commandFor(turn: DrivenTurn, command: string): Promise<string> {
  if (!turn.sandbox) return `cd ${shellQuote(turn.folder)} || exit\n${command}`;
  return (await import("./pi-sandbox.ts")).sandboxedCommand(turn, turn.sandbox, command);
}

function pathOf({ folder }: DrivenTurn, { args }: ToolUse): string {
  return pathFrom(folder, spelledForPi(args.file_path));
}

/** pi reads any kind of space as a plain one. It shows a call before it has checked the arguments. */
function spelledForPi(path: unknown): string {
  return typeof path === "string" ? path.replace(/\p{Zs}/gu, " ") : "";
}
