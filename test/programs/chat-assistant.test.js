import { renameSync } from "node:fs";
import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { createChat, streamInput, texts } from "../support/chat.js";
import { agentSource, mainSource } from "../support/chat-program.js";
import { installClaude, LIVE_CLAUDE } from "../support/claude.js";
import { startConsole } from "../support/console.js";
import { openHarness } from "../support/harness.js";
import { expectRefusal, helperBrain, shell } from "../support/one-assistant.js";
import { slow } from "../support/tags.js";
import { until } from "../support/wait.js";

const GUARD = "programs/chat/hooks/guard.ts";
const asChat = { chat: { assistant: "helper" } };

test("the terminal, the console and a channel reach the chat's assistant through its hooks, and no other has them", async () => {
  const { brain, provider, harness, edit } = createChat({ ...asChat, assistants: { another: {} } });
  edit((config) =>
    Object.assign(config, { assistants: Object.fromEntries(Object.entries(config.assistants).reverse()) }),
  );
  brain.write(GUARD, 'export const onInput = (t, text) => t.agent + " got " + text;');
  const { get, post } = await startConsole(brain);
  const type = (...flags) => brain.json(["chat", "--stdin", ...flags], { stdin: "typed" });

  expect(await type()).toMatchObject({ agent: "helper", text: "re: helper got typed" });
  expect(await type("--assistant", "another")).toMatchObject({ text: "re: typed" });
  provider.say("sent");
  expect(texts(await provider.received(1))).toEqual(["re: helper got sent"]);
  await post("chat", { text: "posted" });
  expect((await harness.started(3)).input).toBe("helper got posted");
  expect(await get("overview")).toMatchObject({ hasChat: false, assistants: ["helper", "another"] });
});

test("in a new brain, the example hook applies once it is renamed", slow, async () => {
  const brain = createBrain(null);
  const type = () => brain.json(["chat", "--stdin"], { stdin: "-----BEGIN PRIVATE KEY-----" });
  await brain.json(["init"]);
  expect(await type()).toMatchObject({ agent: "assistant", text: expect.stringContaining("BEGIN PRIVATE") });

  renameSync(brain.path("programs/chat/hooks/_guard.ts"), brain.path(GUARD));

  expect(await type()).toMatchObject({
    agent: "assistant",
    text: expect.stringMatching(/^That contains a private key/),
  });
  expect(await brain.json(["validate"])).toMatchObject({ valid: true });
  expectRefusal(await brain.bf(["run", "assistant", "--dry-run"]), /would skip the hooks/);
  brain.write("programs/chat/hooks/tools.ts", "export const before = () => {};");
  expect((await brain.bf(["validate"])).json.problems).toMatchObject([
    { error: expect.stringMatching(/has a command/) },
  ]);
});

test("handle may choose the chat's assistant, is asked again in that chat, and /stop reaches it", slow, async () => {
  const chat = { assistant: "helper", inputs: [streamInput()], control: true };
  const { brain, provider, harness } = createChat({ chat, assistant: { inputs: [] }, owners: ["chat:owner"] });
  openHarness(brain, "triage");
  const handle = 'export const handle = ({ text }) => (text === "sort" ? triage : "helper");';
  brain.write("programs/chat/main.ts", mainSource(agentSource("triage"), handle));
  const type = (stdin) => brain.json(["chat", "--stdin", "--chat", "home"], { stdin });

  expect([(await type("hello")).agent, (await type("sort")).agent]).toEqual(["helper", "chat.triage"]);

  const watch = await brain.watch();
  harness.hold();
  provider.say("slow");
  await harness.started(2);
  provider.say("/stop");
  await watch.event({ event: "job", state: "cancelled" });
});

test("a follow-up steers the live assistant that handle chose", slow, async () => {
  const chat = { assistant: "helper", inputs: [streamInput()] };
  const { brain, provider } = createChat({ chat, assistant: { ...LIVE_CLAUDE, inputs: [] } });
  brain.write("programs/chat/main.ts", 'export const handle = () => "helper";');
  const claude = installClaude(brain);
  claude.onTurn({ wait: "work" }, { say: "By date." });
  await brain.watch();

  provider.say("Sort by name.");
  await claude.received(1);
  provider.say("No, by date.");

  expect((await claude.received(2)).text).toContain("No, by date.");
});

test("a guard sees a reminder's text, and leaves a silent schedule silent", slow, async () => {
  const settings = { command: shell("cat reply"), reply: { path: "" }, reminders: true, post: "out" };
  const channels = { out: { send: { command: shell(`cat >>sent; echo '{"id":"1","conversation":"home"}'`) } } };
  const brain = helperBrain({ ...settings, schedules: { often: { every: "1h" } } }, { ...asChat, channels });
  brain.write(
    GUARD,
    `export const onInput = (t) => t.reject("There was no input.");
     export const onOutput = (_t, text) => text.replace("4711", "…") + " Checked.";`,
  );
  const remind = [{ at: new Date(brain.now() + 600_000).toISOString(), text: "The code is 4711" }];
  brain.write("reply", JSON.stringify({ say: null, wake: null, remind, unremind: [] }));

  expect((await brain.json(["update"])).assistants).toMatchObject([{ status: "ran" }]);

  expect(brain.exists("sent")).toBe(false);
  brain.advance(600);
  await brain.json(["update"]);
  expect(texts(brain.lines("sent"))).toEqual(["Reminder: The code is … Checked."]);
});

test("a kill before its guard has seen the answer sends nothing unguarded", slow, async () => {
  const { brain, provider, harness } = createChat(asChat);
  brain.write(
    GUARD,
    `import fs from "node:fs";
     export function onOutput() {
       if (fs.existsSync("asked")) return "guarded";
       fs.writeFileSync("asked", "");
       return new Promise(() => {});
     }`,
  );
  const watch = await brain.watch();
  provider.say("secret");
  await until(() => brain.exists("asked"));
  await watch.stop("SIGKILL");

  await brain.watch();

  expect(texts(await provider.received(1))).toEqual(["guarded"]);
  expect(harness.runs()).toHaveLength(1);
});
