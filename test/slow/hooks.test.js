import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { createChatProgram } from "../support/chat-program.js";

const texts = (messages) => messages.map(({ text }) => text);

test("at the other points, a throw or nonsense gives the default, and an exit fails that run alone", async () => {
  const faulty = (name) => `export function ${name}(t) {
    if (t.incoming === "exit") process.exit(3);
    if (t.incoming.endsWith("throw")) throw new Error("broken");
    return 7;
  }`;
  const points = { memory: "keep", context: "build", model: "choose", stop: "done", errors: "on" };
  const files = Object.entries(points).map(([file, name]) => [`hooks/${file}.ts`, faulty(name)]);
  const chat = createChatProgram(Object.fromEntries(files));
  await chat.watch();

  expect((await chat.ask("exit", "home")).error).toBe("programs/chat/hooks/memory.ts:2: it called process.exit");
  expect((await chat.ask("throw", "home")).text).toBe("re: throw");
  expect((await chat.ask("nonsense", "home")).text).toBe("re: nonsense");
  chat.harness.fail();
  expect((await chat.ask("fail and throw")).state).toBe("uncertain");
  expect(chat.harness.runs()).toHaveLength(3);
  const log = chat.brain.read("logs/program.chat.log");
  for (const file of Object.keys(points)) expect(log).toContain(`programs/chat/hooks/${file}.ts:3: broken`);
});

test("history that no longer fits is summarised once, in a turn of its own", async () => {
  const chat = createChatProgram({ "hooks/memory.ts": 'export const summarize = () => "Sum it up.";' });
  await chat.watch();
  for (const word of ["a", "b", "c", "d", "e", "f"]) await chat.ask(`${word}\n${"x".repeat(9000)}`, "home");

  expect(chat.harness.inputs()).toEqual(["a", "b", "c", "d", "Sum it up.", "e", "f"]);
  const [summarising, , last] = chat.harness.runs().slice(4);
  const firstLetters = (messages) => messages.filter(({ role }) => role === "user").map(({ text }) => text[0]);
  expect(firstLetters(summarising.context.messages)).toEqual(["a", "b", "c"]);
  expect(firstLetters(last.context.history)).toEqual(["d", "e"]);
  expect(last.context.summary).toBe("re: Sum it up.");
  expect(texts(chat.provider.sent())).not.toContain("re: Sum it up.");
});

test("a program that cannot run as written says why, and its chat goes on once it is mended", async () => {
  const chat = createChatProgram({ "hooks/gaurd.ts": "export const onInput = () => {};" });
  const remove = (file) => rmSync(chat.brain.path("programs/chat", file));
  const main = chat.brain.read("programs/chat/main.ts");
  const fault = async () => (await chat.ask("hi", "home")).error;
  await chat.watch();

  expect(await fault()).toMatch(/hooks\/gaurd.ts is not a hook point; .*guard/);
  remove("hooks/gaurd.ts");
  chat.write("hooks/tools.ts", "export const before = () => {};");
  expect(await fault()).toMatch(/chat.helper has a command, on which hooks\/tools cannot be enforced/);
  remove("hooks/tools.ts");
  remove("main.ts");
  expect(await fault()).toMatch(/programs\/chat\/main.ts is missing/);
  chat.write("main.ts", main);
  expect((await chat.ask("hi", "home")).text).toBe("re: hi");
  expect(chat.harness.runs()).toHaveLength(1);
});
