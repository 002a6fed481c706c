// `harness: acp`, on a stand-in. test/real/ has Gemini CLI and OpenCode.
import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { ACP, installAgent } from "../support/acp.js";
import { texts } from "../support/chat.js";
import { createControlled } from "../support/control.js";
import { helperBrain, runHelper } from "../support/one-assistant.js";
import { slow } from "../support/tags.js";
import { until } from "../support/wait.js";

const shopServer = fileURLToPath(new URL("../real/support/shop-server.mjs", import.meta.url));

const heardBy = (brain) => brain.lines("../home/heard.jsonl");
const sent = (brain, method) => heardBy(brain).flatMap((one) => (one.method === method ? one.params : []));
const promptsOf = (brain) => sent(brain, "session/prompt").map(({ prompt }) => prompt[0].text);

async function run(plan, settings, input) {
  const brain = helperBrain({ ...ACP, ...settings });
  installAgent(brain)(plan);
  const { row } = await runHelper(brain, input);
  const job = await brain.json(["queue", row.job]);
  return { brain, job, answer: job.state === "done" ? JSON.parse(job.output).reply : undefined };
}

function chatWith(plan, assistant) {
  const chat = createControlled({ assistant: { ...ACP, live: true, ...assistant } });
  chat.brain.write("prompts/helper.md", "Speak like a sailor.");
  installAgent(chat.brain)(plan);
  return chat;
}

test("the last message is the answer, whatever else the agent prints or asks for", slow, async () => {
  const junk = [
    "Loading…",
    '{"level":"info"}',
    "[1, 2]",
    '{"jsonrpc":"2.0"}',
    '{"jsonrpc":"2.0","method":"_vendor/news","params":{}}',
  ].map((print) => ({ print }));
  const turn = [
    { say: "Let me look." },
    { run: { command: "true", asks: true } },
    ...junk,
    { update: { sessionUpdate: "weather", sky: "blue" } },
    { update: { sessionUpdate: "usage_update", used: 5, size: 9, cost: { amount: 0.25, currency: "USD" } } },
    { request: "fs/read_text_file" },
    { say: "Ahoy " },
    { say: "🥗" },
  ];
  const brain = helperBrain({ ...ACP, tools: ["Bash"] });
  installAgent(brain)({ atStart: junk, turns: [turn] });

  const { row, stderr } = await runHelper(brain, "/help me");

  expect(stderr).toBe("");
  expect(JSON.parse((await brain.json(["queue", row.job])).output)).toMatchObject({
    reply: { say: "Ahoy 🥗" },
    total: { usd: 0.25 },
  });
  expect(heardBy(brain).find(({ answer }) => answer).answer.code).toBe(-32601);
  expect(promptsOf(brain)).toEqual([expect.stringMatching(/final message.*\/help me$/s)]);
});

const THOUGHT = { update: { sessionUpdate: "tool_call", toolCallId: "t", title: "Think", kind: "think" } };

test.for([
  ["NO_REPLY is silence", [[{ say: "NO_REPLY." }]], null],
  ["an empty message is asked for again", [[], [{ say: "Here." }]], "Here."],
  [
    "an answer before a call is asked for again",
    [[{ say: "Soup." }, THOUGHT, { say: "NO_REPLY" }], [{ say: "Soup." }]],
    "Soup.",
  ],
  [
    "an answer before a call is asked for again after a mere Done",
    [[{ say: "Soup, with leeks." }, THOUGHT, { say: "Done." }], [{ say: "Soup, with leeks." }]],
    "Soup, with leeks.",
  ],
  [
    "a short answer stands if the model adds nothing",
    [[{ say: "Let me count them." }, THOUGHT, { say: "Three." }], [{ say: "NO_REPLY" }]],
    "Three.",
  ],
  [
    "a short answer stands if asking again fails",
    [[{ say: "Let me count them." }, THOUGHT, { say: "Three." }], [{ fail: { code: 429, message: "Later." } }]],
    "Three.",
  ],
  ["silence after a call alone stands", [[THOUGHT, { say: "NO_REPLY" }], [{ say: "Asked again." }]], null],
  ["a whole reply as JSON is taken", [[{ say: '```json\n{"say": "Here.", "wake": null}\n```' }]], "Here."],
  ["other JSON is a message", [[{ say: '{"say": "Hi", "leeks": 3}' }]], '{"say": "Hi", "leeks": 3}'],
])("%s", slow, async ([, turns, say]) => {
  expect((await run({ turns })).answer).toEqual({ say, wake: null });
});

