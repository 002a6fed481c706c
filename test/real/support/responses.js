// A scripted stand-in for OpenAI's Responses API.
import { startMock } from "./mock-server.js";

/** The turns that a script is made of. */
export const turn = {
  text: (text) => ({ item: { type: "message", role: "assistant", content: [{ type: "output_text", text }] } }),
  tool: (name, args, namespace) => ({
    item: { type: "function_call", name, namespace, arguments: JSON.stringify(args) },
  }),
  /** What a model says on its way to the answer. */
  commentary: (text) => ({ item: { ...turn.text(text).item, phase: "commentary" } }),
  /** A call of a tool that takes plain text, such as a patch or a script. */
  freeform: (name, input) => ({ item: { type: "custom_tool_call", name, input } }),
  structured: (reply) => turn.text(JSON.stringify(reply)),
  error: (status, message, type) => ({ status, message, type }),
  silence: () => ({ hangs: true }),
  /** Several turns as one response. */
  together: (...turns) => ({ items: turns.map(({ item }) => item) }),
};

export function startResponses(script) {
  return startMock(script, {
    path: /^\/v1\/responses$/,
    errorOf: ({ message, type }) => ({ error: { message, type, code: type } }),
    eventsOf({ item, items = [item], tokens = 1 }, number) {
      const id = `resp_${number}`;
      const usage = { input_tokens: tokens, output_tokens: 1, total_tokens: tokens + 1 };
      return [
        { type: "response.created", response: { id } },
        ...items.flatMap((one, index) => itemEvents(one, `${number}_${index}`)),
        { type: "response.completed", response: { id, usage } },
      ];
    },
  });
}

/** A message comes in pieces first. */
function itemEvents(given, suffix) {
  const item = { ...given, id: `item_${suffix}`, call_id: `call_${suffix}` };
  const done = { type: "response.output_item.done", item };
  if (item.type !== "message") return [done];
  const pieces = item.content[0].text.match(/.{1,12}/gsu) ?? [];
  return [
    { type: "response.output_item.added", item: { ...item, content: [] } },
    ...pieces.map((delta) => ({ type: "response.output_text.delta", item_id: item.id, delta })),
    done,
  ];
}
