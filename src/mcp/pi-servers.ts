// Runs inside pi, as dist/pi-servers.cjs, when an agent has MCP servers. pi 0.73.1 has no client of its own.
import fs from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CallToolResultSchema, type ContentBlock, type Tool } from "@modelcontextprotocol/sdk/types.js";
import manifest from "../../package.json" with { type: "json" };
import type { McpServer } from "../config/schema.ts";
import type { ServersSetup } from "../harnesses/drivers/pi-command.ts";
import { permits } from "../harnesses/permissions.ts";
import { describe } from "../system/failure.ts";
import { SECOND } from "../system/time.ts";
import { type Content, fromMcp, type Pi, type PiTool } from "./pi-api.ts";

const STARTING = { timeout: 30 * SECOND };

const setup: ServersSetup = JSON.parse(fs.readFileSync("servers.json", "utf8"));
fs.rmSync("servers.json");

/** The tools that the agent may use. Throws when a server does not start, once `onMissing` has been told its name. */
export async function serverTools(pi: Pi, onMissing: (server: string) => Promise<void>): Promise<PiTool[]> {
  const connections = Object.entries(setup.servers).map(([name, server]) => new Connection(name, server));
  pi.on("session_shutdown", () => Promise.all(connections.map((connection) => connection.close())));
  const toolsOf = async (connection: Connection) => {
    try {
      return (await listTools(await connection.client())).map((tool) => toolFor(connection, tool));
    } catch (error) {
      console.error(`the MCP server ${connection.name} did not start: ${describe(error)}`);
      await onMissing(connection.name);
      throw error;
    }
  };
  const tools = (await Promise.all(connections.map(toolsOf))).flat();
  return tools.filter(({ name }) => permits(setup.tools, { name, args: {} }));
}

async function listTools(client: Client, cursor?: string): Promise<Tool[]> {
  const { tools, nextCursor } = await client.listTools({ cursor }, STARTING);
  return nextCursor ? [...tools, ...(await listTools(client, nextCursor))] : tools;
}

function toolFor(connection: Connection, { name, description = name, inputSchema }: Tool): PiTool {
  return {
    // Models take fewer characters in a name than MCP does.
    name: `mcp__${connection.name}__${name.replace(/[^\w-]/g, "_")}`,
    label: name,
    description,
    parameters: inputSchema,
    async execute(_id, input, signal) {
      const client = await connection.client();
      const request = { method: "tools/call", params: { name, arguments: input } };
      const result = await client.request(request, CallToolResultSchema, { signal, timeout: setup.timeout });
      const { content, structuredContent = {}, isError } = result;
      return fromMcp({ content: content.length > 0 ? content.map(forModel) : [asText(structuredContent)], isError });
    },
  };
}

/** pi takes only text and images. */
function forModel(block: ContentBlock): Content[number] {
  if (block.type === "text" || block.type === "image") return block;
  const isBinary = block.type === "audio" || (block.type === "resource" && "blob" in block.resource);
  return isBinary ? { type: "text", text: `(Binary ${block.type} content was left out.)` } : asText(block);
}

function asText(value: object): Content[number] {
  return { type: "text", text: JSON.stringify(value) };
}

/** A live process may outlast its server, which is then started again for the next call. */
class Connection {
  readonly name: string;
  readonly #server: McpServer;
  readonly #client = new Client({ name: "brainframe", version: manifest.version });
  #connecting: Promise<void> | undefined;

  constructor(name: string, server: McpServer) {
    this.name = name;
    this.#server = server;
  }

  async client(): Promise<Client> {
    if (!this.#client.transport) this.#connecting = this.#client.connect(transportFor(this.#server), STARTING);
    await this.#connecting;
    return this.#client;
  }

  close(): Promise<void> {
    return this.#client.close();
  }
}

function transportFor(server: McpServer) {
  if ("command" in server) return new StdioClientTransport({ ...server, cwd: setup.folder });
  return new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers: server.headers } });
}
