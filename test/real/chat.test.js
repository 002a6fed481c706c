import { expect, test } from "vitest";
import { createAble, tool } from "../support/abilities.js";
import { createChat } from "../support/chat.js";
import { createChatProgram, mainSource } from "../support/chat-program.js";
import { installClaude, LIVE_CLAUDE } from "../support/claude.js";
import { withQueueFile } from "../support/queue-file.js";
import { isAlive, until } from "../support/wait.js";
import { openTerminal } from "./support/terminal.js";

async function openChat({ brain }, ...args) {
  const terminal = openTerminal(brain, ["chat", ...args], { rows: 50 });
  await terminal.shows(/Ctrl-D leaves[\s\S]*^>$/m);
  return terminal;
}

test("a message can be edited, recalled, pasted or continued", async () => {
  const chat = createChatProgram();
  const { press, shows, screen } = await openChat(chat);
  press("ello", "C-a", "h", "Enter");
  await shows(/> hello\nre: hello\n\n>\n/);
  press("Up", " again", "Enter");
  await shows(/re: hello again/);

  press("-l", "\x1b[200~first\r\tsecond\rthird\x1b[201~");
  await shows(/> first\n… +second\n… third/);
  press(" and more", "Enter");
  await shows(/re: first/);
  press("one\\", "Enter", "two", "Enter");
  await shows(/re: one/);
  const prompts = chat.harness.runs().map(({ prompt }) => prompt.slice(0, prompt.indexOf("\n{")));
  expect(prompts).toEqual(["hello", "hello again", "first\n\tsecond\nthird and more", "one\ntwo"]);

  press("oops", "C-c", "C-c");
  await shows(/Ctrl-C again leaves/);
  expect(screen()).not.toContain("oops");
  press("C-c");
  await shows(/To go on later: bf chat \w+\s+ended 0/);
});

test("an ability's commands are listed and obeyed", async () => {
  const chat = createAble(["memory"], { chat: { assistant: "helper" } });
  chat.claude.onTurn(tool("write_note", { path: "notes/plan.md", text: "A plan" }), { say: "ok" });
  const { press, shows } = await openChat(chat);

  press("/help", "Enter");
  await shows(/\/undo +take back[\s\S]*\/memory/);
  press("Write a plan.", "Enter");
  await shows(/Wrote notes\/plan.md/);
  press("/undo", "Enter");
  await shows(/Undone: Wrote notes\/plan.md/);
  expect(chat.brain.exists("notes/plan.md")).toBe(false);
});

test("typing goes on during a run, and Ctrl-C stops the run alone", async () => {
  const chat = createChatProgram();
  const { press, shows, screen } = await openChat(chat);
  const long = "word ".repeat(20).trim();
  chat.harness.hold("slow");
  press("slow", "Enter");
  await shows(/working, \d+ s/);
  press(long);
  await shows(/working, \d+ s > word/);
  const { pid } = await chat.harness.started();
  press("C-c");
  await shows(/> slow\nStopped\.\n\n> word/);
  await until(() => !isAlive(pid));
  press("Enter");
  await shows(/re: word/);

  press("slow", "Enter");
  await chat.harness.started(3);
  press("next", "Enter");
  await shows(/^> next$/m);
  press("C-d");
  chat.harness.release("slow");
  await shows(/re: slow\s+re: next\s+To go on later[\s\S]*ended 0/);
  expect(screen()).not.toContain("working");
  expect(chat.harness.inputs()).toEqual(["slow", long, "slow", "next"]);
});

test("a resumed chat shows where it stood, and its failures can be retried or skipped", async () => {
  const chat = createChatProgram();
  chat.harness.fail("bad");
  await chat.type("earlier", "--chat=trip");
  await chat.type("bad", "--chat=trip");
  const { press, shows } = await openChat(chat, "trip");
  await shows(/Chat trip\.[\s\S]*> earlier\nre: earlier\n\n> bad\n\nNo answer: .*status 1/);

  press("waiting", "Enter");
  await shows(/it waits behind an earlier message/);
  press("/skip", "Enter");
  await shows(/Skipped\.\s+re: waiting/);
  press("bad", "Enter");
  await shows(/re: waiting[\s\S]*No answer/);
  chat.harness.mend("bad");
  press("/retry", "Enter");
  await shows(/re: bad/);
  press("/new", "Enter");
  await shows(/New chat \w+/);
  press("/exit", "Enter");
  await shows(/ended 0/);
});

const RUN_TESTS = { call: ["Bash", { command: "npm test" }] };
const occurrences = (text, words) => text.split(words).length - 1;

async function openLiveChat(files = {}, ...args) {
  const helper = 'const helper = agent("helper", { prompt: "Help.", harness: "claude", live: true, tools: ["Bash"] });';
  const { brain } = createChatProgram({
    "main.ts": mainSource(helper, "export const handle = () => helper;"),
    ...files,
  });
  const claude = installClaude(brain);
  const terminal = openTerminal(brain, ["chat", ...args], { columns: 60, rows: 20 });
  await terminal.shows(/^>$/m);
  return { ...terminal, brain, claude };
}

