import { expect, test } from "vitest";
import { createChatProgram } from "../support/chat-program.js";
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
  await shows(/its chat is held/);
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
