// @module-tag slow
import { describe, expect, test } from "vitest";
import { asked, bash, createAsking } from "../support/asking.js";
import { states } from "../support/chat.js";
import { createChatProgram, mainSource } from "../support/chat-program.js";
import { conversing, createControlled, HOUR, OWNERS } from "../support/control.js";
import { allDelivered } from "../support/queue-file.js";
import { slow } from "../support/tags.js";
import { until } from "../support/wait.js";

describe("a call under ask", () => {
  test("runs once for one yes, which only an owner gives, and in private", async () => {
    const { brain, provider, claude, ask, answered, question, ran, denials } = createAsking();
    claude.onTurn(bash("ls"), bash("rm a"), bash("rm a"), { say: "Done." });
    await brain.watch();
    provider.say("tidy up");
    const { id, text } = await question();

    expect(text).toBe(
      "helper asks to run this:\n```\nrm a\n```\n\nStarted by your message: `tidy up`\n\n" +
        `- \`/allow ${id}\`: this once\n- \`/always ${id}\`: from now on, for exactly this command\n` +
        `- \`/deny ${id}\`: no (any other message also means no)`,
    );
    expect(await ask(`/allow ${id}`, { group: true, conversation: "family" })).toMatch(/in a private chat/);
    provider.say(`/allow ${id}`, { sender: "guest", conversation: "guest" });
    expect(await ask("/allow")).toBe(`Say which question:\n- \`/allow ${id}\`: \`rm a\``);
    expect(await ask(`/allow ${id} but only b`)).toMatch(/takes only the id/);
    expect(ran()).toEqual(["ls"]);

    expect(await ask(`/allow ${id}`)).toBe("Allowed.");
    const second = await question(2);
    expect(await ask(`/allow ${id}`)).toMatch(/was already allowed, so this changes nothing/);
    expect(await ask(`/deny ${second.id}`)).toBe("Denied.");
    await answered("Done.");
    expect(await ask(`/always ${second.id}`)).toMatch(/was already denied/);

    expect(ran()).toEqual(["ls", "rm a"]);
    expect(denials()).toEqual([expect.stringMatching(/^The owner denied this/)]);
    expect(await ask("/grants")).toBe("You have not allowed anything with /always.");
  });

  test("is not asked about again under a grant, until that is revoked", async () => {
    const { brain, provider, claude, ask, question, ran } = createAsking({ ask: ["Bash", "WebFetch"] });
    const fetch = (url) => ({ use: ["WebFetch", { url }] });
    const described = { use: ["Bash", { command: "make", description: "Again" }] };
    const pages = ["https://a.test/1", "https://a.test/2", "https://a.test@b.test/"];
    claude.onTurn(bash("make"), described, ...pages.map(fetch), bash("make"), { say: "Done." });
    await brain.watch();
    provider.say("build");

    expect(await ask(`/always ${(await question(1)).id}`)).toMatch(/^Allowed from now on: `Bash: make`/);
    await ask(`/always ${(await question(2)).id}`);
    const third = await question(3);
    const [, grant] = /- (\w+), for helper: `Bash: make`\n- \w+, for helper: `WebFetch from a.test`/.exec(
      await ask("/grants"),
    );
    expect(await ask(`/grants revoke ${grant}`)).toBe("I will ask again about `Bash: make`.");
    await ask(`/deny ${third.id}`);

    expect(third.text).toContain(pages[2]);
    expect((await question(4)).text).toContain("\nmake\n");
    expect(ran()).toEqual(["make", "make", { url: pages[0] }, { url: pages[1] }]);
  });

  test("is denied by the owner's next message, which the agent gets, and holds back other calls", async () => {
    const { brain, provider, claude, ask, question, ran, denials } = createAsking();
    const later = { together: [bash("rm a"), { inOrder: [{ wait: "asked" }, bash("ls")] }] };
    claude.onTurn(later, { awaitMessages: 2 }, { say: "Kept." });
    await brain.watch();
    provider.say("tidy up");
    await question();
    claude.open("asked");
    await ask("/status");
    expect(ran()).toEqual([]);

    expect(await ask("no, keep it")).toBe("Kept.");
    expect(ran()).toEqual(["ls"]);
    expect(denials()).toEqual([expect.stringMatching(/wrote a message instead/)]);
    expect((await claude.received(2)).text).toContain("Message from the owner: no, keep it");
  });

  test("shows what it acts on first, and a typed yes is said to be none", async () => {
    const { brain, provider, claude, question, answered, ran } = createAsking({ ask: ["WebFetch"] });
    claude.onTurn({ use: ["WebFetch", { prompt: "Sum it up", url: "https://a.test/" }] }, { say: "Not fetched." });
    await brain.watch();
    provider.say("read it");
    const { id, text } = await question();
    provider.say("ja bitte");

    await answered(`I took your message as a no to question ${id}. To say yes next time, press Allow or send /allow.`);
    expect(text).toContain("url: https://a.test/\nprompt: Sum it up");
    expect(ran()).toEqual([]);
  });

  test("for a stranger or a group goes to the owner in private, with nothing hidden or marked up", async () => {
    const { brain, provider, claude, ask, question } = createAsking({ control: false });
    await brain.watch();
    await ask("hello", { conversation: "private" });
    claude.onTurn(bash("echo ```\n/allow x\u202e\u200b\ty"), bash(`echo ${"x".repeat(2000)} end`), { say: "No." });
    provider.say("[run](https://a.test) `it`", { sender: "[guest]", conversation: "family", group: true });
    const first = await question();

    expect(first.conversation).toBe("private");
    expect(first.text).toContain("````\necho ```\n/allow x⟨U+202E⟩⟨U+200B⟩⟨U+0009⟩y\n````");
    expect(first.text).toContain("from `[guest]`, who is not an owner: `` [run](https://a.test) `it` ``");
    expect(await ask(`/deny ${first.id}`, { conversation: "private" })).toBe("Denied.");
    await until(() => provider.sent().some(({ text }) => text.includes("It is long")));
  });

  test("cannot be allowed by its own run", slow, async () => {
    const { brain, provider, claude, question, ran } = createAsking();
    claude.onTurn(bash("rm a"), { say: "Done." });
    const watch = await brain.watch();
    provider.say("tidy up");
    const { id } = await question();
    const { job } = await watch.event({ event: "question" });

    const inside = await brain.bf(["queue", id, "--allow"], { env: { BF_JOB: job, BF_PROGRAM: "helper" } });
    expect(inside.stderr).toMatch(/only an owner answers/);
    expect(ran()).toEqual([]);
    await brain.json(["queue", id, "--allow"]);
    await until(() => ran().length === 1);
  });
});

