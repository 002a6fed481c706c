import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { Failure } from "../../system/failure.ts";
import { readIfPresent } from "../../system/files.ts";
import { isObject } from "../../system/json.ts";
import type { FileUse } from "../ask-rules.ts";
import type { DrivenTurn } from "../driver.ts";
import { passGate } from "../gate.ts";
import type { ToolUse, Verdict } from "../harness.ts";
import { answerToolHook } from "../hook-protocol.ts";
import { hasParentSegment, isWithin, permitsPath } from "../path-rules.ts";
import { askHooks, judge, outsideTools } from "../permissions.ts";
import { nameInTools, ownerServerDenial } from "./codex-mcp.ts";
import { readsSkill } from "./codex-skills.ts";

const AROUND_HOOKS = /(?:^|^-c|[=.{,\s])hooks(?:$|[=.\s])|^--(?:cloud|remote)\b/;

/** The default models search with `webrun`. Older ones search at the provider, past any hook. */
const SHARED_NAMES = new Map([
  ["apply_patch", "Edit"],
  ["webrun", "WebSearch"],
]);

export function requireToolsGuarded({ agent, toolHooks }: DrivenTurn): void {
  if (agent.args?.some((arg) => AROUND_HOOKS.test(arg))) {
    throw new Failure("args would get around the hooks that guard Codex's tools; remove that argument");
  }
  if (toolHooks && agent.tools?.includes("WebSearch")) {
    throw new Failure("Codex's web search passes no hooks; remove WebSearch from tools, or remove hooks/tools");
  }
}

/** A script of the model's outlives its turn, and its calls would run in the next with that one's authority. */
export function allowCallsOf(turn: DrivenTurn, turnId: string): void {
  fs.writeFileSync(turnIdFile(turn), turnId);
}

function isOfThisTurn(payload: unknown, turn: DrivenTurn): boolean {
  return !turn.session || (isObject(payload) && payload.turn_id === (readIfPresent(turnIdFile(turn)) ?? ""));
}

function turnIdFile({ scratch }: DrivenTurn): string {
  return join(scratch(), "turn-id");
}

export function answerHook(payload: unknown, turn: DrivenTurn, gone: AbortSignal): Promise<object> {
  const denial = denialOf(payload, turn);
  return answerToolHook(payload, {
    translate: ({ name, args }) => ({ name: SHARED_NAMES.get(name) ?? nameInTools(turn, name), args }),
    before: async (call) =>
      passGate(turn, { call, verdict: denial ? { denial } : await before(turn, call), gone, filesOf }),
    after: turn.toolHooks?.after,
    onRewrite: { permissionDecision: "allow" },
  });
}

/** What only the call as Codex sent it can show. */
function denialOf(payload: unknown, turn: DrivenTurn): string | undefined {
  if (!isOfThisTurn(payload, turn)) return "An earlier turn left this script running.";
  return isObject(payload) ? ownerServerDenial(turn, String(payload.tool_name)) : undefined;
}

async function before(turn: DrivenTurn, call: ToolUse): Promise<Verdict> {
  const verdict = await judgeCall(turn, call);
  if (verdict.denial !== undefined) return verdict;
  if (call.name !== "Edit" && call.name !== "Bash") return verdict;
  const { command } = verdict.args ?? call.args;
  // Codex would drop such a rewrite, and run the call as it was.
  if (typeof command !== "string") return { denial: "A hook left this call without its command." };
  const changes = call.name === "Edit" ? changesIn(command) : [];
  const denial = changes.map(({ path }) => editDenial(turn, path)).find(Boolean);
  return denial ? { denial } : verdict;
}

function judgeCall(turn: DrivenTurn, call: ToolUse): Promise<Verdict> {
  if (call.name === "Edit") return judgePatch(turn, call);
  const isSkill = call.name === "Bash" && readsSkill(turn, String(call.args.command));
  return (isSkill ? askHooks : judge)(turn.agent.tools, call, turn.toolHooks);
}

/** `Edit` allows any change to a file, and `Write` only a whole new text. */
async function judgePatch(turn: DrivenTurn, call: ToolUse): Promise<Verdict> {
  const { tools = [] } = turn.agent;
  const changes = changesIn(String(call.args.command));
  const permitted = await Promise.all(
    changes.map(
      async ({ action, path }) =>
        (await permitsPath(tools, turn, "Edit", path)) ||
        (action === "Add File" && permitsPath(tools, turn, "Write", path)),
    ),
  );
  const isPermitted = tools.includes("Edit") || (changes.length > 0 && permitted.every(Boolean));
  return isPermitted ? askHooks(tools, call, turn.toolHooks) : outsideTools(tools, call);
}

function editDenial({ brain, folder }: DrivenTurn, path: string): string | undefined {
  if (hasParentSegment(path)) return "Name the file by a path without `..`.";
  const file = resolve(folder, path);
  if (isWithin(dirname(brain.stateDir), file)) return "Brainframe's state folder is private.";
  if (isWithin(brain.root, file) || isWithin(folder, file)) return undefined;
  return "Only files in the brain and the working folder may be edited.";
}

function filesOf({ name, args }: ToolUse): FileUse[] {
  const changes = name === "Edit" ? changesIn(String(args.command)) : [];
  return changes.map(({ action, path }) => ({ path, tools: action === "Add File" ? ["Edit", "Write"] : ["Edit"] }));
}

function changesIn(patch: string): { action: string; path: string }[] {
  const headers = [...patch.matchAll(/^\s*\*\*\* (\w+ File|Move to): ([^\n]*)/gm)];
  return headers.map(([, action = "", path = ""]) => ({ action, path: path.trim() }));
}
