// What each driver makes of its CLI's output. The CLI is played here, so no process is started.
import assert from "node:assert/strict";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { finished } from "node:stream/promises";
import { setImmediate as nextTick } from "node:timers/promises";
import { observeClaude } from "../../../src/harnesses/drivers/claude-output.ts";
import { observeCodex } from "../../../src/harnesses/drivers/codex.ts";
import { TurnReader } from "../../../src/harnesses/drivers/codex-events.ts";
import { AppServer } from "../../../src/harnesses/drivers/codex-rpc.ts";
import { observePi } from "../../../src/harnesses/drivers/pi.ts";
import { driverOf } from "../../../src/harnesses/drivers.ts";
import { outcomeOf, readOutcome } from "../../../src/harnesses/outcome.ts";
import { eventFilter } from "../../../src/harnesses/output.ts";
import { saySoFar } from "../../../src/harnesses/partial-reply.ts";

const MIB = 1024 * 1024;

// The ACP SDK complains there of each frame that it passes over.
console.error = () => {};

const SCHEMA = { type: "object", properties: { say: {}, wake: {} } };
const CLIENT = { checkReply: ({ reply }) => (typeof reply?.say === "string" ? reply.say : undefined) };

const PIECES = [
  ...["{", "}", "[", "]", '"', ":", ",", "\n", "\r", "{\n", "\n}", "\n ", "\\u", "\u2029", "```", ".", "*", "NO_REPLY"],
  ...['{"type":"result"}\n', '"say":"', '"message":"', "model ", "spend", "hit your ", "try again at ", "error 5"],
];

/** Valid JSON, to put where something else is expected. */
const WRONG = [undefined, null, true, -1, 1e308, "", "constructor", [], [null], {}, { toString: 1 }];

/** Replaces one value, at any depth, of one frame. */
function spoiled(frames, text, number) {
  const copy = structuredClone(frames);
  const placesIn = (parent) =>
    Object.entries(parent).flatMap(([key, value]) => [
      [parent, key],
      ...(Object(value) === value ? placesIn(value) : []),
    ]);
  const places = placesIn(copy);
  const [parent, key] = places[number % places.length];
  parent[key] = [...WRONG, text][Math.floor(number / places.length) % (WRONG.length + 1)];
  return copy;
}

const linesOf = (frames) => Buffer.from(frames.map((frame) => `${JSON.stringify(frame)}\n`).join(""));

/** Gives what the filter lets through. */
async function filtered(bytes, size, keep) {
  const filter = eventFilter(keep);
  const passed = [];
  filter.on("data", (chunk) => passed.push(chunk));
  for (let start = 0; start < bytes.length; start += size) filter.write(bytes.subarray(start, start + size));
  await finished(filter.end());
  return Buffer.concat(passed);
}

async function readOneShot(turn, observe, bytes, size) {
  const progress = {};
  const stdout = observe ? await filtered(bytes, size, (event) => observe(event, progress, ["bf"])) : bytes;
  return readOutcome(turn, CLIENT, { started: true, stdout, progress });
}

/** The drivers of Claude Code and pi write their settings to a folder. */
async function inScratch(turn, use) {
  const needsFolder = ["claude", "pi"].includes(turn.agent.harness);
  const root = needsFolder ? fs.mkdtempSync(join(tmpdir(), "bf-fuzz-")) : "/made-up";
  const places = { brain: { root, stateDir: root }, folder: root, scratch: () => root };
  const empty = { skillFolders: [], mcpServers: {}, variables: {}, rules: { tools: [], ask: [] } };
  try {
    return await use({ ...turn, ...places, ...empty });
  } finally {
    if (needsFolder) fs.rmSync(root, { recursive: true });
  }
}

/** `answerTo` gives the frame with which the CLI answers one of ours, if any. */
async function readLive(turn, answerTo, printed, size) {
  const [sent, shown] = [[], []];
  const stopped = new AbortController();
  let onFrame;
  function receive(frame) {
    try {
      if (!stopped.signal.aborted) onFrame(frame);
    } catch {
      // As in a live process, a frame that is not understood ends the CLI.
      stopped.abort();
    }
  }
  function write(frame) {
    sent.push(frame);
    const answer = answerTo(frame);
    if (answer) queueMicrotask(() => receive(answer));
  }
  const link = {
    progress: {},
    stopped: stopped.signal,
    stop: () => stopped.abort(),
    serve() {},
    emit: (event) => event.type === "reply" && shown.push(saySoFar(event.json)),
    async start({ argv }, listener) {
      onFrame = listener;
      return (frame) => write({ ...frame, argv });
    },
  };
  const session = await (turn.agent.harness === "codex" ? openCodex : driverOf(turn.agent).openSession)(turn, link);
  const output = session.prompt("Hello.");
  await nextTick();
  await filtered(printed(sent.at(-1)), size, receive);
  const found = await Promise.race([output, fewTicks()]);
  return { shown, ...(found && outcomeOf(turn, CLIENT, { started: true, progress: link.progress }, found)) };
}

