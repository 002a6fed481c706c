import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Failure } from "../system/failure.ts";
import { notStarted } from "../system/processes.ts";
import { type BridgeRequest, openBridge, socketIn } from "./bridge.ts";
import type { DrivenTurn, Driver, HarnessExit, Progress } from "./driver.ts";
import { driverOf } from "./drivers.ts";
import type { Harness, TurnClient, TurnSpec } from "./harness.ts";
import { directLauncher, type Machine } from "./launcher.ts";
import { asObjectSchema } from "./object-schema.ts";
import { outcomeOf } from "./outcome.ts";

/** Runs each turn in processes of its own, on this machine. */
export function localHarness(machine: Machine): Harness {
  return {
    start(spec, client) {
      const stop = new AbortController();
      const result = run(machine, spec, client, stop)
        .catch(notStarted)
        .then((exit) => ({ ...outcomeOf(spec, client, exit), stdout: exit.stdout }));
      return { result, interrupt: () => stop.abort() };
    },
  };
}

async function run(machine: Machine, spec: TurnSpec, client: TurnClient, stop: AbortController): Promise<HarnessExit> {
  const driver = driverOf(spec.agent);
  driver.checkTools(spec.agent.tools ?? []);
  let folder: string | undefined;
  const scratch = () => (folder ??= fs.mkdtempSync(join(tmpdir(), "bf-turn-")));
  const schema = driver.can.takeSchema ? asObjectSchema(spec.schema) : spec.schema;
  const turn = { ...spec, ...client, brain: machine.brain, schema, scratch };
  const start = async (driven: DrivenTurn) => driver.run(driven, directLauncher(machine, driven, stop));
  try {
    return await (driver.answerHook || client.spawn ? withBridge(driver, turn, start) : start(turn));
  } finally {
    if (folder) fs.rmSync(folder, { recursive: true, force: true });
  }
}

async function withBridge(driver: Driver, turn: DrivenTurn, start: (turn: DrivenTurn) => Promise<HarnessExit>) {
  const ours = { BF_BRAIN: turn.brain.root, BF_PROGRAM: turn.agent.name, BF_BRIDGE: socketIn(turn.scratch()) };
  const bridged = { ...turn, variables: { ...turn.variables, ...ours } };
  const asked: Progress = {};
  const close = await openBridge(turn.scratch(), async (request, gone) => {
    // A call asks here before it runs, while its event may come late or never.
    if (request.kind !== "agents") asked.hasCalledTool = true;
    return request.kind === "hook" ? driver.answerHook?.(request.payload, bridged) : serveAgents(request, turn, gone);
  });
  const exit = await start(bridged).finally(close);
  return { ...exit, progress: { ...exit.progress, ...asked } };
}

function serveAgents(
  request: Exclude<BridgeRequest, { kind: "hook" }>,
  { agent, spawn }: DrivenTurn,
  gone: AbortSignal,
) {
  const agents = new Map((spawn ? (agent.agents ?? []) : []).map((one) => [one.name.replace(/^.*\./, ""), one]));
  if (request.kind === "agents") return [...agents].map(([name, { description }]) => ({ name, description }));
  const wanted = agents.get(request.agent);
  if (!wanted || !spawn) throw new Failure(`${agent.name} has no sub-agent ${request.agent}`);
  return spawn(wanted, request.message, gone);
}
