import * as z from "zod";
import { type Agent, mayAsk } from "../../config/agent.ts";
import { Failure } from "../../system/failure.ts";
import { sha256 } from "../../system/ids.ts";
import type { DrivenTurn, SessionLink } from "../driver.ts";
import { optionName } from "../permissions.ts";
import { requireToolsGuarded } from "./codex-guard.ts";
import { sandboxSettings } from "./codex-profile.ts";
import { instructionsOf, schemaRequest } from "./codex-prompt.ts";
import { AppServer } from "./codex-rpc.ts";
import {
  requireArgsKeepSandbox,
  requireSettingsKept,
  requireThreadSandboxed,
  SANDBOXED_THREAD,
} from "./codex-sandbox.ts";
import { asFlags, settingsOf } from "./codex-settings.ts";
import { skillFlags } from "./codex-skills.ts";
import { HELLO, listHooksAndSkills, requireHooksActive, trustFlags } from "./codex-trust.ts";

const LIVE_OPTION = /^(?:-c|--(?:config|enable|disable|strict-config)(?:=|$))/;

const serverSchema = z.object({ command: z.string().nullish(), cwd: z.string().nullish() });
const configSchema = z.object({
  config: z.object({
    model_provider: z.string().nullish(),
    mcp_servers: z.record(z.string(), serverSchema).default({}),
  }),
});
const openedSchema = z.object({ thread: z.object({ id: z.string() }) });

export interface Thread {
  id: string;
  /** The thread's id, a dot, and a hash of the instructions that it was last given. */
  sessionId: string;
}

/** Starts `codex app-server`, and throws unless our hooks guard it and its sandbox is ours. */
export async function startServer(turn: DrivenTurn, link: SessionLink): Promise<AppServer> {
  const { sandbox, agent } = turn;
  const { args = [] } = agent;
  requireToolsGuarded(turn);
  requireLiveOptions(agent);
  if (sandbox) requireArgsKeepSandbox(args);
  const settings = settingsOf(turn);
  const listing = await listHooksAndSkills(turn, link.launch, settings);
  if (!listing.started) throw new Failure(`codex ${listing.error}`);
  const { flags, cwd, variables } = settings;
  const fromListing = [...trustFlags(turn, listing.hooks), ...skillFlags(turn, listing.skills)];
  const confining = sandbox ? sandboxSettings(turn, sandbox, programOf(listing)) : {};
  const argv = ["codex", "app-server", ...flags, ...fromListing, ...asFlags(confining), ...args];
  const server = await AppServer.start(link, { argv, cwd, variables });
  await server.request("initialize", HELLO);
  server.notify("initialized");
  requireHooksActive(turn, await server.request("hooks/list", { cwds: [cwd] }));
  if (sandbox) await requireSettingsKept(server, sandbox, confining);
  return server;
}

function programOf({ program }: { program?: string }): string | undefined {
  if (program || process.platform !== "linux") return program;
  throw new Failure("codex did not say where it is installed, which its sandbox needs; update it, or remove sandbox");
}

function requireLiveOptions(agent: Agent): void {
  const { args = [] } = agent;
  const option = args.filter((arg) => arg.startsWith("-") && !LIVE_OPTION.test(arg)).map(optionName)[0];
  if (!option) return;
  const cause = `${mayAsk(agent) ? "with ask, sandbox or questions," : "a live"} Codex does not take ${option} in args`;
  throw new Failure(`${cause}; write it as -c KEY=VALUE, or remove ${mayAsk(agent) ? "it" : "live"}`);
}

export async function openThread(server: AppServer, turn: DrivenTurn): Promise<Thread> {
  const developerInstructions = [instructionsOf(turn), schemaRequest(turn)].filter(Boolean).join("\n\n");
  const hash = sha256(developerInstructions).slice(0, 12);
  const [threadId, lastHash] = turn.session?.resume?.id.split(".") ?? [];
  const params = { ...(await threadSettings(server, turn)), developerInstructions };
  const opened = threadId
    ? await server.request("thread/resume", { ...params, threadId, excludeTurns: true })
    : await server.request("thread/start", params);
  if (turn.sandbox) requireThreadSandboxed(turn.sandbox, opened);
  const { id } = openedSchema.parse(opened).thread;
  if (threadId && hash !== lastHash) await replaceInstructions(server, id, developerInstructions);
  return { id, sessionId: `${id}.${hash}` };
}

/** The rest is in the flags, which a resumed thread obeys too. It keeps its old model unless a provider is named. */
async function threadSettings(server: AppServer, turn: DrivenTurn) {
  const { agent, brain, model = agent.model, folder, sandbox } = turn;
  const { config } = configSchema.parse(await server.request("config/read", { cwd: folder }));
  const usual = { cwd: folder, model, modelProvider: config.model_provider ?? "openai" };
  return sandbox ? { ...usual, ...SANDBOXED_THREAD, config: startingIn(brain.root, config.mcp_servers) } : usual;
}

/** The owner's own servers run outside the sandbox too, so none may start among the model's files. */
function startingIn(folder: string, servers: Record<string, z.output<typeof serverSchema>>) {
  const placeless = Object.entries(servers).filter(([, { command, cwd }]) => command && !cwd);
  return Object.fromEntries(placeless.map(([name]) => [`mcp_servers.${name}.cwd`, folder]));
}

/** A resumed thread shows its model new instructions only after its next compaction. */
async function replaceInstructions(server: AppServer, threadId: string, instructions: string): Promise<void> {
  const text = `These instructions replace your earlier ones.\n\n${instructions}`;
  const message = { type: "message", role: "developer", content: [{ type: "input_text", text }] };
  await server.request("thread/inject_items", { threadId, items: [message] });
}
