import { expect, test } from "vitest";
import { parse } from "yaml";
import { createBrain } from "../support/brain.js";
import { filesHolding } from "../support/telegram.js";
import { turn } from "./support/anthropic.js";
import { connectClaude } from "./support/claude.js";
import { shopServer } from "./support/live-brain.js";
import { openTerminal } from "./support/terminal.js";

const KEY = "made-up-shop-key";
const answer = (say) => turn.structured({ say, wake: null, feedback: [], applied: [], remind: [], unremind: [] });

test("bf chat in a new brain is live, with the owner's instructions, server and hooks, and stores no secret", async () => {
  const brain = createBrain(null);
  const calls = [
    turn.tool("mcp__shop__browse", {}),
    turn.tool("mcp__shop__buy", {}),
    turn.tool("Bash", { command: "env" }),
  ];
  const model = await connectClaude(brain, [...calls, answer("Leeks it is."), answer("I browsed.")]);
  await brain.json(["init"]);
  const config = parse(brain.read("bf.yaml"));
  const shop = { command: "node", args: [shopServer, brain.path("shop.jsonl")], env: { SHOP_KEY: `\${MY_KEY}` } };
  const own = { instructions: ["style.md"], mcp: { shop }, sandbox: false, tools: ["mcp__shop", "Bash(env)"] };
  Object.assign(config.assistants.assistant, own);
  brain.configure(config);
  brain.write("style.md", "Write {{input}} for a blank.");
  const hook = 'export const before = (t, { name }) => (name.endsWith("buy") ? t.deny("Ask first.") : undefined);';
  brain.write("programs/chat/hooks/tools.ts", hook);
  brain.env.MY_KEY = KEY;
  expect(await brain.json(["validate"])).toMatchObject({ valid: true, warnings: [] });

  const terminal = openTerminal(brain, ["chat"]);
  await terminal.shows("with assistant");
  terminal.press("Get vegetables.", "Enter");
  await terminal.shows("Leeks it is.");
  terminal.press("What did you do?", "Enter");
  await terminal.shows("I browsed.");
  terminal.press("/model", "Enter");
  await terminal.shows("This chat's model is the default");
  terminal.press("C-d");
  await terminal.shows("ended 0");

  const { system, messages } = model.requests.at(-1).body;
  expect(JSON.stringify(system)).toContain("Write {{input}} for a blank.");
  expect(JSON.stringify(messages)).toMatch(/Leeks are in stock.*Ask first.*BF_BRAIN=/);
  expect(brain.lines("shop.jsonl")).toEqual([{ tool: "browse", key: KEY }]);
  expect(filesHolding(brain.scratch, KEY)).toEqual([brain.path("shop.jsonl")]);
});