/** All that follows from a frame happens without a timer, so a turn that has not ended by then waits for more. */
async function fewTicks() {
  for (let tick = 0; tick < 4; tick++) await nextTick();
}

async function openCodex(_turn, link) {
  const server = await AppServer.start(link, {});
  const reader = new TurnReader(link, () => {});
  server.onNotification = (method, params) => reader.read(method, params);
  return { prompt: () => reader.output };
}

/**
 * `answer` and `failure` give the frames of a whole turn that ends with those words, from the last frame that we sent.
 * `read` gets a function of that frame, which gives the bytes to print.
 */
function target(settings, { answer, failure }, read) {
  const agent = { name: "helper", timeout: 60, max_bytes: 8 * MIB, ...settings };
  async function check(text, number) {
    const size = 1 + (number % (text.length > 4096 ? 65_536 : 64)) + Math.floor(text.length / 4096);
    const outcome = (printed, chunk = size) => read({ agent, schema: SCHEMA }, printed, chunk);
    const checks = [
      async function anyBytes() {
        const noise = Buffer.from(`${text}\n`, number % 3 === 0 ? "latin1" : "utf8");
        const printed = (last) => Buffer.concat([noise, linesOf(answer("Hi.", last))]);
        assert.deepEqual(await outcome(printed), await outcome(printed, Number.POSITIVE_INFINITY));
      },
      async function anyAnswer() {
        const words = `> ${text} <`;
        const printed = (last) => Buffer.concat([Buffer.from("Loading…\n"), linesOf(answer(words, last))]);
        const { answer: given, shown = [] } = await outcome(printed);
        assert.equal(given, words);
        assert.ok(shown.every((start) => words.startsWith(start)));
      },
      async function anyError() {
        const { fault } = await outcome((last) => linesOf(failure(`Failed: ${text}`, last)));
        assert.match(fault.message, /^[^\r\n]{1,600}$/);
      },
      async function anyShape() {
        const frames = (last) => (number % 3 === 0 ? failure : answer)("Hi.", last);
        const { fault } = await outcome((last) => linesOf(spoiled(frames(last), text, Math.floor(number / 12))));
        assert.match(fault?.message ?? "None.", /^[^\r\n]+$/);
      },
    ];
    await checks[number % checks.length]();
  }
  return { pieces: PIECES, samples: [linesOf(answer("Hi.", {})).toString()], limit: MIB, check };
}

const oneShot = (settings, frames, observe) =>
  target(settings, frames, (turn, printed, size) => readOneShot(turn, observe, printed({}), size));
const live = (settings, frames, answerTo) =>
  target(settings, frames, (turn, printed, size) =>
    inScratch(turn, (placed) => readLive(placed, answerTo, printed, size)),
  );

const replyOf = (say) => ({ say, wake: null });

/** Cut anywhere, also inside an escape or an emoji. */
const halvesOf = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

const CLAUDE_START = [
  { type: "system", subtype: "init", mcp_servers: [{ name: "bf", status: "connected" }] },
  { type: "system", subtype: "api_retry", error_status: 529 },
];

const claudeFrames = {
  answer: (say, { uuid }) => [
    ...CLAUDE_START,
    { type: "assistant", message: { model: "m", content: [{ type: "tool_use", id: "1", name: "Bash", input: {} }] } },
    { type: "control_request", request_id: "2", request: { subtype: "can_use_tool", decision_reason: "Why?" } },
    { type: "user", message: { content: [{ type: "tool_result", tool_use_id: "1", is_error: true, content: "No." }] } },
    { type: "stream_event", event: { content_block: { name: "StructuredOutput" } } },
    ...halvesOf(JSON.stringify(replyOf(say))).map((json) => ({
      type: "stream_event",
      event: { delta: { partial_json: json } },
    })),
    {
      type: "result",
      structured_output: replyOf(say),
      user_message_uuids: [uuid],
      permission_denials: [{ tool_use_id: "1" }],
      total_cost_usd: 0.5,
      usage: { input_tokens: 2, output_tokens: 3 },
    },
  ],
  failure: (result) => [
    ...CLAUDE_START,
    { type: "result", is_error: true, api_error_status: null, result, num_turns: 1 },
  ],
};

const codexExecFrames = {
  answer: (say) => [
    { type: "turn.started" },
    { type: "item.completed", item: { type: "command_execution", text: "ls" } },
    { type: "item.completed", item: { type: "agent_message", text: JSON.stringify(replyOf(say)) } },
    { type: "turn.completed", usage: { input_tokens: 2, output_tokens: 3 } },
  ],
  failure: (message) => [
    { type: "turn.started" },
    { type: "error", message },
    { type: "turn.failed", error: { message } },
  ],
};

