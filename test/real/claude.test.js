import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { channelConfig, openProvider } from "../support/channel.js";
import { blocksOf, turn } from "./support/anthropic.js";
import { connectClaude, madeUpKey } from "./support/claude.js";

const command = [
  "claude",
  "--print",
  ...["--output-format", "json"],
  ...["--json-schema", "{{schema}}"],
  ...["--tools", "Read,Grep,Glob,Bash"],
  ...["--allowedTools", "Bash(bf read *),Bash(bf search *)"],
  ...["--permission-mode", "dontAsk"],
];

/** A watched brain in which Claude Code answers the channel `chat`, and the model follows `script`. */
async function watchWithClaude(script) {
  const personal = {
    prompt: "prompts/personal.md",
    command,
    reply: { path: "/structured_output" },
    inputs: [{ channel: { name: "chat", mode: "stream" } }],
  };
  const brain = createBrain(
    { channels: { chat: channelConfig() }, assistants: { personal } },
    { "prompts/personal.md": "Answer the owner.\n\nContext: {{context}}\nMessage: {{input}}\n" },
  );
  const model = await connectClaude(brain, script);
  const chat = openProvider(brain);
  return { brain, model, chat, watch: await brain.watch() };
}

const answer = (say) => turn.structured({ say, wake: null });

test("Claude Code answers a streamed message through its channel", async () => {
  const { brain, model, chat, watch } = await watchWithClaude([answer("Lunch is at noon 🥗")]);

  const message = chat.say('When is "lunch"? 🙂 {{input}}');

  expect(await watch.event({ event: "job" })).toMatchObject({ state: "done", attempts: 1 });
  expect(await chat.received(1)).toMatchObject([{ text: "Lunch is at noon 🥗", conversation: "home" }]);
  expect(await chat.acknowledged(1)).toMatchObject([{ id: message.id }]);

  expect(model.requests).toHaveLength(1);
  const [request] = model.requests;
  expect(request.headers["x-api-key"]).toBe(madeUpKey);
  const texts = blocksOf(request, "text").map((block) => block.text);
  expect(texts).toContainEqual(expect.stringContaining(`Message: ${message.text}`));
  const replyTool = request.body.tools.find((tool) => tool.name === "StructuredOutput");
  expect(replyTool.input_schema.required).toEqual(["say", "wake"]);

  const [record] = brain.records("personal");
  expect(record.text).toBe("Lunch is at noon 🥗");
  expect(record.attributes.output).toHaveProperty("session_id");
  expect(record.attributes.output).not.toHaveProperty("structured_output");
});

test("Claude Code can read the brain with bf, and cannot write to it", async () => {
  const { brain, model, chat } = await watchWithClaude([
    answer("The door code is 4711."),
    turn.tool("Bash", { command: "bf read memories/personal" }),
    turn.tool("Bash", { command: "echo changed > note.md" }),
    answer("As I said."),
  ]);

  chat.say("Remember the door code.", { conversation: "monday" });
  await chat.received(1);
  chat.say("What was the code?", { conversation: "tuesday" });
  await chat.received(2);

  const [read, write] = blocksOf(model.requests.at(-1), "tool_result");
  expect(read).toMatchObject({ is_error: false, content: expect.stringContaining("The door code is 4711.") });
  expect(write.is_error).toBe(true);
  expect(brain.exists("note.md")).toBe(false);
});

test.each([
  ["a refused key", turn.error(401, "words of the provider"), { state: "queued", attempts: 0 }],
  ["a rate limit", turn.error(429, "words of the provider"), { state: "queued", attempts: 0 }],
  ["a server error", turn.error(500, "words of the provider"), { state: "queued", attempts: 0 }],
  ["text without a structured reply", turn.text("words of the provider"), { state: "uncertain", attempts: 1 }],
])("%s is never taken for an answer", async (_, modelTurn, ending) => {
  const { brain, model, chat, watch } = await watchWithClaude([modelTurn]);

  chat.say("Are you there?");

  const job = await watch.event({ event: "job" });
  expect(model.requests).not.toHaveLength(0);
  expect(job).toMatchObject(ending);
  expect(job.error).not.toContain("words of the provider");
  expect((await brain.json(["queue"])).deliveries).toEqual([]);
  expect(chat.tries()).toEqual([]);
  expect(brain.records("personal")).toEqual([]);
});

test("a message that met an API error after a tool call is answered once it is retried", async () => {
  const { brain, chat, watch } = await watchWithClaude([
    turn.tool("Bash", { command: "bf read today" }),
    turn.error(500, "Try later"),
    answer("Back again."),
  ]);
  chat.say("Are you there?");
  const { job } = await watch.event({ event: "job", state: "uncertain" });

  await brain.json(["queue", job, "--retry"]);

  expect(await chat.received(1)).toMatchObject([{ text: "Back again." }]);
});
