import { expect, test } from "vitest";
import { agentSource, createChatProgram, mainSource } from "../support/chat-program.js";

// One test, so that all the overruns wait out their 30 seconds together.
test("code that spins or never answers is cut off, and harms no other run", async () => {
  const overrunning = (name) => `export async function ${name}(t) {
    while (t.incoming === "spin in ${name}") Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    if (t.incoming === "hang in ${name}") await new Promise(() => {});
  }`;
  const chat = createChatProgram({
    "main.ts": mainSource(
      agentSource("helper"),
      'export function handle({ text }) { while (text === "spin in handle"); return helper; }',
    ),
    "hooks/guard.ts": `${overrunning("onInput")}\n${overrunning("onOutput")}`,
    "hooks/context.ts": overrunning("build"),
    "hooks/stop.ts": overrunning("done"),
  });
  const messages = ["spin in handle", "spin in onInput", "hang in onOutput", "spin in build", "hang in done", "hello"];
  const results = await Promise.all(
    messages.map(async (text, index) => (await chat.type(text, `--chat=${index}`)).json),
  );

  expect(results.map(({ text, error }) => text ?? error)).toEqual([
    "programs/chat/main.ts:3 did not answer within 30 s",
    "programs/chat/hooks/guard.ts:2 did not answer within 30 s",
    "programs/chat/hooks/guard.ts: onOutput did not answer within 30 s",
    "re: spin in build",
    "re: hang in done",
    "re: hello",
  ]);
  expect((await chat.type("again", "--chat=0")).json.text).toBe("re: again");
});
