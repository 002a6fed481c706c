import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { instructionsOf } from "../../src/prompts/live.ts";
import { states, texts } from "../support/chat.js";
import { createChatProgram, mainSource } from "../support/chat-program.js";
import { installClaude, LIVE_CLAUDE } from "../support/claude.js";
import { createControlled, OWNERS } from "../support/control.js";
import { remark } from "../support/pupil.js";
import { slow } from "../support/tags.js";
import { until } from "../support/wait.js";

const WORK = { call: ["Bash", { command: "make" }] };

function createLiveChat(settings, config) {
  const chat = createControlled({ assistant: { ...LIVE_CLAUDE, ...settings }, ...config });
  return { ...chat, claude: installClaude(chat.brain) };
}

/** The texts of the messages in each prompt that the CLI has been given. A stranger's stand in its JSON. */
function prompts(claude) {
  const messagesIn = (text) => [...text.matchAll(/^(\{.*)\n\n(?:Message from the owner: (.*))?/gm)];
  const wordsOf = ([, json, words]) => words ?? `stranger: ${JSON.parse(json).message.text}`;
  return claude.events("message").map(({ text }) => messagesIn(text).map(wordsOf));
}

describe("a follow-up", () => {
  test("steers if the same sender wrote it, and those that wait start as one turn", async () => {
    const { brain, provider, claude, queue } = createLiveChat({}, { budget: { runs_per_day: 2 } });
    claude.onTurn(WORK, { awaitMessages: 2 }, { wait: "guests", say: "Friday it is." });
    claude.onTurn({ say: "Welcome." });
    const watch = await brain.watch();
    provider.say("Thursday");
    await claude.received(1);
    const correction = provider.say("no, Friday");
    provider.say("hello", { sender: "guest" });
    const last = provider.say("anyone?", { sender: "guest" });
    await watch.event({ event: "admitted" }, 4);
    claude.open("guests");
    await watch.event({ event: "delivery", state: "delivered" }, 2);

    expect(prompts(claude)).toEqual([["Thursday"], ["no, Friday"], ["stranger: hello", "stranger: anyone?"]]);
    expect(provider.sent()).toMatchObject([
      { text: "Friday it is.", reply_to: correction.id },
      { text: "Welcome.", reply_to: last.id },
    ]);
    expect(states((await queue()).jobs)).toEqual(Array(4).fill("done"));
    const inputs = brain.records("helper").map(({ attributes }) => attributes.input);
    expect(inputs.sort()).toEqual(["Thursday\n\nno, Friday", "hello\n\nanyone?"]);
  });

  test.each([
    ["/retry", [["send it", "to Bob"], ["next"]], ["done", "done", "done"]],
    ["/skip", [["next"]], ["cancelled", "cancelled", "done"]],
  ])("is not repeated after a kill, and one %s settles its whole turn", slow, async (command, later, ends) => {
    const { brain, provider, claude, queue, ask, edit } = createLiveChat();
    brain.env.TMPDIR = brain.scratch;
    const scratchFolders = () => fs.readdirSync(brain.scratch).filter((name) => name.startsWith("bf-turn-"));
    claude.onTurn(WORK, { wait: "never" });
    const watch = await brain.watch();
    provider.say("send it");
    await claude.received(1);
    provider.say("to Bob");
    await claude.received(2);
    await watch.stop("SIGKILL");
    expect(scratchFolders()).toHaveLength(1);
    edit(({ assistants }) => Object.assign(assistants.helper, { model: "another" }));
    const restarted = await brain.watch();
    await provider.received(1);

    expect(scratchFolders()).toEqual([]);
    expect(states((await queue()).jobs)).toEqual(["uncertain", "uncertain"]);
    await ask(command);
    await until(async () => states((await queue()).jobs).every((state) => state === ends[0]));
    await ask("next");
    await restarted.stop();

    expect(prompts(claude).slice(2)).toEqual(later);
    expect(states((await queue()).jobs).sort()).toEqual(ends);
    expect(texts(provider.sent()).filter((text) => text.startsWith("I could not answer"))).toHaveLength(1);
  });

  test("can teach a rule, in the owner's own words only", slow, async () => {
    const { brain, provider, claude } = createLiveChat({ learn: true });
    await brain.bf(["brain", "init"]);
    const feedback = [remark({ quote: "drop the emoji" }), remark({ topic: "made-up", quote: "never said" })];
    claude.onTurn({ awaitMessages: 2, reply: { say: "Noted.", wake: null, feedback, applied: [] } });
    await brain.watch();
    provider.say("Write a toast");
    await claude.received(1);
    provider.say("and drop the emoji");
    await provider.received(1);

    await until(() => brain.read("logs/helper.log").includes("was refused"));
    expect(fs.readdirSync(brain.path("Brain/inbox")).filter((name) => name.endsWith(".md"))).toEqual([
      expect.stringContaining("no-emoji"),
    ]);
  });

  test("is not taken as answered by a draft that was written before it came", slow, async () => {
    const main = mainSource('export const main = agent("main", { harness: "claude", live: true, prompt: "Help." });');
    const stop = `import { existsSync, writeFileSync } from "node:fs";
      export function done(t) {
        if (existsSync("asked")) return;
        writeFileSync("asked", "");
        return t.askAgain("Check it.");
      }`;
    const files = { "main.ts": `${main}\nexport const handle = () => main;`, "hooks/stop.ts": stop };
    const { brain, provider, watch } = createChatProgram(files, { owners: OWNERS });
    const claude = installClaude(brain);
    claude.onTurn({ say: "Draft." });
    claude.onTurn({ awaitMessages: 2, refuse: [529, "Overloaded"] });
    claude.onTurn({ say: "Second." });
    const running = await watch();
    provider.say("first");
    await claude.received(2);
    provider.say("second");
    await running.event({ event: "job", state: "queued" });
    brain.advance(60);

    expect(texts(await provider.received(2))).toEqual(["Draft.", "Second."]);
  });

  test("passes a program's handle and guard before it steers", slow, async () => {
    const main = mainSource(
      'const settings = { harness: "claude", live: true, prompt: "Help." };',
      'export const main = agent("main", settings);',
      'export const other = agent("other", settings);',
      'export const handle = ({ text }) => (text.startsWith("@other") ? other : main);',
    );
    const guard = `export const onInput = (t, text) => text === "rude" ? t.reject("No.") : text.replace("4711", "X");`;
    const { brain, provider, watch } = createChatProgram(
      { "main.ts": main, "hooks/guard.ts": guard },
      { owners: OWNERS },
    );
    const claude = installClaude(brain);
    claude.onTurn({ awaitMessages: 2 }, { wait: "all", say: "First." });
    claude.onTurn({ say: "Other." });
    const running = await watch();
    provider.say("start");
    await claude.received(1);
    for (const text of ["code 4711", "@other hello", "rude"]) provider.say(text);
    await running.event({ event: "admitted" }, 4);
    claude.open("all");

    expect(texts(await provider.received(3))).toEqual(["First.", "Other.", "No."]);
    expect(prompts(claude)).toEqual([["start"], ["code X"], ["@other hello"]]);
    expect(brain.read("claude/log.jsonl")).not.toContain("4711");
  });
});

describe("a session", () => {
  test("has instructions without the lines that only place a message or its context", () => {
    const template =
      "Review {{start}} to {{end}}.\n\nContext: {{context}}\n\n{{preferences}}\nTranslate {{input}}.\n\nMessage: {{input}}";

    expect(instructionsOf(template)).toBe(
      "Review the run's `start` time to the run's `end` time.\n\nTranslate (each message follows by itself).\n\n",
    );
  });

  test("is told only what it has missed, and is rebuilt under a new prompt", slow, async () => {
    const { brain, claude, ask } = createLiveChat({ reminders: true });
    const historyIn = ({ text }) => JSON.parse(/^\{.*/m.exec(text)[0]).history?.map((entry) => entry.text);
    claude.onTurn({ say: "One." });
    claude.onTurn({ reply: { say: "Two.", wake: null, remind: [{ at: "soon", text: "x" }], unremind: [] } });
    await brain.watch();
    await ask("first");
    await ask("second");
    await brain.json(["channel", "send", "chat", "--stdin"], { stdin: '{"text": "A post.", "conversation": "home"}' });
    await ask("third");
    await ask("fourth");
    brain.write("prompts/helper.md", "Be brief.");
    await ask("fifth");

    const corrected = "Two.\n\nA reminder was not set: its time could not be read.";
    expect(claude.events("message").map(historyIn)).toEqual([
      [],
      undefined,
      [corrected, "A post."],
      undefined,
      ["first", "One.", "second", corrected, "A post.", "third", "ok", "fourth", "ok"],
    ]);
    expect(claude.events("start").map(({ resumes }) => resumes)).toEqual([false, false]);
  });

  test("whose process dies just as a message is sent to it gives way to a new one", slow, async () => {
    const { brain, claude, ask } = createLiveChat();
    claude.onTurn({ exitOnNextMessage: true, say: "One." });
    await brain.watch();
    await ask("first");

    expect(await ask("second")).toBe("ok");
    expect(claude.events("start")).toHaveLength(2);
  });

  test("outlasts an outage", slow, async () => {
    const { brain, provider, claude, ask, replyTo } = createLiveChat();
    claude.onTurn({ say: "One." });
    claude.onTurn({ refuse: [529, "Overloaded"] });
    const watch = await brain.watch();
    await ask("first");
    const message = provider.say("second");
    await watch.event({ event: "job", state: "queued" });
    await replyTo(message);
    brain.advance(60);

    expect(await replyTo(message, 2)).toBe("ok");
    expect(claude.events("start").map(({ resumes }) => resumes)).toEqual([false, true]);
  });

  test("gives bf in its commands the authority of the turn under way", slow, async () => {
    const { brain, provider, claude, ask, replyTo } = createLiveChat({ learn: true });
    await brain.bf(["brain", "init"]);
    const teach = (topic) => ({ run: `bf brain feedback --topic ${topic} --signal positive --principle 'Be brief'` });
    claude.onTurn(teach("by-owner"), { say: "One." });
    claude.onTurn(teach("by-guest"), { say: "Two." });
    await brain.watch();
    await ask("be brief");
    await replyTo(provider.say("be brief", { sender: "guest" }));

    expect(claude.events("start")).toHaveLength(1);
    expect(fs.readdirSync(brain.path("Brain/inbox")).filter((name) => name.endsWith(".md"))).toEqual([
      expect.stringContaining("by-owner"),
    ]);
    expect(brain.read("logs/helper.log")).toContain("this run does not answer an owner");
  });
});
