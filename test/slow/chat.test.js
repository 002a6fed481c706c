import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { agentSource, createChatProgram, mainSource, router } from "../support/chat-program.js";
import { assistantConfig, openHarness } from "../support/harness.js";

test("an edit applies from the next run, but a retry reaches the agent that was chosen", async () => {
  const chat = createChatProgram({ "main.ts": router });
  const triage = openHarness(chat.brain, "triage");
  const watch = await chat.watch();
  triage.fail();
  const { job, state } = await chat.ask("rewrite", "home");
  expect(state).toBe("uncertain");

  chat.write("main.ts", mainSource("", "const broken = ;"));
  expect((await chat.ask("one")).error).toMatch(/^programs\/chat\/main.ts:3: SyntaxError/);
  chat.write(
    "main.ts",
    mainSource(agentSource("helper"), agentSource("triage"), "export const handle = () => helper;"),
  );
  await chat.ask("by name");
  expect(chat.harness.inputs()).toEqual(["by name"]);

  triage.mend();
  await chat.brain.json(["queue", job, "--retry"]);
  await watch.event({ event: "job", job, state: "done" });
  expect(triage.inputs()).toEqual(["owner in home", "owner in home"]);
});

test("programs/splox answers in place of programs/chat, but not beside it", async () => {
  const { brain, type, write } = createChatProgram();
  renameSync(brain.path("programs/chat"), brain.path("programs/splox"));
  expect((await type("hi\n")).json).toMatchObject({ agent: "splox.helper", text: "re: hi" });

  write("main.ts", "");
  expect(await type("hi")).toMatchObject({ code: 1, stderr: expect.stringMatching(/both claim the chat/) });
});

test("without a chat program the chat says why, and a chat with an assistant stays with it", async () => {
  const brain = createBrain({ assistants: { helper: assistantConfig() } });
  openHarness(brain);
  const type = (text, ...args) => brain.bf(["chat", "--stdin", ...args], { stdin: text });
  expect(await type("hi")).toMatchObject({ code: 1, stderr: expect.stringMatching(/nothing answers the chat/) });

  const { chat } = (await type("one", "--assistant", "helper")).json;
  expect((await type("two", "--chat", chat)).json).toMatchObject({ chat, agent: "helper", text: "re: two" });

  expect((await brain.json(["chat", "--list"])).chats).toMatchObject([{ chat, agent: "helper", title: "one" }]);
  const { messages } = await brain.json(["chat", "--list", chat]);
  expect(messages.map(({ text }) => text)).toEqual(["one", "re: one", "two", "re: two"]);
});
