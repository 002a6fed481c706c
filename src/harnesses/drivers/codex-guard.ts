import fs from "node:fs";
import { join } from "node:path";
import { ownToolsOf } from "../../config/agent.ts";
import { ASK_OWNER } from "../../config/own-tools.ts";
import { Failure } from "../../system/failure.ts";
import { readIfPresent } from "../../system/files.ts";
import { isObject } from "../../system/json.ts";
import type { FileUse } from "../ask-rules.ts";
import type { DrivenTurn } from "../driver.ts";
import { passGate, reportRefusal } from "../gate.ts";
import type { ToolUse, Verdict } from "../harness.ts";
import { answerToolHook } from "../hook-protocol.ts";
import {
  hasParentSegment,
  isInState,
  isWithin,
  NO_PARENT_SEGMENT,
  permitsPath,
  STATE_IS_PRIVATE,
} from "../path-rules.ts";
import { askHooks, judge, outsideTools } from "../permissions.ts";
import { nameInTools, ownerServerDenial } from "./codex-mcp.ts";
import { changesIn, hasSpacedPath } from "./codex-patch.ts";
import { movedFolder } from "./codex-profile.ts";
import { skillReadBy } from "./codex-skills.ts";

const AROUND_HOOKS = /(?:^|^-c|[=.{,\s])hooks(?:$|[=.\s])|^--(?:cloud|remote)\b/;

/** The default models search with `webrun`. Older ones search at the provider, past any hook. */
const SHARED_NAMES = new Map([
  ["apply_patch", "Edit"],
  ["webrun", "WebSearch"],
]);

/** Its models bring these, and no setting takes them away. Nobody would see such a question. */
const ITS_OWN_QUESTIONS = ["request_user_input_async", "send_message_to_user_async"];

const UNTIL_NEXT_TURN = "No tool can run until the next message, so say what is left to do.";

type PlacedTurn = DrivenTurn & { workdir: string };

export function requireToolsGuarded({ agent, toolHooks }: DrivenTurn): void {
  if (agent.args?.some((arg) => AROUND_HOOKS.test(arg))) {
    throw new Failure("args would get around the hooks that guard Codex's tools; remove that argument");
  }
  if (toolHooks) checkHookedTools(agent.tools ?? []);
}

export function checkHookedTools(tools: string[]): void {
  if (tools.includes("WebSearch")) {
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
  // A command may name its own folder, and so may a patch that goes through the shell.
  const workdir = isObject(payload) && typeof payload.cwd === "string" ? payload.cwd : turn.folder;
  return answerToolHook(payload, {
    translate: ({ name, args }) => ({ name: SHARED_NAMES.get(name) ?? nameInTools(turn, name), args }),
    before: (call) =>
      denial ? passGate(turn, { call, verdict: { denial }, gone }) : decide({ ...turn, workdir }, call, gone),
    after: turn.toolHooks?.after,
    onRewrite: { permissionDecision: "allow" },
  });
}

/** The owner is shown where the call will run, which Codex gives beside its arguments. */
async function decide(turn: PlacedTurn, call: ToolUse, gone: AbortSignal): Promise<Verdict> {
  const { args: edited, ...verdict } = await before(turn, call);
  const { workdir, folder } = turn;
  const whole = { name: call.name, args: { ...(edited ?? call.args), ...(workdir !== folder && { workdir }) } };
  const { denial } = await passGate(turn, { call: whole, verdict, gone, filesOf: (one) => filesOf(turn, one) });
  if (denial !== undefined) return { denial };
  // Last, since the wait for the owner may have been long.
  const moved = turn.sandbox && movedFolder(turn.sandbox);
  if (!moved) return { args: edited };
  const reason = `The sandbox was set up with ${moved}, which is gone. ${UNTIL_NEXT_TURN}`;
  reportRefusal(turn, whole, reason);
  return { denial: reason };
}

/** What only the call as Codex sent it can show. */
function denialOf(payload: unknown, turn: DrivenTurn): string | undefined {
  if (!isOfThisTurn(payload, turn)) return "An earlier turn left this script running.";
  if (!isObject(payload)) return undefined;
  const name = String(payload.tool_name);
  return ITS_OWN_QUESTIONS.includes(name) ? howToAsk(turn) : ownerServerDenial(turn, name);
}

function howToAsk({ agent }: DrivenTurn): string {
  const way = ownToolsOf(agent).includes(ASK_OWNER) ? `Call mcp__bf__${ASK_OWNER}` : "Ask in your reply";
  return `This tool does not reach the owner. ${way} instead.`;
}

async function before(turn: PlacedTurn, call: ToolUse): Promise<Verdict> {
  const verdict = await judgeCall(turn, call);
  if (verdict.denial !== undefined) return verdict;
  if (call.name !== "Edit" && call.name !== "Bash") return verdict;
  const { command } = verdict.args ?? call.args;
  // Codex would drop such a rewrite, and run the call as it was.
  if (typeof command !== "string") return { denial: "A hook left this call without its command." };
  const denial = call.name === "Edit" ? patchDenial(turn, command) : undefined;
  return denial ? { denial } : verdict;
}

function patchDenial(turn: PlacedTurn, patch: string): string | undefined {
  if (hasSpacedPath(patch)) return "Name each file of the patch without a space before or after its path.";
  // In a sandbox the gate holds a patch to the policy.
  const changes = turn.sandbox ? [] : changesIn(patch, turn.workdir);
  return changes.map(({ path }) => editDenial(turn, path)).find(Boolean);
}

function judgeCall(turn: PlacedTurn, call: ToolUse): Promise<Verdict> {
  if (call.name === "Edit") return judgePatch(turn, call);
  return (skillReadBy(turn, call) ? askHooks : judge)(turn.agent.tools, call, turn.toolHooks);
}

/** `Edit` allows any change to a file, and `Write` only a whole new text. */
async function judgePatch(turn: PlacedTurn, call: ToolUse): Promise<Verdict> {
  const { tools = [] } = turn.agent;
  const changes = changesIn(String(call.args.command), turn.workdir);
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
  if (hasParentSegment(path)) return NO_PARENT_SEGMENT;
  if (isInState(brain, path)) return STATE_IS_PRIVATE;
  if (isWithin(brain.root, path) || isWithin(folder, path)) return undefined;
  return "Only files in the brain and the working folder may be edited.";
}

function filesOf(turn: PlacedTurn, call: ToolUse): FileUse[] {
  const skillFile = skillReadBy(turn, call);
  if (skillFile) return [{ path: skillFile, tools: ["Read"] }];
  const changes = call.name === "Edit" ? changesIn(String(call.args.command), turn.workdir) : [];
  return changes.map(({ action, path }) => ({ path, tools: action === "Add File" ? ["Edit", "Write"] : ["Edit"] }));
}
