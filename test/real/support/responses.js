// A scripted stand-in for OpenAI's Responses API.
import { startMock } from "./mock-server.js";

/** The turns that a script is made of. */
export const turn = {
  text: (text) => ({ item: { type: "message", role: "assistant", content: [{ type: "output_text", text }] } }),
  tool: (name, args, namespace) => ({
    item: { type: "function_call", name, namespace, arguments: JSON.stringify(args) },
  }),
  /** A call of a tool that takes plain text, such as a patch or a script. */
  freeform: (name, input) => ({ item: { type: "custom_tool_call", name, input } }),
  structured: (reply) => turn.text(JSON.stringify(reply)),
  error: (status, message, type) => ({ status, message, type }),
  silence: () => ({ hangs: true }),
};

export function startResponses(script) {
  return startMock(script, {
    path: /^\/v1\/responses$/,
    errorOf: ({ message, type }) => ({ error: { message, type, code: type } }),
    eventsOf({ item }, number) {
      const id = `resp_${number}`;
      return [
        { type: "response.created", response: { id } },
        { type: "response.output_item.done", item: { ...item, id: `item_${number}`, call_id: `call_${number}` } },
        { type: "response.completed", response: { id, usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } } },
      ];
    },
  });
}
