// What the installed Claude Code cannot be made to print. The rest is in test/real/claude-live.test.js.
import { expect, test } from "vitest";
import { ClaudeSession } from "../../src/harnesses/drivers/claude-session.ts";
import { scratchFolder } from "../support/brain.js";

/** A session whose CLI is played by the test: `print` gives it a frame, and `sent` holds what it wrote. */
async function openSession() {
  const root = scratchFolder();
  const setup = { brain: { root, stateDir: root }, folder: root, skillFolders: [], mcpServers: {} };
  const cli = { sent: [], events: [], stops: [] };
  function write(frame) {
    cli.sent.push(frame);
    const response = { subtype: "success", request_id: frame.request_id };
    if (frame.request?.subtype === "initialize") setImmediate(cli.print, { type: "control_response", response });
  }
  const link = {
    progress: {},
    emit: (event) => cli.events.push(event),
    stop: (reason) => cli.stops.push(reason),
    async start(_command, onFrame) {
      cli.print = onFrame;
      return write;
    },
  };
  const session = await ClaudeSession.open({ ...setup, agent: { timeout: 60 }, schema: {}, scratch: () => root }, link);
  return { ...cli, session };
}

const result = (members) => ({ type: "result", is_error: false, structured_output: { say: "Hi." }, ...members });
const streamed = (event, parent = null) => ({ type: "stream_event", event, parent_tool_use_id: parent });
const start = (block) => streamed({ type: "content_block_start", content_block: block });
const json = (partial_json) => streamed({ type: "content_block_delta", delta: { partial_json } });
const text = (words, parent) => streamed({ type: "content_block_delta", delta: { text: words } }, parent);

test("it shows calls and the growing reply, but takes no other call's arguments for a reply", async () => {
  const { session, print, events } = await openSession();
  const call = { type: "tool_use", name: "Bash", input: { command: "ls" } };
  const replying = { type: "tool_use", name: "StructuredOutput", input: {} };
  const message = (block) => ({ type: "assistant", message: { model: "claude", content: [block] } });
  session.prompt("Hello.");

  const frames = [start({ type: "text" }), text("Let me see."), start(call), json('{"command"'), message(call)];
  for (const frame of [...frames, text("Aside.", "toolu_1"), start(replying), json('{"say":"H'), json('i."}')])
    print(frame);
  print(message(replying));

  expect(events).toEqual([
    { type: "tool", name: "Bash", args: { command: "ls" } },
    { type: "reply", json: '{"say":"H' },
    { type: "reply", json: '{"say":"Hi."}' },
  ]);
});

test("a result without a cost of its own gives the session's sum", async () => {
  const { session, print, sent } = await openSession();
  const output = session.prompt("Hello.");

  print(result({ user_message_uuids: [sent.at(-1).uuid], total_cost_usd: 0.75 }));

  expect(await output).toMatchObject({ reply: { say: "Hi." }, total: { usd: 0.75 } });
});

test.each([
  ["names no message", {}, /too old.*claude update/],
  ["it began by itself just before the prompt", { origin: { kind: "task-notification" } }, /by itself/],
])("a result that %s is no answer", async (_, members, reason) => {
  const { session, print, stops } = await openSession();
  const output = session.prompt("Hello.");

  print(result(members));

  expect(stops).toEqual([expect.stringMatching(reason)]);
  expect(await Promise.race([output, "unanswered"])).toBe("unanswered");
});

test("a question for the terminal is declined, so that the turn goes on", async () => {
  const { session, print, sent } = await openSession();
  session.prompt("Hello.");

  print({ type: "control_request", request_id: "7", request: { subtype: "elicitation" } });

  const declined = { type: "control_response", response: { subtype: "error", request_id: "7" } };
  await expect.poll(() => sent.at(-1)).toMatchObject(declined);
});
