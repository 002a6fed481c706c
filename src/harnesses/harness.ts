import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Agent } from "../config/agent.ts";
import type { Brain } from "../config/brain.ts";
import { secretNames } from "../config/providers.ts";
import type { Config } from "../config/schema.ts";
import { variablesHolding } from "../config/secrets.ts";
import { serviceVariables } from "../config/service-secrets.ts";
import { Failure } from "../system/failure.ts";
import { type Exit, type FiniteCommand, notStarted, type Processes } from "../system/processes.ts";
import type { Window } from "../system/time.ts";
import { type BridgeRequest, openBridge, socketIn } from "./bridge.ts";
import type { DrivenTurn, Progress, ToolHooks } from "./driver.ts";
import { driverOf } from "./drivers.ts";
import { eventFilter } from "./output.ts";
import { asObjectSchema, replyJsonSchema } from "./reply.ts";

/** One start of a harness. */
export interface Turn {
  agent: Agent;
  system?: string;
  prompt: string;
  model?: string;
  /** A caller's JSON Schema, which takes the place of the usual reply. */
  schema?: object;
  window: Window;
  /** Tells the harness why it runs. */
  variables: Record<string, string>;
  toolHooks?: ToolHooks;
  /** Runs one of the agent's sub-agents, and gives its answer. */
  spawn?(agent: Agent, message: string, signal: AbortSignal): Promise<string>;
}

export interface HarnessExit extends Exit {
  progress?: Progress;
  /** The end of what it wrote there. */
  stderr?: string;
}

const MAX_STDERR = 2000;

interface Host {
  brain: Brain;
  processes: Processes;
  config(): Config;
}

/** Never rejects. */
export async function runHarness(host: Host, turn: Turn, signal: AbortSignal): Promise<HarnessExit> {
  try {
    if (!turn.agent.harness && !turn.spawn) return await run(host, plainCommand(turn), signal);
    const scratch = fs.mkdtempSync(join(tmpdir(), "bf-turn-"));
    return await runBridged(host, turn, scratch, signal).finally(() =>
      fs.rmSync(scratch, { recursive: true, force: true }),
    );
  } catch (error) {
    return notStarted(error);
  }
}

async function runBridged(host: Host, turn: Turn, scratch: string, signal: AbortSignal): Promise<HarnessExit> {
  const { brain } = host;
  const { agent, system = "", model = agent.model } = turn;
  const variables = { ...turn.variables, BF_BRAIN: brain.root, BF_PROGRAM: agent.name, BF_BRIDGE: socketIn(scratch) };
  const schema = turn.schema ? asObjectSchema(turn.schema) : replyJsonSchema(agent);
  const driven: DrivenTurn = { ...turn, brain, system, model, schema, scratch, variables, withheld: withheldBy(host) };
  const driver = driverOf(agent);
  driver?.checkTools(agent.tools ?? []);
  const launch = await driver?.launch(driven);
  const command = launch
    ? { ...commandOf(turn), ...launch, isLiteral: true, variables: { ...variables, ...launch.variables } }
    : plainCommand({ ...turn, variables });
  const progress: Progress = {};
  const stop = new AbortController();
  const filter =
    driver &&
    eventFilter((event) => {
      const kept = driver.observe(event, progress);
      if (progress.lacksTools) stop.abort();
      return kept;
    });
  const close = await openBridge(scratch, (request, gone) => {
    // A call asks here before it runs, while its event may come late or never.
    if (request.kind !== "agents") progress.hasCalledTool = true;
    return answerBridge(request, turn, driven, gone);
  });
  const exit = await run(host, { ...command, filter }, AbortSignal.any([signal, stop.signal])).finally(close);
  return { ...exit, progress };
}

function withheldBy({ brain, config }: Host): string[] {
  return variablesHolding(brain, secretNames(config().channels.values()));
}

async function run(host: Host, command: FiniteCommand, signal: AbortSignal): Promise<HarnessExit> {
  let stderr = Buffer.alloc(0);
  const onStderr = (chunk: Buffer) => {
    stderr = Buffer.concat([stderr, chunk]).subarray(-MAX_STDERR);
  };
  // Added last, since a driver puts the variables of a turn in files and arguments too.
  const variables = { ...serviceVariables("harness"), ...command.variables };
  const exit = await host.processes.run({ ...command, variables, withheld: withheldBy(host), onStderr }, signal);
  return { ...exit, stderr: stderr.toString().trim() };
}

async function answerBridge(request: BridgeRequest, { agent, spawn }: Turn, driven: DrivenTurn, signal: AbortSignal) {
  if (request.kind === "hook") return driverOf(agent)?.answerHook(request.payload, driven);
  const agents = new Map((spawn ? (agent.agents ?? []) : []).map((one) => [one.name.replace(/^.*\./, ""), one]));
  if (request.kind === "agents") return [...agents].map(([name, { description }]) => ({ name, description }));
  const wanted = agents.get(request.agent);
  if (!wanted || !spawn) throw new Failure(`${agent.name} has no sub-agent ${request.agent}`);
  return spawn(wanted, request.message, signal);
}

function commandOf({ agent, window }: Turn) {
  const { name, timeout, max_bytes: maxBytes } = agent;
  return { program: name, window, log: name, state: name, timeout, maxBytes };
}

export function wholePrompt({ system, prompt }: Pick<Turn, "system" | "prompt">): string {
  return system ? `${system.trimEnd()}\n\n${prompt}` : prompt;
}

function plainCommand(turn: Turn): FiniteCommand {
  const { agent, model = "", variables } = turn;
  const argv = agent.command ?? [];
  const uses = (placeholder: string) => argv.some((arg) => arg.includes(placeholder));
  const prompt = wholePrompt(turn);
  const schema = uses("{{schema}}") ? JSON.stringify(turn.schema ?? replyJsonSchema(agent)) : "";
  return {
    ...commandOf(turn),
    argv,
    variables: model ? { ...variables, BF_MODEL: model } : variables,
    placeholders: { prompt, schema, model },
    stdin: uses("{{prompt}}") ? undefined : prompt,
  };
}