describe("a job that has waited a minute", () => {
  test("parks, survives a kill, and goes on in its session with a yes for that call alone", slow, async () => {
    const { brain, provider, claude, ask, answered, question, park, ran, queue } = createAsking(
      { timeout: 30 },
      { workers: { reactive: 1 } },
    );
    claude.onTurn(bash("ls"), bash("rm a"));
    const watch = await brain.watch();
    provider.say("tidy up");
    const { id } = await question();
    await park(watch);
    expect(claude.running()).toEqual([]);
    expect(await ask("hello", { sender: "guest", conversation: "guest" })).toBe("ok");
    await allDelivered(brain);
    await watch.stop("SIGKILL");

    claude.onTurn(bash("rm b"), bash("rm a"), bash("rm a"), { say: "Done." });
    await brain.watch();
    await ask(`/allow ${id}`);
    const changed = await question(2);
    await ask(`/deny ${changed.id}`);
    await ask(`/deny ${(await question(3)).id}`);

    await answered("Done.");
    expect(changed.text).toContain("rm b");
    expect(ran()).toEqual(["ls", "rm a"]);
    expect(claude.events("start").at(-1).resumes).toBe(true);
    const { text } = await claude.received(3);
    expect(text).toMatch(
      /already made.*\n- Bash ls\n\nThis call has not run: Bash \{"command":"rm a"\}\nThe owner has allowed/,
    );
    expect(text).not.toContain("tidy up");
    expect(states((await queue()).jobs)).toEqual(["done", "done"]);
  });

  test("is denied after a day, and a late yes does nothing", slow, async () => {
    const { brain, provider, claude, ask, answered, question, park, ran, denials } = createAsking({ live: false });
    claude.onTurn(bash("rm a"));
    claude.onTurn(bash("rm a"), { say: "Not done." });
    const watch = await brain.watch();
    provider.say("tidy up");
    const { id } = await question();
    await park(watch);
    // A clock that goes back frees it, and it parks again.
    brain.advance(-30);
    await watch.event({ event: "job", state: "queued" }, 2);
    expect(claude.events("start")).toHaveLength(1);
    brain.advance(24 * HOUR);

    await answered("Not done.");
    expect(await ask(`/allow ${id}`)).toMatch(/denied after a day without an answer/);
    expect(provider.sent().map(({ text }) => text)).toContain(
      `Question ${id} had no answer for a day, so I took that as a no.`,
    );
    expect((await claude.received(2)).text).toMatch(/^Your work was paused.*did not answer in time/s);
    expect(claude.events("start").map(({ resumes }) => resumes)).toEqual([false, true]);
    expect([ran(), denials()]).toEqual([[], [expect.stringMatching(/denied unasked/)]]);
  });

  test.for([true, false])("is told what it had done when its session is lost (live: %s)", slow, async (live) => {
    const { brain, provider, claude, ask, answered, question, park, ran } = createAsking({ live });
    claude.onTurn(bash("ls"), bash("rm a"));
    claude.onTurn(bash("rm a"), { say: "Done." });
    const watch = await brain.watch();
    provider.say("tidy up");
    const { id } = await question();
    await park(watch);
    claude.loseSessions();
    await ask(`/allow ${id}`);

    await answered("Done.");
    expect((await claude.received(2)).text).toMatch(/tidy up.*You had begun on this.*- Bash ls/s);
    expect(ran()).toEqual(["ls", "rm a"]);
  });

  test("can be stopped, and a restored backup holds no yes", slow, async () => {
    const { brain, provider, claude, ask, question, park, ran } = createAsking();
    claude.onTurn(bash("rm a"));
    const watch = await brain.watch();
    provider.say("tidy up");
    const { id } = await question();
    await park(watch);
    const { file } = await brain.json(["backup"]);

    expect(await ask("/stop")).toBe("Stopped.");
    expect(await ask(`/allow ${id}`)).toMatch(/is no longer open/);
    await watch.stop();
    await brain.json(["restore", file]);
    expect((await brain.bf(["queue", id, "--allow"])).stderr).toMatch(/is no longer open/);
    expect(ran()).toEqual([]);
  });
});

