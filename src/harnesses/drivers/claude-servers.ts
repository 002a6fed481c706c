import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { mcpSecretNames } from "../../config/mcp-servers.ts";
import { findSecret } from "../../config/secrets.ts";
import { noteInLog } from "../../system/log.ts";
import type { DrivenTurn } from "../driver.ts";
import { quote, Refusal } from "../outage.ts";
import { serversOf } from "./claude-command.ts";

const POLL_MS = 100;
const WEB_ADDRESS = /\bhttps?:\/\/\S+/g;

const statusSchema = z.object({
  mcpServers: z.array(z.object({ name: z.string(), status: z.string(), error: z.string().optional() })),
});

type ServerStatus = z.infer<typeof statusSchema>["mcpServers"][number];

/** Names the first MCP server that is not connected, and logs why for each. `askStatus` sends `mcp_status`. */
export async function findMissingServer(
  turn: DrivenTurn,
  askStatus: () => Promise<unknown>,
): Promise<string | undefined> {
  const needed = Object.keys(serversOf(turn));
  if (needed.every((name) => name === "bf")) return undefined;
  for (;;) {
    const servers = statusesIn(await askStatus(), needed);
    const failed = servers.filter(({ status }) => status !== "connected" && status !== "pending");
    for (const server of failed) logFailure(turn, server);
    if (failed.length > 0 || servers.every(({ status }) => status === "connected")) return failed[0]?.name;
    // Claude Code gives up on a pending server by itself.
    await sleep(POLL_MS);
  }
}

function statusesIn(response: unknown, needed: string[]): ServerStatus[] {
  const { data } = statusSchema.safeParse(response);
  if (!data) throw new Refusal("it does not report on its MCP servers, and may need an update");
  return needed.map((name) => data.mcpServers.find((one) => one.name === name) ?? { name, status: "not loaded" });
}

function logFailure(turn: DrivenTurn, { name, status, error = status }: ServerStatus): void {
  const words = secretsOf(turn).reduce((text, secret) => text.replaceAll(secret, "…"), error.replace(WEB_ADDRESS, "…"));
  noteInLog(turn.brain.root, turn.agent.name, `the MCP server ${name} did not start: ${quote(words)}`);
}

/** A server's refusal can quote what it was sent. The longest come first, since one may hold another. */
function secretsOf({ agent, brain }: DrivenTurn): string[] {
  const secrets = mcpSecretNames(agent).flatMap((name) => findSecret(brain, name) || []);
  return secrets.sort((a, b) => b.length - a.length);
}
