import { expect, test } from "vitest";
import { createChat, texts } from "../support/chat.js";
import { createChatProgram, mainSource } from "../support/chat-program.js";
import { installClaude, LIVE_CLAUDE } from "../support/claude.js";
import { conversing } from "../support/control.js";
import { until } from "../support/wait.js";

function askerOf(provider) {
  return (text, conversation = "home") => conversing(provider).ask(text, { conversation });
}

test("/model shows and changes the model of one conversation, and a refused one can be taken back", async () => {
  const { brain, provider } = createChat({
    owners: ["chat:owner"],
    assistant: { ...LIVE_CLAUDE, control: true, model: "usual" },
  });
  const claude = installClaude(brain);
  const ask = askerOf(provider);
  const modelFor = (conversation) => ask("hello", conversation).then(() => claude.events("message").at(-1).model);
  await brain.watch();

  expect(await ask("/help")).toContain("/model");
  expect(await ask("/model")).toBe("This chat's model is the default, usual. /model NAME changes it.");
  expect(await ask("/model --bare")).toMatch(/^That did not work: a model's name cannot start with a hyphen/);
  expect(await modelFor("home")).toBe("usual");
  expect(await ask("/model large")).toBe("This chat's model is large. `/model default` goes back to usual.");
  expect([await modelFor("home"), await modelFor("work")]).toEqual(["large", "usual"]);

  await ask("/model lrage", "typo");
  claude.onTurn({ refuse: [404, "There's an issue with the selected model (lrage). It may not exist."] });
  expect(await ask("are you there", "typo")).toMatch(/^I could not answer: .*selected model.*send `\/model default`/s);
  expect(await ask("/model default", "typo")).toMatch(/the default, usual.*no answer yet; send \/retry or \/skip/);
  claude.onTurn({ say: "I am" });
  await ask("/retry", "typo");
  await until(() => texts(provider.sent()).includes("I am"));
  expect(claude.events("message").at(-1)).toMatchObject({ model: "usual", text: expect.stringContaining("are you") });
});

test("for the chat program, /model is a command only where a live agent answered last", async () => {
  const main = mainSource(
    'const live = agent("live", { prompt: "Help.", harness: "claude", live: true });',
    'const plain = agent("plain", { prompt: "Help.", command: ["echo", "plain"] });',
    'export const handle = ({ chatId }) => (chatId === "live" ? live : plain);',
  );
  const chat = { inputs: [{ channel: { name: "chat", mode: "stream" } }], control: true };
  const { brain, provider } = createChatProgram({ "main.ts": main }, { owners: ["chat:owner"], chat });
  installClaude(brain);
  const ask = askerOf(provider);
  await brain.watch();

  expect(await ask("/model large", "other")).toMatch(/^plain/);
  expect(await ask("hello", "live")).toBe("ok");
  expect(await ask("/model", "live")).toMatch(/^This chat's model is the default/);
  expect(await ask("/model", "new")).toMatch(/^This chat's model is the default/);
  expect(await ask("/help", "other")).not.toContain("/model");
  expect(await ask("/model", "other")).toMatch(/^plain/);
});

test("watch --json and chat --stdin hold nothing that was streamed, and leave no process", async () => {
  const { brain, provider } = createChat({ assistant: LIVE_CLAUDE });
  const claude = installClaude(brain);
  const script = [{ call: ["Bash", { command: "cat streamed" }], write: '{"say":"streamed', say: "final" }];
  claude.onTurn(...script);
  claude.onTurn(...script);
  const typed = await brain.bf(["chat", "--stdin", "--assistant=helper"], { stdin: "hello" });
  expect(typed).toMatchObject({ code: 0, stderr: "", json: { text: "final" } });
  expect(claude.running()).toEqual([]);

  const watch = await brain.watch();
  expect(await askerOf(provider)("hello")).toBe("final");
  const { stdout, stderr } = await watch.stop();
  expect(stdout + stderr).not.toMatch(/streamed|final/);
});