test("a live answer streams, a typed line steers it, and the saved answer stands there once", async () => {
  const { claude, press, shows, transcript } = await openLiveChat();
  claude.onTurn(
    RUN_TESTS,
    { write: '{"wake":null,"say":"All \\u001b[2J\\"good\\" \\ud83d', wait: "emoji" },
    { write: "\\ude00\\nso f", awaitMessages: 2 },
    { wait: "end", say: "Two tests fail." },
  );
  press("test it", "Enter");
  await shows(/> test it\nRunning npm test\nAll \\u001b\[2J"good"\n. working/);
  claude.open("emoji");
  await shows(/"good" 😀\nso f\n. working/);
  press("and lint", "Enter");
  expect((await claude.received(2)).text).toContain("and lint");
  await shows(/Running npm test\n> and lint\nAll .*\nso f\n. working/);
  claude.open("end");
  await shows(/> test it\nRunning npm test\n> and lint\nTwo tests fail\.\n\n>\s*$/);

  const lines = Array.from({ length: 60 }, (_, index) => `line ${index}: ${"漢字 ".repeat(index % 20)}`.trim());
  claude.onTurn({ write: JSON.stringify({ say: lines.join("\n") }), wait: "long", say: lines.join("\n") });
  press("a long one", "Enter");
  await shows(/line 59:[\s\S]*working, 1 s/);
  press("C-d");
  claude.open("long");
  await shows(/ended 0/);
  expect(lines.map((_, index) => occurrences(transcript(), `line ${index}:`))).toEqual(lines.map(() => 1));
  expect(transcript()).toMatch(/Two tests fail\.\n\n> a long one\nline 0:/);
  expect(claude.running()).toEqual([]);
});

test("a message that waits says for what, as does one behind it, and no draft of the failed turn stays", async () => {
  const { brain, claude, press, shows, transcript } = await openLiveChat();
  claude.onTurn({ write: '{"say":"half a thought', wait: "fail", refuse: [529, "Overloaded"] });
  press("first", "Enter");
  await shows(/^half a thought$/m);
  claude.open("fail");
  await shows(/> first\nWaiting: the harness says that its model is overloaded/);
  press("second", "Enter");
  await shows(/> second\nWaiting behind an earlier message: the harness says[\s\S]*\n>\s*$/);

  // Once its wait is over, the next message has the first one tried again.
  const { state_dir } = (await brain.bf(["status"])).json;
  withQueueFile(state_dir, (database) => database.exec("UPDATE jobs SET due = 1 WHERE due > 0"));
  claude.onTurn({ write: '{"say":"half again', wait: "fail-again", refuse: [529, "Overloaded"] });
  press("third", "Enter");
  await shows(/^half again$/m);
  claude.open("fail-again");
  await shows(/> third\nWaiting behind an earlier message[\s\S]*\n>\s*$/);
  expect(transcript()).not.toMatch(/half|No answer|working/);

  claude.onTurn({ say: "Back again." });
  press("/retry", "Enter");
  await shows(/> \/retry\nBack again\./);
});

test("Ctrl-C and /stop interrupt a live turn with all that steered it, and /model and /new work", async () => {
  const { claude, press, shows } = await openLiveChat();
  claude.onTurn(RUN_TESTS, { write: '{"say":"half', wait: "never" });
  press("first", "Enter");
  await shows(/^half$/m);
  press("second", "Enter");
  await claude.received(2);
  press("C-c");
  await shows(/Running npm test\n> second\nStopped\.\n\n>\s*$/);
  claude.onTurn({ wait: "never" });
  press("third", "Enter");
  await claude.received(3);
  press("/stop", "Enter");
  await shows(/> \/stop\nStopped\.\n\n>\s*$/);
  expect(claude.events("interrupt")).toHaveLength(2);

  press("/model large", "Enter");
  await shows(/This chat's model is large/);
  claude.onTurn({ say: "As large." });
  press("fourth", "Enter");
  await shows(/As large/);
  press("/new", "Enter");
  await shows(/As large[\s\S]*New chat/);
  press("fifth", "Enter");
  const [fourth, fifth] = [await claude.received(4), await claude.received(5)];
  expect([fourth.model, fifth.model]).toEqual(["large", "claude-default"]);
  expect(fifth.text).not.toContain("fourth");
});

test.for([
  ["a guard", { "hooks/guard.ts": 'export const onOutput = () => "Screened.";' }, [], "Running a command\nScreened."],
  ["--json", {}, ["--json"], "secret"],
])("with %s, nothing that the model writes is streamed", async ([, files, args, shown]) => {
  const { claude, press, shows, screen } = await openLiveChat(files, ...args);
  claude.onTurn(RUN_TESTS, { write: '{"say":"secret', wait: "end", say: "secret" });
  press("go", "Enter");
  await claude.received(1);
  await shows(/working, [2-9] s/);
  expect(screen()).not.toMatch(/secret|npm test/);
  claude.open("end");
  await shows(`> go\n${shown}\n\n>`);
});

test("with the chat's own assistant, /model works before the first message", async () => {
  const { brain } = createChat({ assistant: LIVE_CLAUDE, chat: { assistant: "helper" } });
  const claude = installClaude(brain);
  const { press, shows } = await openChat({ brain });
  press("/model large", "Enter");
  await shows(/This chat's model is large/);
  press("hello", "Enter");
  expect(await claude.received(1)).toMatchObject({ model: "large" });
});
