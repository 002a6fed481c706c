import * as z from "zod";
import { Failure } from "../../system/failure.ts";
import { sha256 } from "../../system/ids.ts";
import type { DrivenTurn, SessionLink } from "../driver.ts";
import { requireToolsGuarded } from "./codex-guard.ts";
import { instructionsOf, schemaRequest } from "./codex-prompt.ts";
import { AppServer } from "./codex-rpc.ts";
import { settingsOf } from "./codex-settings.ts";
import { skillFlags } from "./codex-skills.ts";
import { CLIENT_INFO, listHooksAndSkills, requireHooksActive, trustFlags } from "./codex-trust.ts";

const LIVE_OPTION = /^(?:-c|--(?:config|enable|disable|strict-config)(?:=|$))/;

const configSchema = z.object({ config: z.object({ model_provider: z.string().nullish() }) });
const openedSchema = z.object({ thread: z.object({ id: z.string() }) });

export interface Thread {
  id: string;
  /** The thread's id, a dot, and a hash of the instructions that it was last given. */
  sessionId: string;
}

/** Starts `codex app-server`, and throws unless our hooks guard it. */
export async function startServer(turn: DrivenTurn, link: SessionLink): Promise<AppServer> {
  const { args = [] } = turn.agent;
  requireToolsGuarded(turn);
  requireLiveOptions(args);
  const settings = settingsOf(turn);
  const listing = await listHooksAndSkills(turn, link.launch, settings);
  if (!listing.started) throw new Failure(`codex ${listing.error}`);
  const { flags, cwd, variables } = settings;
  const fromListing = [...trustFlags(turn, listing.hooks), ...skillFlags(turn, listing.skills)];
  const argv = ["codex", "app-server", ...flags, ...fromListing, ...args];
  const server = await AppServer.start(link, { argv, cwd, variables });
  // Ending a turn's commands is part of the experimental API.
  await server.request("initialize", { clientInfo: CLIENT_INFO, capabilities: { experimentalApi: true } });
  server.notify("initialized");
  requireHooksActive(turn, await server.request("hooks/list", { cwds: [cwd] }));
  return server;
}

function requireLiveOptions(args: string[]): void {
  const option = args.find((arg) => arg.startsWith("-") && !LIVE_OPTION.test(arg))?.replace(/=.*/s, "");
  if (!option) return;
  throw new Failure(`a live Codex does not take ${option} in args; write it as -c KEY=VALUE, or remove live`);
}

export async function openThread(server: AppServer, turn: DrivenTurn): Promise<Thread> {
  const developerInstructions = [instructionsOf(turn), schemaRequest(turn)].filter(Boolean).join("\n\n");
  const hash = sha256(developerInstructions).slice(0, 12);
  const [threadId, lastHash] = turn.session?.resume?.id.split(".") ?? [];
  const params = { ...(await threadSettings(server, turn)), developerInstructions };
  const opening = threadId
    ? server.request("thread/resume", { ...params, threadId, excludeTurns: true })
    : server.request("thread/start", params);
  const { id } = openedSchema.parse(await opening).thread;
  if (threadId && hash !== lastHash) await replaceInstructions(server, id, developerInstructions);
  return { id, sessionId: `${id}.${hash}` };
}

/** The rest is in the flags, which a resumed thread obeys too. It keeps its old model unless a provider is named. */
async function threadSettings(server: AppServer, { agent, model = agent.model, folder }: DrivenTurn) {
  const { config } = configSchema.parse(await server.request("config/read", { cwd: folder }));
  return { cwd: folder, model, modelProvider: config.model_provider ?? "openai" };
}

/** A resumed thread shows its model new instructions only after its next compaction. */
async function replaceInstructions(server: AppServer, threadId: string, instructions: string): Promise<void> {
  const text = `These instructions replace your earlier ones.\n\n${instructions}`;
  const message = { type: "message", role: "developer", content: [{ type: "input_text", text }] };
  await server.request("thread/inject_items", { threadId, items: [message] });
}
