import { expect, test } from "vitest";
import { agentSource, createChatProgram, mainSource } from "../support/chat-program.js";
import { slow } from "../support/tags.js";
import { isAlive, until } from "../support/wait.js";

const answeredBy = (line) => mainSource(line, "export const handle = () => helper;");
const texts = (messages) => messages.map(({ text }) => text);

test("guards rewrite and reject, and refuse the run when they throw or answer nonsense", async () => {
  const chat = createChatProgram({
    "hooks/guard.ts": `export function onInput(t, text) {
      if (text === "in throw") throw new Error("broken");
      if (text === "in nonsense") return 7;
      if (text === "in reject") return t.reject("Not that.");
      if (text === "in forgotten return") t.reject("Nor that.");
      if (text === "in change") return "changed";
    }
    export async function onOutput(t, text) {
      if (text === "re: out throw") throw new Error("broken");
      if (text === "re: out nonsense") return () => text;
      if (text === "re: out reject") return t.reject("Withheld.");
      if (text === "re: out change") return "[redacted]";
    }`,
  });
  await chat.watch();

  expect((await chat.ask("in throw", "home")).error).toBe("programs/chat/hooks/guard.ts:2: broken");
  expect((await chat.ask("in nonsense", "home")).error).toMatch(/guard.ts: onInput gave an answer that/);
  expect((await chat.ask("in reject", "home")).text).toBe("Not that.");
  expect((await chat.ask("in forgotten return")).text).toBe("Nor that.");
  expect(chat.harness.runs()).toEqual([]);
  expect((await chat.ask("in change", "home")).text).toBe("re: changed");

  await chat.ask("later", "home");
  const withheld = Array(3).fill("[withheld by a guard]");
  expect(texts(chat.harness.runs()[1].context.history)).toEqual([...withheld, "Not that.", "changed", "re: changed"]);
  const { messages } = await chat.brain.json(["chat", "--list", "home"]);
  expect(texts(messages)).toEqual(expect.arrayContaining(["in throw", "in reject", "in change"]));

  const thrown = await chat.ask("out throw");
  expect(thrown).toMatchObject({ state: "failed", error: "programs/chat/hooks/guard.ts:9: broken" });
  expect((await chat.ask("out nonsense")).state).toBe("failed");
  expect((await chat.ask("out reject")).text).toBe("Withheld.");
  expect((await chat.ask("out change")).text).toBe("[redacted]");
  expect(JSON.stringify([chat.provider.sent(), chat.brain.records("chat.helper")])).not.toContain("re: out");

  chat.write("hooks/guard.ts", "export const onOutput = (t, text) => text.toUpperCase();");
  await chat.brain.json(["queue", thrown.job, "--retry"]);
  await until(() => texts(chat.provider.sent()).includes("RE: OUT THROW"));
  expect(chat.harness.inputs().filter((input) => input === "out throw")).toHaveLength(1);
});

test("keep, build and done shape a turn, and each hook is told about its run", slow, async () => {
  const chat = createChatProgram({
    "main.ts": answeredBy(agentSource("helper", 'maxTurns: 3, model: "small"')),
    "hooks/memory.ts": "export const keep = (t, history) => history.slice(-1);",
    "hooks/context.ts": `export function build(t) {
      t.store.set("runs", (t.store.get("runs") ?? 0) + 1);
      if (t.incoming === "system") return { system: "Be brief." };
      if (t.incoming === "prompt") return { prompt: "Something else." };
    }`,
    "hooks/stop.ts": `export function done(t, reply) {
      if (t.incoming === "facts") return JSON.stringify({ ...t, runs: t.store.get("runs") });
      if (t.incoming === "never") return t.askAgain("More.");
      if (t.incoming === "twice") return t.turn < 2 ? t.askAgain("Once more.") : t.done("good");
    }`,
  });
  const watch = await chat.watch();

  expect((await chat.ask("system", "home")).text).toBe("re: Be brief.");
  expect((await chat.ask("prompt")).text).toBe("re: Something else.");
  expect((await chat.ask("never")).text).toBe("re: never");
  expect(chat.harness.inputs().slice(2)).toEqual(["never", "never", "never"]);

  const { job } = await chat.ask("twice");
  expect(chat.harness.runs().at(-1).prompt).toMatch(/You answered:\nre: twice\n\nOnce more\./);
  expect(await chat.trace(job)).toEqual([
    "1 handle: chat.helper",
    "1 memory.keep: changed",
    "1 context.build: default",
    "1 harness: answered",
    "1 stop.done: askAgain: Once more.",
    "2 harness: answered",
    "2 stop.done: done: good",
  ]);

  await watch.stop();
  await chat.watch();
  const facts = await chat.ask("facts", "home");
  expect(texts(chat.harness.runs().at(-1).context.history)).toEqual(["re: Be brief."]);
  expect(JSON.parse(facts.text)).toMatchObject({
    ...{ program: "chat", agent: "helper", runId: facts.job, chatId: "home", userId: "owner", turn: 1 },
    ...{ model: "small", incoming: "facts", system: "", spawned: false, history: [{ role: "assistant" }], runs: 5 },
  });
});

