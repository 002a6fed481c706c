import { truncateSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { jsonLines } from "../support/process.js";
import { refsIn } from "./support.js";

async function connect(brain) {
  const [command, ...args] = brain.command(["mcp", "--brain", brain.root]);
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command, args, env: brain.env }));
  onTestFinished(() => client.close());
  return client;
}

test("the official client searches and reads, sees edits, and is told of its mistakes", async () => {
  const brain = createBrain({}, { "house.md": "The door code is 4711.", ".env": "private" });
  const client = await connect(brain);
  const call = (name, input) => client.callTool({ name, arguments: input });
  const json = async (name, input) => JSON.parse((await call(name, input)).content[0].text);
  const refusal = (words) => ({ isError: true, content: [{ text: expect.stringContaining(words) }] });

  const { tools } = await client.listTools();
  const readOnly = tools.filter(({ annotations }) => annotations.readOnlyHint).map(({ name }) => name);
  expect(readOnly).toEqual(expect.arrayContaining(["search", "read"]));

  expect(await json("search", { query: "door codes" })).toEqual(await brain.json(["search", "door codes"]));
  expect(await json("read", { ref: "house.md" })).toMatchObject({ text: "The door code is 4711." });
  expect(await json("read", {})).toMatchObject({ attention: [], coming: [], items: [{ ref: "house.md" }] });

  brain.write("Zoe\u0308.md", "Hello");
  brain.write("attachments/Zoe\u0308.txt", "Hello");
  for (const ref of ["Zoë.md", "attachments/Zoë.txt"]) expect((await json("read", { ref })).text).toBe("Hello");

  expect(await call("read", { ref: "hose.md" })).toMatchObject(refusal("did you mean house.md?"));
  expect(await call("read", { ref: ".env" })).toMatchObject(refusal("dot file"));
  expect(await call("search", { query: "door", limit: 0 })).toMatchObject(refusal("limit"));
  expect(await call("erase", {})).toMatchObject(refusal("no tool erase"));

  truncateSync(brain.path(".bf/index.db"));
  expect(refsIn(await brain.json(["search", "door"]))).toEqual(["house.md"]);
  expect(refsIn(await json("search", { query: "door" }))).toEqual(["house.md"]);

  brain.write("shed.md", "The padlock.");
  brain.write(".bf/index.db", "garbage");
  const together = await Promise.all([1, 2, 3].map(() => json("search", { query: "padlock" })));
  expect(together.map(refsIn)).toEqual([["shed.md"], ["shed.md"], ["shed.md"]]);
});

test("when its client hangs up, the server answers what was asked and exits by itself", async () => {
  const brain = createBrain({}, { "house.md": "The door code is 4711." });
  const request = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "read", arguments: {} } };

  const { code, stdout, stderr } = await brain.bf(["mcp"], { stdin: `not JSON\n${JSON.stringify(request)}\n` });

  expect([code, stderr]).toEqual([0, ""]);
  expect(jsonLines(stdout)).toMatchObject([{ id: 1, result: { structuredContent: { items: [{ ref: "house.md" }] } } }]);
});
