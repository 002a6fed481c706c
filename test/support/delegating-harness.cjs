// A stand-in harness that passes the first line of its prompt to each sub-agent that `bf mcp` offers it.
// It answers with what they said: node delegating-harness.cjs
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const { join } = require("node:path");
const { createInterface } = require("node:readline");

const server = spawn("node", [join(__dirname, "../../dist/bf.js"), "mcp"], { stdio: ["pipe", "pipe", "inherit"] });
const responses = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
let id = 0;

async function request(method, params) {
  server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params })}\n`);
  return JSON.parse((await responses.next()).value).result;
}

async function main() {
  const [message] = fs.readFileSync(0, "utf8").split("\n");
  const clientInfo = { name: "test", version: "1" };
  await request("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  const { tools } = await request("tools/list", {});
  const answers = [];
  for (const { name } of tools.filter((tool) => tool.inputSchema.properties?.message)) {
    const { content, isError } = await request("tools/call", { name, arguments: { message } });
    answers.push(`${name} said (${isError ? content[0].text : JSON.parse(content[0].text).answer})`);
  }
  console.log(answers.join(", ") || "alone");
  server.stdin.end();
}

void main();