test("choose picks the model, and errors.on retries, switches or escalates", slow, async () => {
  const script = 'echo "$BF_MODEL" >>models; [ "$BF_MODEL" != down ] && echo "by $BF_MODEL"';
  const options = { prompt: "Help.", command: ["sh", "-c", script], maxTurns: 2, idempotent: true };
  const chat = createChatProgram({
    "main.ts": answeredBy(`const helper = agent("helper", ${JSON.stringify(options)});`),
    "hooks/model.ts": `export const choose = (t) =>
      t.incoming === "choose" || (t.incoming === "retry" && t.turn > 1) ? "large" : "down";`,
    "hooks/errors.ts": `export function on(t, error) {
      if (error.kind !== "failed" || t.incoming === "escalate") return t.escalate();
      return t.incoming === "switch" ? t.switch("spare") : t.retry(0);
    }`,
  });
  const watch = await chat.watch();

  expect((await chat.ask("choose")).text).toBe("by large");
  expect((await chat.ask("retry")).text).toBe("by large");
  expect((await chat.ask("switch")).text).toBe("by spare");
  const escalated = await chat.ask("escalate");
  expect(escalated).toMatchObject({ state: "uncertain", error: expect.stringMatching(/exited with status 1/) });
  expect(chat.brain.read("models")).toBe("large\ndown\nlarge\ndown\nspare\ndown\n");

  chat.provider.say("endless");
  await until(() => watch.events({ event: "job" }).some(({ job, error }) => error && job !== escalated.job));
  expect(chat.brain.read("models")).toMatch(/spare\n(down\n){3}$/);
});

test("each program's runs get its own hooks, neighbours and store", slow, async () => {
  const guard = `import { mark } from "../mark";
    export function onOutput(t, text) {
      t.store.set("marks", (t.store.get("marks") ?? "") + mark);
      return text + " " + t.store.get("marks");
    }`;
  const chat = createChatProgram({
    "main.ts": mainSource(
      'import { program } from "brainframe";',
      agentSource("helper"),
      `export async function handle({ text }) {
        const run = await (await program("other")).helper(text, { wait: true });
        return { agent: helper, message: run.output() };
      }`,
    ),
    "hooks/guard.ts": guard,
    "mark.ts": 'export const mark = "C";',
  });
  chat.brain.write("programs/other/main.ts", mainSource(agentSource("helper")));
  chat.brain.write("programs/other/hooks/guard.ts", guard);
  chat.brain.write("programs/other/mark.ts", 'export const mark = "O";');

  expect((await chat.type("hi")).json.text).toBe("re: re: hi O C");
});

test(
  "a kill between a turn and onOutput sends nothing unguarded, repeats no turn and leaves no host",
  slow,
  async () => {
    const chat = createChatProgram({
      "hooks/guard.ts": `import fs from "node:fs";
    export function onOutput() {
      if (fs.existsSync("hosts.jsonl")) return "guarded";
      fs.writeFileSync("hosts.jsonl", process.pid + "\\n");
      for (;;);
    }`,
    });
    const watch = await chat.watch();
    chat.provider.say("secret");
    const host = await until(() => chat.brain.lines("hosts.jsonl")[0]);
    await watch.stop("SIGKILL");
    await until(() => !isAlive(host));

    await chat.watch();
    expect(texts(await chat.provider.received(1))).toEqual(["guarded"]);
    expect(chat.harness.runs()).toHaveLength(1);
  },
);
