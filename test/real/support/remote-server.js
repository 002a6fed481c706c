import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { onTestFinished } from "vitest";

/** An MCP server on loopback. `keys` holds each X-Key that it was posted. */
export async function startRemoteServer() {
  const keys = new Set();
  const http = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    keys.add(request.headers["x-key"]);
    const mcp = new McpServer({ name: "remote", version: "1.0.0" });
    mcp.registerTool("look-up", {}, () => ({ content: [{ type: "text", text: "Found it." }] }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await mcp.connect(transport);
    await transport.handleRequest(request, response, await json(request));
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => http.close().closeAllConnections());
  return { url: `http://127.0.0.1:${http.address().port}/mcp`, keys };
}
