import { expect, test } from "vitest";
import { createChatProgram, router } from "../support/chat-program.js";
import { openHarness } from "../support/harness.js";

test("handle picks who answers a channel's message, and its faults hold nothing up", async () => {
  const chat = createChatProgram({ "main.ts": router });
  const triage = openHarness(chat.brain, "triage");
  await chat.watch();
  const ask = (text) => chat.ask(text, "home");

  expect((await ask("by name")).text).toBe("re: by name");
  expect((await ask("rewrite")).text).toBe("re: owner in home");
  expect(triage.inputs()).toEqual(["by name", "owner in home"]);

  expect(await ask("undeclared")).toMatchObject({
    state: "failed",
    error: expect.stringMatching(/main.ts: handle answered with the agent triag, which this program does not declare/),
  });
  expect((await ask("nobody")).error).toMatch(/handle answered with no agent/);
  expect((await ask("throw")).error).toBe("programs/chat/main.ts:9: TypeError: no way");
  expect((await ask("exit")).error).toBe("programs/chat/main.ts:10: it called process.exit");

  expect((await ask("hello")).text).toBe("re: hello");
  const history = chat.harness.runs()[0].context.history.map(({ text }) => text);
  expect(history.slice(0, 4)).toEqual(["by name", "re: by name", "rewrite", "re: owner in home"]);
  expect(chat.brain.records("chat.triage")).toHaveLength(2);
});