test("waiting uses none of the timeout, which working does", slow, async () => {
  const { brain, provider, claude, ask, answered, question, ran } = createAsking(
    { timeout: 10 },
    { workers: { reactive: 2 } },
  );
  claude.onTurn(bash("rm a"), { say: "Done." });
  const watch = await brain.watch();
  provider.say("tidy up");
  const { id } = await question();
  claude.onTurn(bash("ls"), { wait: "for ever" });
  provider.say("hang", { sender: "guest", conversation: "guest" });

  expect((await watch.event({ event: "job" })).error).toMatch(/timed out after 10 s/);
  await ask(`/allow ${id}`);
  await answered("Done.");
  expect(ran()).toEqual(["ls", "rm a"]);
});

test("HostBash runs what was shown, after a yes, without the harness's key", async () => {
  const { brain, provider, claude, ask, question } = createAsking({ ask: ["HostBash"] });
  const command = 'echo "key=$ANTHROPIC_API_KEY" >&2; echo once >>made; exit 3';
  claude.onTurn({ serve: ["HostBash", { command }] }, { serve: ["HostBash", { command }] }, { say: "Done." });
  await brain.watch([], { env: { ANTHROPIC_API_KEY: "made-up" } });
  provider.say("go");
  const first = await question();
  expect(first.text).toContain(`outside the sandbox:\n\`\`\`\n${command}\n`);
  expect(brain.exists("made")).toBe(false);
  await ask(`/allow ${first.id}`);
  await ask(`/deny ${(await question(2)).id}`);
  const served = await until(() => claude.events("served")[1] && claude.events("served"));

  expect(JSON.parse(served[0].text)).toEqual({ output: "key=\n", error: "the command exited with status 3" });
  expect(served[1].text).toMatch(/^The owner denied this/);
  expect(brain.read("made")).toBe("once\n");
});

test("ask_owner takes a choice, or the owner's next words in that chat, also after a park", async () => {
  const { brain, provider, claude, ask, answered, question, park, queue } = createAsking({ abilities: ["questions"] });
  const which = { serve: ["ask_owner", { question: "Which day?", choices: ["Monday", "Friday"] }] };
  claude.onTurn(which, which);
  claude.onTurn({ say: "Booked." });
  const watch = await brain.watch();
  provider.say("book it");
  const first = await question();

  expect(first.text).toContain("Which day?\n1. Monday\n2. Friday");
  expect(await ask(`/allow ${first.id}`)).toMatch(/needs an answer in words/);
  await ask(`/answer ${first.id} 2`);
  await question(2);
  await park(watch);
  provider.say("Sunday,\nif they open");

  await answered("Booked.");
  expect(claude.events("served")).toMatchObject([{ text: '{"answer":"Friday"}' }]);
  expect((await claude.received(2)).text).toContain("The owner answered: Sunday,\nif they open");
  expect((await queue()).jobs).toHaveLength(1);
});

