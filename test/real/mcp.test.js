import { expect, test } from "vitest";
import { askHelper, helperBrain } from "../support/one-assistant.js";
import { blocksOf, turn } from "./support/anthropic.js";
import { connectClaude } from "./support/claude.js";

const command = [
  "claude",
  "--print",
  ...["--mcp-config", '{"mcpServers": {"brain": {"command": "bf", "args": ["mcp"]}}}'],
  ...["--allowedTools", "mcp__brain__search,mcp__brain__read"],
  ...["--permission-mode", "dontAsk"],
];

test("Claude Code searches and reads through bf mcp", async () => {
  const brain = helperBrain({ command });
  brain.write("notes/house.md", "# House\n## Door\nThe door code is 4711.\n## Garden\nWater the roses on Sundays.\n");
  const model = await connectClaude(brain, [
    turn.tool("mcp__brain__search", { query: "What is the door's code?" }),
    turn.tool("mcp__brain__read", { ref: "notes/house.md#garden" }),
    turn.text("Found it."),
  ]);

  expect(await askHelper(brain, "How do I get in?")).toMatchObject({ status: "ran", text: "Found it." });

  const [found, read] = blocksOf(model.requests.at(-1), "tool_result").map(({ content }) => JSON.stringify(content));
  expect(found).toMatch(/notes\/house\.md.*The door code is 4711/);
  expect(read).toContain("Water the roses on Sundays.");
  expect(read).not.toContain("4711");
});
