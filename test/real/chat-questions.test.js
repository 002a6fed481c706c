import { expect, test } from "vitest";
import { bash, createAsking } from "../support/asking.js";
import { until } from "../support/wait.js";
import { openTerminal } from "./support/terminal.js";

async function openChat({ brain }) {
  const terminal = openTerminal(brain, ["chat", "tidy", "--assistant", "helper"], { columns: 120, rows: 100 });
  await terminal.shows(/Ctrl-D leaves/);
  /** Waits for the question about this subject, and gives its id. */
  async function asked(subject) {
    const pattern = new RegExp(`│ ${subject}\\n[^│]*?This is question (\\w+)`);
    await terminal.shows(pattern);
    return pattern.exec(terminal.screen())[1];
  }
  return { ...terminal, asked, type: (line) => terminal.press(line, "Enter") };
}

test("a question is answered by key, by command, elsewhere, or with another message", async () => {
  const chat = createAsking({ abilities: ["questions"] });
  const { brain, claude, ran } = chat;
  const choice = { serve: ["ask_owner", { question: "Which?", choices: ["Red", "Blue"] }] };
  const calls = ["one", "two", "three", "four"].map((word) => bash(`echo ${word}`));
  claude.onTurn(...calls, choice, bash("echo five"), { awaitMessages: 2 }, { say: "Done." });
  const { type, asked, shows, screen } = await openChat(chat);
  type("go");
  await asked("echo one");
  await shows(/^waiting for your answer >$/m);
  expect(screen()).not.toContain("Running echo one");
  type("/status");
  await shows(/There is no \/status here, so the question is still open/);
  type("y");
  await asked("echo two");
  type("n");
  type(`/always ${await asked("echo three")}`);
  await brain.json(["queue", await asked("echo four"), "--deny"]);
  await shows(/Question \w+ was denied\./);
  await asked("2. Blue");
  type("2");
  await asked("echo five");
  type("leave that");
  await shows(/was denied by another message[\s\S]*Done\.|Done\.[\s\S]*was denied by another message/);

  expect(ran()).toEqual(["echo one", "echo three"]);
  expect(screen().match(/Running echo \w+/g)).toEqual(["Running echo one", "Running echo three"]);
  expect(claude.events("served")).toMatchObject([{ text: expect.stringContaining("Blue") }]);
  expect(claude.events("message")).toMatchObject([{}, { text: expect.stringContaining("leave that") }]);
  type("/grants");
  await shows(/for helper: .*echo three/);
});

test("without watch, a chat goes on after a park, and after it was left at a question", async () => {
  const chat = createAsking({ live: false });
  const { brain, claude, ran } = chat;
  claude.onTurn(bash("echo one"));
  const first = await openChat(chat);
  first.type("go");
  await first.asked("echo one");
  brain.advance(61);
  await until(() => claude.events("interrupt").length === 1 && claude.running().length === 0);
  claude.onTurn(bash("echo one"), bash("echo two"));
  first.type("y");
  const id = await first.asked("echo two");
  first.press("C-d");
  await first.shows(new RegExp(`Question ${id} stays open[\\s\\S]*ended 0`));

  claude.onTurn({ say: "Left it." });
  claude.onTurn({ say: "As you wish." });
  const second = await openChat(chat);
  expect(await second.asked("echo two")).toBe(id);
  second.type("rather not");
  await second.shows(/Left it\.\s+As you wish\./);
  expect(ran()).toEqual(["echo one"]);
});