test.for([
  ["crashes in its turn", { turns: [[{ say: "Half" }, { exit: 3 }]] }, "uncertain", /exited/],
  ["hangs in its turn", { turns: [[{ hang: true }]] }, "uncertain", /timed out/],
  ["hangs, and ignores a cancel", { isDeaf: true, turns: [[{ hang: true }]] }, "uncertain", /timed out/],
  ["runs out of tokens", { turns: [[{ say: "Half" }, { stop: "max_tokens" }]] }, "uncertain", /error in place/],
  ["ends twice without a message", { turns: [[]] }, "uncertain", /reply is missing/],
  ["writes too much", { turns: [[{ say: "x".repeat(5000) }, { hang: true }]] }, "uncertain", /max_bytes/],
  ["meets a limit, unseen", { turns: [[{ fail: { code: 429, message: "Later." } }]] }, "uncertain", /quota/],
  ["speaks another version", { version: 7 }, "failed", /does not speak version 1 of ACP/],
  ["crashes at its start", { atStart: [{ exit: 3 }] }, "failed", /exited/],
  ["hangs at its start", { atStart: [{ hang: true }] }, "cancelled", /timed out/],
  ["has no login", { atSession: [{ fail: { code: -32000, message: "Who?" } }] }, "cancelled", /no valid login/],
])("an agent that %s gives no answer, and is repeated only if it had no prompt", slow, async ([, plan, state, why]) => {
  const brain = helperBrain({ ...ACP, timeout: why.test("timed out") ? 5 : 60, max_bytes: 4096 });
  installAgent(brain)(plan);

  const { row, stdout } = await runHelper(brain);

  expect(await brain.json(["queue", row.job])).toMatchObject({ state });
  expect(stdout).toMatch(why);
  expect(promptsOf(brain).length > 0).toBe(state === "uncertain");
});

test("a request for permission gets a yes for that once, and only for what tools names", slow, async () => {
  const turns = [[{ run: { command: "echo > ran", asks: true, title: "mcp__bf__search" } }, { say: "Done." }]];

  const [denied, allowed] = await Promise.all([
    run({ turns, usesTools: true }, { tools: ["Read"] }),
    run({ turns }, { tools: ["Bash"] }),
  ]);

  const outcomeOf = ({ brain }) => [heardBy(brain).find(({ choice }) => choice).choice, brain.exists("ran")];
  expect([denied, allowed].map(outcomeOf)).toEqual([
    ["reject_once", false],
    ["allow_once", true],
  ]);
});

test("an agent that runs a command unasked is ended, and not repeated, unless tools allows that", slow, async () => {
  const turns = [[{ run: { command: "true" } }, { say: "Done." }]];

  const [ended, control] = await Promise.all([
    run({ turns }, { idempotent: true }),
    run({ turns }, { tools: ["Bash"] }),
  ]);

  expect(ended.job).toMatchObject({ state: "uncertain", error: expect.stringContaining("of its own (Bash)") });
  expect(control.job.state).toBe("done");
});

test("the log says when an agent has answered without starting our tools", slow, async () => {
  const turns = [[{ say: "Done." }]];

  const runs = await Promise.all([run({ turns }), run({ turns, usesTools: true })]);

  const isSaid = ({ brain }) =>
    brain.exists("logs/helper.log") && brain.read("logs/helper.log").includes("did not start the MCP server bf");
  expect(runs.map(isSaid)).toEqual([true, false]);
});

