// An order of events that the installed Codex gives only by chance. The rest is in test/real/codex-live.test.js.
import { expect, test } from "vitest";
import { TurnReader } from "../../src/harnesses/drivers/codex-events.ts";

test("a reply stands although a script that was left running starts a command after it", async () => {
  const reader = new TurnReader({ progress: {}, emit() {} }, () => {});
  const message = { type: "agentMessage", text: '{"say":"Started."}' };
  reader.read("item/started", { item: message });
  reader.read("item/completed", { item: message });
  reader.read("item/started", { item: { type: "commandExecution", command: "cat go" } });
  reader.read("turn/completed", { turn: { status: "completed" } });

  expect((await reader.output).reply).toEqual({ say: "Started." });
});
