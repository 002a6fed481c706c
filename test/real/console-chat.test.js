import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { createAble, tool } from "../support/abilities.js";
import { bash, createAsking } from "../support/asking.js";
import { createChat } from "../support/chat.js";
import { createChatProgram } from "../support/chat-program.js";
import { installClaude } from "../support/claude.js";
import { startConsole } from "../support/console.js";
import { until } from "../support/wait.js";
import { PHONE, useBrowser } from "./support/console-page.js";

const open = useBrowser();
const LOG = "[role=log]";
const field = (page) => page.getByRole("textbox", { name: "Message" });
const chatAt = (url, chat, channel = "@local") => `${url}#chats?${new URLSearchParams({ channel, chat })}`;

test("calls and text stream, a follow-up steers, and Stop ends the run and leaves a mark", async () => {
  const { brain, claude } = createAble([]);
  const { url, get } = await startConsole(brain);
  const { page, send, shows, lacks, press, expectAccessible } = await open(url);
  claude.onTurn(
    { call: ["Bash", { command: "ls <b>here</b>" }] },
    { wait: "called" },
    { write: '{"say": "The **first** words' },
    { awaitMessages: 2 },
    { wait: "steered" },
    { say: "The whole answer." },
  );
  await send("What is 2*3*4 in __init__.py?");
  await shows("What is 2*3*4 in __init__.py?", LOG);
  await shows("Running ls <b>here</b>", LOG);
  claude.open("called");
  await shows("first", ".streamed strong");
  await page.reload();
  await shows("The first words", ".streamed");
  await expectAccessible();

  await send("And in words.");
  expect(JSON.stringify(await claude.received(2))).toContain("And in words.");
  await expect.poll(() => page.locator(".message:last-child .streamed").count()).toBe(1);
  claude.open("steered");
  await shows("The whole answer.", LOG);
  expect(await page.locator(".streamed").count()).toBe(0);

  claude.onTurn({ write: '{"say": "Counting' }, { wait: "never" });
  await send("Count the stars.");
  await shows("Counting", ".streamed");
  await press("Stop");
  await shows("Stopped. It may have done some of the work.", LOG);
  await lacks("Counting", LOG);
  await until(() => claude.events("interrupt").length === 1);
  expect((await get("queue")).jobs.map(({ state }) => state).sort()).toEqual(["cancelled", "done", "done"]);
});

test("what a guard must see first is not streamed, though without the guard it is", async () => {
  const main = `import { agent } from "brainframe";
    export const main = agent("main", { harness: "claude", live: true, tools: ["Bash"], prompt: "Answer." });
    export const handle = () => main;`;
  const guard = 'export const onOutput = (_turn, text) => text.replace("swordfish", "[hidden]");';
  const { brain } = createChatProgram({ "main.ts": main, "hooks/guard.ts": guard });
  const claude = installClaude(brain);
  const { url } = await startConsole(brain);
  const { page, send, shows } = await open("about:blank");
  const frames = [];
  page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => frames.push(payload)));
  await page.goto(url);
  const steps = (gate) => [
    { write: '{"say": "swordfish' },
    { call: ["Bash", { command: "echo swordfish" }] },
    { wait: gate },
  ];

  claude.onTurn(...steps("one"), { say: "It is swordfish." });
  await send("guarded");
  await shows("Running a command", LOG);
  claude.open("one");
  await shows("It is [hidden].", LOG);
  expect(frames.join()).not.toContain("swordfish");

  rmSync(brain.path("programs/chat/hooks"), { recursive: true });
  claude.onTurn(...steps("two"));
  await send("plain");
  await shows("Running echo swordfish", LOG);
  expect(frames.join()).toContain("swordfish");
});

test("nothing that is typed is lost or doubled", async () => {
  const { brain, harness } = createChat();
  const first = await startConsole(brain);
  const { context, page, view, row, send, shows, lacks, press } = await open(first.url);
  await field(page).pressSequentially("one");
  // The next key comes before the browser has run any other task.
  await field(page).evaluate(async ({ form }) => {
    form.requestSubmit();
    await Promise.resolve();
    document.execCommand("insertText", false, "t");
  });
  await page.keyboard.type("yped right after");
  await shows("re: one", LOG);
  expect(await field(page).inputValue()).toBe("typed right after");
  await view("Inbox");
  await page.reload();
  await view("Chats");
  await row("one");
  await shows("re: one", LOG);
  expect(await field(page).inputValue()).toBe("typed right after");
  const other = await context.newPage();
  await other.goto(page.url());
  await field(other).fill("typed in another tab");
  await expect.poll(() => field(page).inputValue()).toBe("typed in another tab");
  await other.close();

  const loseResponse = (route) => route.fetch().then(() => route.abort());
  await page.route("**/api/chat", loseResponse, { times: 2 });
  await Promise.all([page.waitForResponse("**/api/chat"), send("two")]);
  await shows("re: two", LOG);

  process.kill(first.watch.pid, "SIGTERM");
  await first.watch.exited;
  await send("three");
  await send("four");
  await shows("Not confirmed yet", LOG);
  await startConsole(brain, first.port);
  await shows("re: four", LOG);
  await lacks(/Disconnected|not answering|Not confirmed/);
  expect(harness.inputs()).toEqual(["one", "two", "three", "four"]);

  const long = "x".repeat(33_000);
  await send(long);
  await shows("over the limit of 32,768 characters");
  await view("Notes");
  await page.getByRole("link", { name: "See why" }).click();
  await press("Edit it");
  await expect.poll(() => field(page).inputValue()).toBe(long);
});

