// Stands in for `claude --input-format=stream-json`, with the frames of Claude Code 2.1. claude.js says what it does.
const { execFile, spawn, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { join } = require("node:path");
const { createInterface } = require("node:readline");
const { setTimeout: sleep } = require("node:timers/promises");

const [folder, ...argv] = process.argv.slice(2);
const option = (name) => argv.find((word) => word.startsWith(`--${name}=`))?.slice(name.length + 3);
const session_id = option("resume") ?? option("session-id");
const model = option("model") ?? "claude-default";
const print = (frame) => fs.writeSync(1, `${JSON.stringify({ ...frame, session_id })}\n`);
const note = (event) =>
  fs.appendFileSync(join(folder, "log.jsonl"), `${JSON.stringify({ pid: process.pid, ...event })}\n`);
const stream = (event) => print({ type: "stream_event", parent_tool_use_id: null, event });
const toolUse = (name, input) => ({ type: "tool_use", id: "toolu_1", name, input });
const assistant = (block, author = model) => print({ type: "assistant", message: { model: author, content: [block] } });

/** The turn under way: the messages that it answers, and how much of its reply it has written. */
let turn;
let cost = 0;
let isDeaf = false;
let exitsOnMessage = false;
/** Takes the answer to its own latest request. */
let onResponse;
let server;
let requests = 0;
let hasInputEnded = false;

async function until(check, owner = turn) {
  while (!check() && turn === owner) await sleep(10);
}

function converse([program, ...args], input) {
  return new Promise((resolve) => {
    const child = execFile(program, args, (error, stdout) => resolve({ code: error?.code ?? 0, stdout }));
    child.stdin.end(`${JSON.stringify(input)}\n`);
  });
}

/** One `bf mcp` serves all of a process's calls, as it does for the real one. */
function startServer() {
  const { command, args } = JSON.parse(fs.readFileSync(option("mcp-config"), "utf8")).mcpServers.bf;
  const child = spawn(command, args, { stdio: ["pipe", "pipe", "ignore"] });
  const started = { input: child.stdin.on("error", () => {}), waiting: new Map() };
  createInterface({ input: child.stdout }).on("line", (line) => {
    const response = JSON.parse(line);
    started.waiting.get(response.id)?.(response);
  });
  child.on("close", () => {
    if (server === started) server = undefined;
    for (const resolve of started.waiting.values()) resolve({ result: { content: [] } });
  });
  return started;
}

/** The server would keep this process alive. */
function releaseServer() {
  if (!hasInputEnded || server?.waiting.size !== 0) return;
  server.input.end();
  server = undefined;
}

async function askBf(method, params) {
  server ??= startServer();
  const { input, waiting } = server;
  const id = ++requests;
  input.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  const { result, error } = await new Promise((resolve) => waiting.set(id, resolve));
  waiting.delete(id);
  releaseServer();
  return result ?? { content: [{ text: error.message }] };
}

function result(members) {
  cost += 0.01;
  const usage = { input_tokens: 10, output_tokens: members.is_error ? 0 : 5 };
  const usual = { subtype: "success", is_error: false, num_turns: 1, total_cost_usd: cost, usage };
  print({ type: "result", ...usual, user_message_uuids: turn?.uuids, ...members });
  turn = undefined;
}

const steps = {
  call: ([name, input]) => assistant(toolUse(name, input)),
  write(partial_json) {
    if (!turn.isWriting)
      stream({ type: "content_block_start", index: 0, content_block: toolUse("StructuredOutput", {}) });
    turn.isWriting = true;
    stream({ type: "content_block_delta", index: 0, delta: { type: "input_json_delta", partial_json } });
  },
  say(say) {
    const members = Object.entries(JSON.parse(option("json-schema")).properties);
    steps.reply({
      ...Object.fromEntries(members.map(([name, { type }]) => [name, type === "array" ? [] : null])),
      say,
    });
  },
  reply(reply) {
    assistant(toolUse("StructuredOutput", reply));
    result({ result: "", structured_output: reply });
  },
  run: (command) => spawnSync("sh", ["-c", command]),
  /** Asks the hook as Claude Code does, and notes whether the call would have run. */
  async use([tool_name, tool_input]) {
    const owner = turn;
    steps.call([tool_name, tool_input]);
    const [{ command }] = JSON.parse(fs.readFileSync(option("settings"), "utf8")).hooks.PreToolUse[0].hooks;
    const { code, stdout } = await converse(["sh", "-c", command], {
      hook_event_name: "PreToolUse",
      tool_name,
      tool_input,
    });
    if (turn !== owner) return;
    const denial = code === 2 ? "failed" : JSON.parse(stdout).hookSpecificOutput?.permissionDecisionReason;
    note(denial ? { event: "denied", denial } : { event: "ran", input: tool_input });
  },
  /** Calls a tool of `bf mcp`. */
  async serve([name, input]) {
    const owner = turn;
    const [block] = (await askBf("tools/call", { name, arguments: input })).content;
    if (turn === owner) note({ event: "served", text: block.text ?? block.mimeType });
  },
  async listTools() {
    const { tools } = await askBf("tools/list", {});
    const schemas = Object.fromEntries(tools.map(({ name, inputSchema }) => [name, inputSchema]));
    note({ event: "listed", names: Object.keys(schemas), schemas });
  },
  /** Asks about a host, as its sandbox does for a command. */
  async reach(host) {
    const owner = turn;
    const request = { subtype: "can_use_tool", tool_name: "SandboxNetworkAccess", input: { host } };
    const { response } = await new Promise((resolve) => {
      onResponse = resolve;
      print({ type: "control_request", request_id: host, request });
    });
    if (turn !== owner) return;
    note(response.behavior === "allow" ? { event: "ran", input: host } : { event: "denied", denial: response.message });
  },
  together: (list) => Promise.all(list.flatMap(Object.entries).map(([step, value]) => steps[step](value))),
  async inOrder(list) {
    for (const [step, value] of list.flatMap(Object.entries)) await steps[step](value);
  },
  refuse([status, words]) {
    assistant({ type: "text", text: words }, "<synthetic>");
    result({ is_error: true, api_error_status: status, result: words });
  },
  wait: (gate) => until(() => fs.existsSync(join(folder, `gate.${gate}`))),
  awaitMessages: (count) => until(() => turn?.uuids.length >= count),
  print: (text) => fs.writeSync(1, text),
  complain: (text) => fs.writeSync(2, text),
  exitOnNextMessage() {
    exitsOnMessage = true;
  },
  exit: (code) => process.exit(code),
  /** Starts a command that only SIGKILL ends. */
  litter: () => note({ event: "child", pid: spawn("sh", ["-c", "trap '' TERM; sleep 600"], { stdio: "ignore" }).pid }),
  hang() {
    isDeaf = true;
    process.on("SIGTERM", () => {});
    return sleep(600_000);
  },
};

/** Plays the oldest script of this kind, which no other process then gets. */
async function play(kind, usual) {
  const owner = turn;
  const [name] = fs.readdirSync(folder).filter((file) => new RegExp(`^${kind}\\.\\d+$`).test(file));
  const script = name ? JSON.parse(fs.readFileSync(join(folder, name), "utf8")) : usual;
  if (name) fs.rmSync(join(folder, name));
  for (const [step, value] of script.flatMap(Object.entries)) if (turn === owner) await steps[step](value);
}

function receive({ type, uuid, message, request_id, request, response }) {
  if (isDeaf) return;
  if (type === "control_response") return onResponse(response);
  if (type === "control_request") {
    print({ type: "control_response", response: { subtype: "success", request_id } });
    if (request.subtype !== "interrupt" || !turn) return;
    note({ event: "interrupt" });
    return result({
      subtype: "error_during_execution",
      is_error: true,
      terminal_reason: "aborted_tools",
      num_turns: 2,
    });
  }
  if (exitsOnMessage) process.exit(1);
  note({ event: "message", text: message.content, model });
  if (turn) return turn.uuids.push(uuid);
  turn = { uuids: [uuid] };
  fs.writeFileSync(join(folder, `session.${session_id}`), "");
  print({ type: "system", subtype: "init", model, mcp_servers: [{ name: "bf", status: "connected" }] });
  void play("turn", [{ say: "ok" }]);
}

async function main() {
  note({ event: "start", resumes: option("resume") !== undefined });
  await play("start", []);
  if (option("resume") && !fs.existsSync(join(folder, `session.${session_id}`))) {
    const errors = [`No conversation found with session ID: ${session_id}`];
    result({ subtype: "error_during_execution", is_error: true, num_turns: 0, errors });
    process.exit(1);
  }
  // Like the real one, it finishes its turn before it heeds the end of its input.
  for await (const line of createInterface({ input: process.stdin })) receive(JSON.parse(line));
  hasInputEnded = true;
  releaseServer();
}

void main();
