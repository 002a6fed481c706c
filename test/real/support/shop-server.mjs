// An MCP server of a user's own. Each call adds its tool's name and SHOP_KEY to the file that the argument names.
import { appendFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

const server = new McpServer({ name: "shop", version: "1.0.0" });
for (const [tool, text] of Object.entries({ browse: "Leeks are in stock.", buy: "Bought." })) {
  server.registerTool(tool, { description: `Lets you ${tool} vegetables.` }, () => {
    appendFileSync(process.argv[2], `${JSON.stringify({ tool, key: process.env.SHOP_KEY })}\n`);
    return { content: [{ type: "text", text }] };
  });
}
await server.connect(new StdioServerTransport());
