import { ownToolsOf } from "../config/agent.ts";
import { ASK_OWNER, HOST_BASH } from "../config/own-tools.ts";
import { describe, Failure } from "../system/failure.ts";
import { newUuid } from "../system/ids.ts";
import type { BridgeRequest } from "./bridge.ts";
import type { DrivenTurn, Progress } from "./driver.ts";
import { driverOf } from "./drivers.ts";
import type { ToolUse } from "./harness.ts";
import { hostBash } from "./host-bash.ts";
import type { Machine } from "./launcher.ts";
import { offerOf, subAgentsOf } from "./offer.ts";
import { openForTurn } from "./open-file.ts";
import { OWN_PREFIX } from "./permissions.ts";

/** Who answers the bridge, and how far its turn has got. */
interface Answerer {
  machine: Machine;
  turn: DrivenTurn;
  progress: Progress;
}

type RequestOf<Kind> = Extract<BridgeRequest, { kind: Kind }>;

export async function answerBridge({ machine, turn, progress }: Answerer, request: BridgeRequest, gone: AbortSignal) {
  const { agent, abilityTools } = turn;
  if (request.kind === "offer") return offerOf(turn);
  // A call asks here before it runs, while its event may come late or never.
  progress.hasCalledTool = true;
  switch (request.kind) {
    case "hook":
      return driverOf(agent).answerHook?.(request.payload, turn, gone);
    case "host-bash":
      if (!ownToolsOf(agent).includes(HOST_BASH)) throw new Failure(`${agent.name} has no ${HOST_BASH}`);
      return hostBash(machine, turn, request.command, gone);
    case "tool":
      if (!abilityTools) throw new Failure(`${agent.name} has no tool ${request.name} here`);
      return recorded(turn, { name: OWN_PREFIX + request.name, args: Object(request.input) }, () =>
        abilityTools.call(request.name, request.input, gone, (path) => openForTurn(turn, path)),
      );
    case "view":
      return turn.view?.(request.withFiles) ?? "everything";
    case "read":
      if (!turn.readBrain) throw new Failure("this turn runs where its brain is");
      return turn.readBrain(request.name, request.input, gone);
    case "ask":
      return askOwner(turn, request, gone);
    case "spawn":
      return askSubAgent(turn, request, gone);
  }
}

async function askOwner({ agent, owner }: DrivenTurn, request: RequestOf<"ask">, gone: AbortSignal) {
  if (!owner || !ownToolsOf(agent).includes(ASK_OWNER)) throw new Failure(`${agent.name} cannot ask the owner here`);
  const { denial, answer } = await owner.ask({ ...request, kind: "choice" }, gone);
  if (denial !== undefined) throw new Failure(denial);
  return answer;
}

function askSubAgent(turn: DrivenTurn, request: RequestOf<"spawn">, gone: AbortSignal): Promise<string> {
  const wanted = subAgentsOf(turn).get(request.agent);
  if (!wanted || !turn.spawn) throw new Failure(`${turn.agent.name} has no sub-agent ${request.agent}`);
  const { spawn } = turn;
  const call = { name: OWN_PREFIX + request.agent, args: { message: request.message } };
  return recorded(turn, call, () => spawn(wanted, request.message, gone));
}

/** Tells what the gate cannot: that one of our tools failed, or that a plain command, which has no gate, called it. */
async function recorded<Result>(turn: DrivenTurn, call: ToolUse, run: () => Promise<Result>): Promise<Result> {
  const passage = driverOf(turn.agent).can.gateCalls ? undefined : newUuid();
  if (passage) turn.onEvent?.({ type: "call", call, passage, ruling: { outcome: "ran", by: "settings" } });
  try {
    return await run();
  } catch (error) {
    turn.onEvent?.({ type: "call", call, passage, ruling: { outcome: "failed", reason: describe(error) } });
    throw error;
  }
}