const codexServerFrames = {
  answer: (say) => [
    { method: "turn/started", params: {} },
    { id: 1, method: "item/commandExecution/requestApproval", params: {} },
    { method: "item/started", params: { item: { type: "commandExecution", commandActions: [{ command: "ls" }] } } },
    { method: "item/started", params: { item: { type: "mcpToolCall", server: "bf", tool: "read", arguments: {} } } },
    { method: "item/started", params: { item: { type: "agentMessage", phase: null } } },
    ...halvesOf(JSON.stringify(replyOf(say))).map((delta) => ({
      method: "item/agentMessage/delta",
      params: { delta },
    })),
    { method: "item/completed", params: { item: { type: "agentMessage", text: JSON.stringify(replyOf(say)) } } },
    { method: "thread/tokenUsage/updated", params: { tokenUsage: { total: { inputTokens: 2, outputTokens: 3 } } } },
    { method: "turn/completed", params: { turn: { status: "completed" } } },
  ],
  failure: (message) => [
    { method: "turn/started", params: {} },
    { method: "error", params: { error: { message, additionalDetails: null } } },
    { method: "turn/completed", params: { turn: { status: "failed", error: { message } } } },
  ],
};

const PI_REPORT = { hasCalledTool: false, usage: { usd: 0.5, input_tokens: 2, output_tokens: 0 } };

const piPrintFrames = {
  answer: (say) => [
    { ...PI_REPORT, isInterim: true },
    { ...PI_REPORT, reply: replyOf(say) },
  ],
  failure: (error) => [
    { ...PI_REPORT, error },
    ...(error.length % 2 === 0 ? [{ type: "missing_server", server: "shop" }] : []),
  ],
};

const PI_START = [{ type: "agent_start" }, { type: "message_end", message: { role: "user" } }];
const PI_USAGE = { input: 2, cacheRead: 0, cacheWrite: 0, output: 0, cost: { total: 0.5 } };

const piRpcFrames = {
  answer: (say) => [
    ...PI_START,
    { type: "tool_execution_start", toolName: "read", args: { path: "a.md" } },
    { type: "message_update", assistantMessageEvent: { type: "toolcall_start", toolName: "StructuredOutput" } },
    ...halvesOf(JSON.stringify(replyOf(say))).map((delta) => ({
      type: "message_update",
      assistantMessageEvent: { type: "toolcall_delta", delta },
    })),
    { type: "message_end", message: { role: "assistant", stopReason: "toolUse", usage: PI_USAGE } },
    { type: "tool_execution_end", toolName: "StructuredOutput", isError: false, result: { details: replyOf(say) } },
    { type: "agent_end" },
  ],
  failure: (errorMessage) => [
    ...PI_START,
    { type: "message_end", message: { role: "assistant", stopReason: "error", errorMessage, usage: PI_USAGE } },
    { type: "agent_end" },
  ],
};

const rpc = (members) => ({ jsonrpc: "2.0", ...members });
const update = (sessionUpdate, members) =>
  rpc({ method: "session/update", params: { sessionId: "s", update: { sessionUpdate, ...members } } });

const acpFrames = {
  answer: (say, { id }) => [
    update("tool_call", {
      toolCallId: "1",
      title: "Read",
      kind: "read",
      status: "completed",
      locations: [{ path: "a" }],
    }),
    ...halvesOf(say).map((text) => update("agent_message_chunk", { content: { type: "text", text } })),
    update("usage_update", { used: 5, size: 9, cost: { amount: 0.5, currency: "USD" } }),
    rpc({ id, result: { stopReason: "end_turn", usage: { inputTokens: 2, outputTokens: 3 } } }),
  ],
  failure: (message, { id }) => [rpc({ id, error: { code: -32603, message, data: { details: message } } })],
};

function answerAsClaude({ request, request_id }) {
  return request && { type: "control_response", response: { subtype: "success", request_id } };
}

function answerAsPi({ type, argv }) {
  const sessionFile = argv[argv.indexOf("--session") + 1];
  const data = { sessionId: "s", sessionFile, isStreaming: false, isCompacting: false };
  return type === "get_state" && { type: "response", command: type, data };
}

function answerAsAcpAgent({ method, id }) {
  if (method === "initialize") return rpc({ id, result: { protocolVersion: 1 } });
  return method === "session/new" && rpc({ id, result: { sessionId: "s" } });
}

export default {
  "Claude Code, one-shot": oneShot({ harness: "claude" }, claudeFrames, observeClaude),
  "Claude Code, live": live({ harness: "claude" }, claudeFrames, answerAsClaude),
  "Codex, one-shot": oneShot({ harness: "codex" }, codexExecFrames, observeCodex),
  "Codex, live": live({ harness: "codex" }, codexServerFrames, () => {}),
  "pi, one-shot": oneShot({ harness: "pi" }, piPrintFrames, observePi),
  "pi, live": live({ harness: "pi" }, piRpcFrames, answerAsPi),
  ACP: live({ harness: "acp", command: ["agent"] }, acpFrames, answerAsAcpAgent),
  "a command": oneShot({ command: ["agent"], reply: { path: "/structured_output" } }, claudeFrames),
};