test("model is set in the session, and refused where it cannot be", slow, async () => {
  const plan = { models: ["small", "large"], turns: [[{ say: "Done." }]] };

  const [chosen, unknown, fixed] = await Promise.all([
    run(plan, { model: "large" }),
    run(plan, { model: "lrage" }),
    run({ turns: plan.turns }, { model: "large" }),
  ]);

  expect(sent(chosen.brain, "session/set_config_option")).toMatchObject([{ configId: "brain", value: "large" }]);
  expect(unknown.job).toMatchObject({ state: "failed", error: expect.stringContaining("lrage") });
  expect(fixed.job).toMatchObject({ state: "failed", error: expect.stringContaining("no choice of model") });
});

test("a server of mcp that does not start is named, and no prompt is sent", slow, async () => {
  const brain = helperBrain({ ...ACP, mcp: { shop: { command: "false" } }, tools: ["mcp__shop"] });
  installAgent(brain)({ usesTools: true, turns: [[{ say: "Done." }]] });

  const { row, stdout } = await runHelper(brain);

  expect(stdout).toContain("could not start the MCP server shop");
  expect((await brain.json(["queue", row.job])).state).toBe("cancelled");
  expect(promptsOf(brain)).toEqual([]);
});

test("a session is resumed without its replayed history, and a dead one is rebuilt", slow, async () => {
  const turns = ["First.", "Second.", "Third."].map((say) => [{ say }]);
  const { brain, ask } = chatWith({ turns });
  async function askAnew(text) {
    const watch = await brain.watch();
    const answer = await ask(text);
    await watch.event({ event: "delivery", state: "delivered" });
    await watch.stop();
    return answer;
  }

  expect(await askAnew("My cat is Miso.")).toBe("First.");
  expect(await askAnew("Hello.")).toBe("Second.");
  fs.rmSync(brain.path("../home", sent(brain, "session/load")[0].sessionId));
  expect(await askAnew("Who is my cat?")).toBe("Third.");

  const told = promptsOf(brain).map((prompt) => [prompt.includes("sailor"), prompt.includes("Miso")]);
  expect(told).toEqual([
    [true, true],
    [false, false],
    [true, true],
  ]);
});

test("a tool of mcp under ask runs after a yes, and a wrong member of the reply can be mended", slow, async () => {
  const remind = [{ at: "2027-03-01T13:00", text: "Fetch the leeks." }];
  const calls = [
    { name: "shop__buy", args: {} },
    { name: "add_to_reply", args: { remind: "at one" } },
    { name: "add_to_reply", args: { remind } },
  ];
  const plan = { usesTools: true, turns: [[...calls.map((call) => ({ call })), { say: "Bought." }]] };
  const mcp = { shop: { command: "node", args: [shopServer, "shop.jsonl"] } };
  const { brain, provider } = chatWith(plan, { mcp, ask: ["mcp__shop__buy"], reminders: true });
  const told = (words) => until(() => texts(provider.sent()).find((text) => text.includes(words)));
  await brain.watch();

  provider.say("Buy leeks.");
  const question = await told("mcp__shop__buy");
  expect(brain.exists("shop.jsonl")).toBe(false);
  provider.say(/\/allow \w+/.exec(question)[0]);
  await told("Bought.");
  brain.advance(3601);
  await told("Reminder: Fetch the leeks.");

  expect(brain.lines("shop.jsonl")).toHaveLength(1);
  expect(heardBy(brain).find(({ tools }) => tools).tools).toEqual(["search", "read", "add_to_reply", "shop__buy"]);
  const errors = heardBy(brain).flatMap(({ result }) => (result?.isError ? result.content[0].text : []));
  expect(errors).toEqual([expect.stringContaining("schema: remind")]);
});