test("commands are listed and obeyed, and reach no model; receipts have Undo", async () => {
  const { brain, claude } = createAble(["memory"]);
  const { url, post, call } = await startConsole(brain);
  const { page, send, shows, press, button, expectAccessible } = await open(url);
  await field(page).fill("/rem");
  await press(/\/reminders/);
  await page.keyboard.press("Enter");
  await shows("No reminder is waiting.", LOG);
  await field(page).fill("/he");
  await shows("/help", ".commands");
  await page.keyboard.press("Enter");
  await expect.poll(() => field(page).inputValue()).toBe("/help");
  await page.keyboard.press("Enter");
  await shows("/stop: stop what I am doing", LOG);

  claude.onTurn({ wait: "never" });
  await send("Work.");
  await claude.received(1);
  await send("/stop");
  await shows("Stopped. It may have done", LOG);

  claude.onTurn(tool("write_note", { path: "notes/plan.md", text: "A plan" }), { say: "Here it is." });
  await send("Write a plan.");
  await shows("Wrote notes/plan.md", ".receipts");
  await until(() => brain.exists("notes/plan.md"));
  expect(JSON.stringify(claude.events("message"))).not.toMatch(/\/he\b|\/help|\/stop|\/reminders/);
  await field(page).fill("/");
  await shows("/undo", ".commands");
  await expectAccessible();
  await field(page).fill("");

  const undoing = page.waitForRequest("**/api/thread/undo");
  await button("Undo").dblclick();
  await shows("Undone: Wrote notes/plan.md", LOG);
  await until(() => !brain.exists("notes/plan.md"));
  claude.onTurn(tool("write_note", { path: "notes/next.md", text: "Next" }), { say: "Another." });
  await send("Write another.");
  await shows("Wrote notes/next.md", ".receipts");
  const stale = await call("POST", "/api/thread/undo", { body: (await undoing).postData() });
  expect(stale).toMatchObject({ status: 400, text: expect.stringContaining("only the last answer's") });
  await until(() => brain.exists("notes/next.md"));

  await send("/new");
  await shows("Started over: the assistant no longer sees what is above", LOG);
  const again = { id: "a".repeat(32), chat: "other", assistant: "helper", text: "/model fast" };
  expect((await post("chat", again)).reply).toContain("model is fast");
  expect((await post("chat", again)).reply).toContain("obeyed once");
});

test("approvals and questions are text, and are answered in place", async () => {
  const { brain, claude, ran } = createAsking({ abilities: ["questions"] });
  const ask = (question) => tool("ask_owner", { question, choices: ["Red", "Blue"] });
  const calls = [bash("echo <b>one</b>"), ask("Which?"), ask("And then?"), bash("echo two"), bash("echo three")];
  claude.onTurn(...calls, bash("echo three"), { say: "Done." });
  const { page, press, confirm, shows, send, expectAccessible } = await open((await startConsole(brain)).url);
  await send("go");
  await shows("echo <b>one</b>", ".question");
  await expectAccessible();
  await press("Allow");
  await press("Blue");
  await shows("And then?", ".question");
  await page.getByRole("textbox", { name: "Your answer" }).fill("Green");
  await press("Answer");
  await shows("echo two", ".question");
  await press("Deny");
  await shows("echo three", ".question");
  await press("Always");
  await confirm("Always");
  await shows("Done.", LOG);
  expect(ran()).toEqual(["echo <b>one</b>", "echo three", "echo three"]);
  expect(claude.events("served").map(({ text }) => /Blue|Green/.exec(text)[0])).toEqual(["Blue", "Green"]);
});

test("a task shows what it does, and is stopped from its chat", async () => {
  const { brain, claude } = createAble(["tasks"]);
  claude.onTurn(tool("start_task", { title: "Compare boilers", prompt: "Compare them." }), { say: "On it." });
  claude.onTurn({ call: ["Bash", { command: "cat prices.csv" }] }, { wait: "never" });
  const { url, get } = await startConsole(brain);
  const { send, shows, press, expectAccessible } = await open(url);
  await send("Compare boilers for me.");
  await shows("Running cat prices.csv", ".tasks");
  await shows(/^\s*Started task "Compare boilers"\s*$/, ".receipts");
  await expectAccessible();
  await press("Stop Compare boilers");
  await shows('Task "Compare boilers" was stopped', LOG);
  expect((await get("queue")).jobs.find(({ task }) => task).state).toBe("cancelled");
});

