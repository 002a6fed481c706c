import { expect, test } from "vitest";
import { scopeOf, showScope } from "../../src/runtime/questions/scopes.ts";
import { bash, createAsking } from "../support/asking.js";
import { readInput } from "../support/chat.js";
import { startConsole } from "../support/console.js";
import { slow } from "../support/tags.js";
import { until } from "../support/wait.js";

const ASKS_IN_WORDS = { abilities: ["questions"] };
const choose = (question, choices) => ({ serve: ["ask_owner", { question, choices }] });
const answersTo = (claude) => claude.events("served").map(({ text }) => JSON.parse(text).answer);

test("an answer reaches the model as it was meant", slow, async () => {
  const { brain, provider, claude, ask, question, answered } = createAsking(ASKS_IN_WORDS);
  const seats = choose("How many seats?", ["2", "4"]);
  claude.onTurn(seats, seats, seats, { say: "Booked." });
  await brain.watch();
  provider.say("book it");
  const words = "as in\n```\nseats: 3\n```\nand ~~not~~ outside";

  await ask(`/answer ${(await question(1)).id} 2`);
  await ask(`/answer ${(await question(2)).id} #2`);
  const { id } = await question(3);
  expect(await ask(`/answer ${id} ${"x".repeat(40_000)}`)).toMatch(/is over 32,768 characters/);
  await ask(`/answer ${id} ${words}\n\n> On Monday, helper wrote:\n> How many seats?`);

  await answered("Booked.");
  expect(answersTo(claude)).toEqual(["2", "4", words]);
});

test("a message that was written before a question is no answer to it", slow, async () => {
  const { brain, provider, claude, question, answered, park } = createAsking({ ...ASKS_IN_WORDS, live: false });
  claude.onTurn(choose("Which day?"));
  claude.onTurn({ say: "Booked." });
  const watch = await brain.watch();
  provider.say("book it");
  await question();
  provider.say("and buy milk", { time: new Date(brain.now() - 30_000).toISOString() });
  await provider.acknowledged(2);
  await park(watch);
  provider.say("Friday");

  await answered("ok");
  expect((await claude.received(2)).text).toContain("The owner answered: Friday");
  expect((await claude.received(3)).text).toContain("and buy milk");
});

test("a message is no answer to a question that could not be sent", slow, async () => {
  const { brain, provider, claude, answered } = createAsking(ASKS_IN_WORDS);
  claude.onTurn(choose("Which day?"), { awaitMessages: 2 }, { say: "Still here." });
  const watch = await brain.watch();
  provider.trouble("refuse");
  provider.say("book it");
  const { delivery } = await watch.event({ event: "delivery" });
  await brain.json(["queue", delivery, "--cancel"]);
  provider.trouble("");
  provider.say("hello?");

  await until(() => claude.events("served")[0]);
  expect(claude.events("served")[0].text).toMatch(/wrote a message in place of an answer/);
  await answered("Still here.");
});

test("a reply to a question answers it, also where it opens a thread", slow, async () => {
  const { brain, provider, claude, ask, question } = createAsking(ASKS_IN_WORDS);
  const watch = await brain.watch();
  await ask("hello");
  claude.onTurn(choose("May they?"), { say: "Yes." });
  provider.say("may I?", { sender: "guest", conversation: "guest" });
  await question();
  const { delivery } = await watch.event({ event: "delivery" }, 2);
  const { receipt } = await brain.json(["queue", delivery]);
  provider.say("they may", { conversation: "home:thread", reply_to: receipt.id });

  await until(() => claude.events("served")[0]);
  expect(answersTo(claude)).toEqual(["they may"]);
});

test("an answer is no message for a second assistant that reads the channel by itself", slow, async () => {
  const { brain, provider, claude, question, queue } = createAsking(ASKS_IN_WORDS, {
    assistants: { other: { inputs: [readInput()] } },
  });
  claude.onTurn(choose("Which day?"), { say: "Booked." });
  const watch = await brain.watch();
  await watch.event({ event: "read" });
  provider.say("book it");
  await question();
  provider.say("Friday");
  await until(() => claude.events("served")[0]);
  brain.advance(61);

  expect(await watch.event({ event: "read" }, 2)).toMatchObject({ admitted: 1 });
  expect((await queue()).jobs).toHaveLength(2);
});

test("a grant covers a whole file only for a file's tool", () => {
  const scope = (name, args) => scopeOf({ kind: "call", call: { name, args: { file_path: "a", ...args } } });

  expect(scope("Write", { content: "1" })).toBe(scope("Write", { content: "2" }));
  expect(scope("Bash", { command: "ls" })).not.toBe(scope("Bash", { command: "rm a" }));
});

test(
  "words on the lines below a yes leave the question open, and the record says where the yes came from",
  slow,
  async () => {
    const { brain, provider, claude, ask, question, ran } = createAsking(
      {},
      { owners: ["chat:owner", "chat:partner"] },
    );
    claude.onTurn(bash("make deploy"), bash("make clean"), { say: "Done." });
    const { get, post } = await startConsole(brain);
    provider.say("deploy it");
    const { id } = await question();

    expect(await ask(`/allow ${id}\n\nonly in staging`)).toMatch(/still open/);
    expect(ran()).toEqual([]);
    expect(await ask(`/allow ${id}`)).toBe("Allowed.");

    await post("chat", { assistant: "helper", text: `/deny ${(await question(2)).id}` });
    const [job] = (await get("queue")).jobs;
    const verdicts = async () => (await get(`activity/${job.id}`)).calls.items.map(({ verdict }) => verdict);
    await expect
      .poll(verdicts, { timeout: 30_000 })
      .toEqual(["Allowed by the owner owner, on chat", "Refused by you, in the console"]);
  },
);

test.for([
  [{ kind: "host", host: "pypi.org" }, "let its commands reach this host", "pypi.org"],
  [{ name: "WebFetch", args: { url: "https://example.org/a" } }, "fetch pages from this host", "example.org"],
  [{ name: "Bash", args: { command: "echo a of b\u202e" } }, "run exactly this command", "echo a of b⟨U+202E⟩"],
  [{ name: "HostBash", args: { command: "ls" } }, "run exactly this command outside the sandbox", "ls"],
  [{ name: "Write", args: { file_path: "/srv/a: b" } }, "use Write on this file", "/srv/a: b"],
  [{ name: "WebSearch", args: { query: "tides" } }, "use WebSearch with exactly these arguments", "query: tides"],
  [{ name: "mcp__shop__buy", args: {} }, "use this tool, with any arguments", "mcp__shop__buy"],
])("a grant for %j is put in words", ([asked, allows, subject]) => {
  const request = asked.kind ? asked : { kind: "call", call: asked };
  expect(showScope(scopeOf(request))).toEqual({ allows, subject });
});
