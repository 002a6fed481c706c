import type { Brain } from "../config/brain.ts";
import { Failure } from "../system/failure.ts";
import { type BridgeRequest, socketIn } from "./bridge.ts";
import type { DrivenTurn, Progress } from "./driver.ts";
import { driverOf } from "./drivers.ts";
import type { TurnClient, TurnSpec } from "./harness.ts";
import { asObjectSchema } from "./object-schema.ts";
import { ownSetupOf } from "./own-setup.ts";
import type { Scratch } from "./scratch.ts";

/** A turn as its driver sees it. Throws a Failure when the driver cannot keep to the agent's settings. */
export function drivenTurn(brain: Brain, spec: TurnSpec, client: TurnClient, scratch: Scratch): DrivenTurn {
  const driver = driverOf(spec.agent);
  driver.checkTools(spec.agent.tools ?? []);
  const schema = driver.can.takeSchema ? asObjectSchema(spec.schema) : spec.schema;
  return { ...spec, ...client, ...ownSetupOf(brain, spec.agent, scratch.path), brain, schema, scratch: scratch.path };
}

/** Tells the harness where its bridge is. */
export function bridged(turn: DrivenTurn): DrivenTurn {
  const ours = { BF_BRAIN: turn.brain.root, BF_PROGRAM: turn.agent.name, BF_BRIDGE: socketIn(turn.scratch()) };
  return { ...turn, variables: { ...turn.variables, ...ours } };
}

export async function answerBridge(turn: DrivenTurn, progress: Progress, request: BridgeRequest, gone: AbortSignal) {
  const { agent, spawn } = turn;
  const agents = new Map((spawn ? (agent.agents ?? []) : []).map((one) => [one.name.replace(/^.*\./, ""), one]));
  if (request.kind === "agents") return [...agents].map(([name, { description }]) => ({ name, description }));
  // A call asks here before it runs, while its event may come late or never.
  progress.hasCalledTool = true;
  if (request.kind === "hook") return driverOf(agent).answerHook?.(request.payload, turn);
  const wanted = agents.get(request.agent);
  if (!wanted || !spawn) throw new Failure(`${agent.name} has no sub-agent ${request.agent}`);
  return spawn(wanted, request.message, gone);
}
