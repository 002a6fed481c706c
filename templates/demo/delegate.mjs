// Stands in for an agent CLI that asks its sub-agent, through the tools of `bf mcp`.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const server = spawn("bf", ["mcp"], { stdio: ["pipe", "pipe", "inherit"] });
const responses = createInterface({ input: server.stdout })[Symbol.asyncIterator]();

async function request(method, params) {
  server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: method, method, params })}\n`);
  return JSON.parse((await responses.next()).value).result;
}

const clientInfo = { name: "stand-in", version: "1" };
await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
const { tools } = await request("tools/list", {});
const { name } = tools.find((tool) => tool.name.includes("librarian"));
const { content } = await request("tools/call", { name, arguments: { message: "Find the notes on the boiler." } });
server.stdin.end();
console.log(`(stand-in) I asked the librarian, who said:\n\n> ${JSON.parse(content[0].text).answer}`);
