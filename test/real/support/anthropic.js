// A scripted stand-in for the Anthropic Messages API, on loopback.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** The turns that a script is made of. */
export const turn = {
  text: (text) => ({ block: { type: "text", text } }),
  tool: (name, input) => ({ block: { type: "tool_use", name, input } }),
  structured: (reply) => turn.tool("StructuredOutput", reply),
  error: (status, message, headers) => ({ status, message, headers }),
  silence: () => ({ hangs: true }),
  /** Several calls as one response. */
  together: (...turns) => ({ blocks: turns.map(({ block }) => block) }),
};

/**
 * Answers each model request with the next turn of `script`, and with its last turn from then on. A function in place
 * of a turn is given the request, and the model waits until it gives one.
 * Gives `{url, requests, close}`, where a request is `{headers, body}`.
 */
export async function startAnthropic(script) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const isModelRequest = request.method === "POST" && request.url.split("?")[0] === "/v1/messages";
    if (!isModelRequest) return sendError(response, turn.error(404, "Not found"));
    const body = await json(request);
    const number = requests.push({ headers: request.headers, body });
    const step = script[number - 1] ?? script.at(-1);
    const next = typeof step === "function" ? await step(requests[number - 1]) : step;
    if (next.hangs) return;
    if (next.status) return sendError(response, next);
    sendEvents(response, messageEvents(next, body.model, number));
  });
  // As a proxy, it refuses every other service, such as the one that renews a login.
  server.on("connect", (_, socket) => socket.on("error", () => {}).end("HTTP/1.1 401 Unauthorized\r\n\r\n"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

/** The content blocks of one type in a request's conversation, such as "text" or "tool_result". */
export function blocksOf(request, type) {
  const blocks = request.body.messages.flatMap(({ content }) =>
    typeof content === "string" ? [{ type: "text", text: content }] : content,
  );
  return blocks.filter((block) => block.type === type);
}

const errorTypes = {
  400: "invalid_request_error",
  401: "authentication_error",
  404: "not_found_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

function sendError(response, { status, message, headers }) {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify({ type: "error", error: { type: errorTypes[status] ?? "api_error", message } }));
}

function sendEvents(response, events) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}

function messageEvents({ block, blocks = [block], inputTokens = 1 }, model, number) {
  const usage = { input_tokens: inputTokens, output_tokens: 1 };
  const message = { id: `msg_${number}`, type: "message", role: "assistant", model, content: [], usage };
  const forms = blocks.map((one, index) => streamedForm(one, index === 0 ? number : `${number}_${index}`));
  return [
    { type: "message_start", message },
    ...forms.flatMap(({ start, deltas }, index) => [
      { type: "content_block_start", index, content_block: start },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: forms.at(-1).stopReason }, usage },
    { type: "message_stop" },
  ];
}

function streamedForm(block, number) {
  if (block.type === "text") {
    const deltas = halvesOf(block.text).map((text) => ({ type: "text_delta", text }));
    return { start: { ...block, text: "" }, deltas, stopReason: "end_turn" };
  }
  return {
    start: { ...block, id: `toolu_${number}`, input: {} },
    deltas: ["", ...halvesOf(JSON.stringify(block.input))].map((json) => ({
      type: "input_json_delta",
      partial_json: json,
    })),
    stopReason: "tool_use",
  };
}

function halvesOf(text) {
  const characters = [...text];
  const middle = Math.ceil(characters.length / 2);
  return [characters.slice(0, middle).join(""), characters.slice(middle).join("")];
}

/** The turns that the driver contract asks for, given the harness's name for its shell tool. */
export const contractTurns = (shellTool) => ({
  ...turn,
  reply: turn.structured,
  shell: (command) => turn.tool(shellTool, { command }),
  own: (name, args) => turn.tool(`mcp__bf__${name}`, args),
  mcp: (server, name) => turn.tool(`mcp__${server}__${name}`, {}),
});