test("each message shows what became of it", async () => {
  const { brain, provider, harness, edit } = createChat({ owners: ["chat:owner"] });
  const { url, post, watch } = await startConsole(brain);
  const { conversation } = provider.say("one");
  await provider.received(1);
  const { page, send, shows, press, expectAccessible } = await open(chatAt(url, conversation, "chat"));
  await shows("Delivered", LOG);
  await shows("You", ".message.user");
  provider.trouble("lose-receipt");
  provider.say("two");
  await shows("May not have arrived", LOG);
  provider.say("three");
  await shows(/It waits/, ".open-run");
  await expectAccessible();
  provider.trouble("");
  await press("Cancel");
  await shows("Sending was cancelled", LOG);
  expect((await provider.received(3)).map(({ text }) => text.trim())).toEqual(["re: one", "re: two", "re: three"]);

  harness.fail("four");
  const { chat } = await post("chat", { assistant: "helper", text: "four" });
  await page.goto(chatAt(url, chat));
  await shows("started, but did not finish", LOG);
  harness.mend("four");
  await press("Retry");
  await shows("re: four", LOG);

  const settings = brain.read("bf.yaml");
  brain.configure("assistants: [");
  await send("meanwhile");
  await shows("Nothing runs until this is fixed: bf.yaml", ".open-run");
  brain.configure(settings);
  await shows("re: meanwhile", LOG);

  process.kill(watch.pid, "SIGTERM");
  await watch.exited;
  edit((config) => {
    const { helper } = config.assistants;
    config.assistants = { renamed: helper, second: { ...helper, inputs: [] } };
  });
  await page.goto(chatAt((await startConsole(brain)).url, chat));
  await shows("This chat was with helper, which is no longer in bf.yaml");
  await send("five");
  await shows("re: five", LOG);
  await shows("renamed", ".message.assistant:last-child");

  await page.getByRole("link", { name: "New chat" }).click();
  await page.getByRole("combobox").selectOption("second");
  await send("/help");
  await shows("/stop: stop what I am doing", LOG);
  await send("six");
  await shows("re: six", LOG);
  await shows("second", ".message.assistant:last-child");
});

test("a long chat can be read to its start, opens at a message, and a new answer leaves the reader in place", async () => {
  const { brain, claude } = createAble(["memory"]);
  const { url, post, get, watch } = await startConsole(brain);
  const say = (text) => post("chat", { chat: "long", assistant: "helper", text });
  await say("/memory first");
  await say("Hello.");
  await watch.event({ event: "job", state: "done" });
  const { page, shows, press, button, view } = await open(chatAt(url, "long"), { viewport: PHONE });
  await shows("Hello.", LOG);
  await view("Notes");
  for (let count = 0; count < 130; count++) await say(`/memory word${count}`);
  const message = (text) => page.locator(".bubble").getByText(text, { exact: true });
  const topOf = async (text) => Math.round((await message(text).boundingBox()).y);
  const isInView = (text) => topOf(text).then((top) => top > 0 && top < PHONE.height);
  for (const arrive of [() => page.goBack(), () => page.reload()]) {
    await arrive();
    await expect.poll(() => isInView("/memory word129")).toBe(true);
  }

  await message("/memory word112").scrollIntoViewIfNeeded();
  await button("Go to the end").waitFor();
  const before = await topOf("/memory word112");
  claude.onTurn({ say: "A new answer." });
  await say("A new one.");
  await shows("A new answer.", ".message.assistant");
  expect(await topOf("/memory word112")).toBe(before);
  await view("Inbox");
  await page.goBack();
  await expect.poll(() => topOf("/memory word112")).toBe(before);

  for (const oldest of ["word90", "word70", "word50", "word30", "word10", "first"]) {
    await press("Show earlier messages");
    await message(`/memory ${oldest}`).waitFor();
  }
  expect(await button("Show earlier messages").count()).toBe(0);
  expect(await page.locator("[data-seq]").count()).toBe(266);

  const { entries } = await get("thread/part?channel=@local&conversation=long&from=0");
  await page.goto(`${chatAt(url, "long")}&at=${entries.find(({ text }) => text === "/memory word7").seq}`);
  await shows("/memory word7", ".sought");
  await expect.poll(() => isInView("/memory word7")).toBe(true);
  await press("Go to the end");
  await expect.poll(() => isInView("A new one.")).toBe(true);
  await page.goto(`${chatAt(url, "long")}&at=${entries.find(({ text }) => text === "/memory word8").seq}`);
  await shows("/memory word8", ".sought");
  await press("Show later messages");
  await shows("A new one.", LOG);
});