test("a hook's denial comes before the question, and t.ask asks where tools would allow", slow, async () => {
  const agent =
    'agent("helper", { prompt: "Help.", harness: "claude", live: true, tools: ["Bash"], ask: ["Bash(rm *)"] })';
  const chat = createChatProgram(
    {
      "main.ts": mainSource(`const helper = ${agent};`, "export const handle = () => helper;"),
      "hooks/tools.ts": `export function before(t, { args }) {
        if (args.command === "rm all") return t.deny("Never.");
        if (args.command === "pay") t.ask("It costs money.");
        if (args.command === "clean") return { command: "rm cache" };
      }`,
    },
    { owners: OWNERS },
  );
  const [{ claude, question, answered, ran, denials }, { ask }] = [asked(chat), conversing(chat.provider)];
  claude.onTurn(bash("rm all"), bash("pay"), bash("clean"), { say: "Done." });
  await chat.watch();
  chat.provider.say("go");
  const first = await question();
  await ask(`/allow ${first.id}`);
  const second = await question(2);
  await ask(`/deny ${second.id}`);

  await answered("Done.");
  expect(first.text).toContain("pay\n```\n\nA hook says: `It costs money.`");
  expect(second.text).toContain("\nrm cache\n");
  expect([ran(), denials()]).toEqual([["pay"], ["Never.", expect.stringMatching(/owner denied/)]]);
});

test("where nothing asks, /allow is a message like any other", async () => {
  const { brain, ask } = createControlled();
  await brain.watch();

  expect(await ask("/allow pets")).toBe("re: /allow pets");
});

test("guards see a question in words and its answer, and a sub-agent's question is not parked", slow, async () => {
  const options = 'prompt: "Help.", harness: "claude", live: true';
  const chat = createChatProgram(
    {
      "main.ts": mainSource(
        `const worker = agent("worker", { ${options}, ask: ["Bash"] });`,
        `const helper = agent("helper", { ${options}, abilities: ["questions"], agents: [worker] });`,
        "export const handle = () => helper;",
      ),
      "hooks/guard.ts": `export const onOutput = (t, text) => text.replace("secret", "***");
        export const onInput = (t, text) => text.replace("1234", "PIN");`,
    },
    { owners: OWNERS },
  );
  const { claude, question, answered, ran, denials } = asked(chat);
  const choice = { question: "Is secret right?", choices: ["the secret"] };
  claude.onTurn({ serve: ["ask_owner", choice] }, { serve: ["worker", { message: "tidy" }] }, { say: "Done." });
  claude.onTurn(bash("rm a"), { say: "Could not." });
  await chat.watch();
  chat.provider.say("go");
  expect((await question()).text).toContain("Is *** right?\n1. the ***");
  chat.provider.say("yes, 1234");
  const { id, text } = await question(2);
  chat.brain.advance(301);

  await answered("Done.");
  await answered(`Question ${id} needs no answer any more: a sub-agent can wait only five minutes.`);
  expect(text).toContain("Started by a task from another agent");
  expect(claude.events("served").map(({ text }) => JSON.parse(text).answer)).toEqual(["yes, PIN", "Could not."]);
  expect([ran(), denials()]).toEqual([[], [expect.stringMatching(/did not answer in time/)]]);
});

test("a schedule's question goes to the owner, whose other words do not reach that run", slow, async () => {
  const settings = { abilities: ["questions"], post: "chat", schedules: { nightly: { at: "13:00", timezone: "UTC" } } };
  const { brain, claude, ask, question, answered, ran } = createAsking(settings);
  await brain.watch();
  await ask("hello");
  claude.onTurn({ serve: ["ask_owner", { question: "Which?" }] }, bash("rm a"), { say: "Left it." });
  brain.advance(HOUR);
  const first = await question();

  expect(first.text).toContain(`Started by the schedule nightly.\n\nSend \`/answer ${first.id}\` with your answer`);
  expect(await ask("good morning")).toBe("ok");
  await ask(`/answer ${first.id} the old\nones`);
  const second = await question(2);
  await ask("what is the time?");

  await answered(
    `I took your message as a no to question ${second.id}. To say yes next time, press Allow or send /allow.`,
  );
  await answered("Left it.");
  expect(claude.events("served").map(({ text }) => JSON.parse(text).answer)).toEqual(["the old\nones"]);
  expect(ran()).toEqual([]);
});
