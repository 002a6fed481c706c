// A scripted stand-in for the Gemini API.
import { startMock } from "./mock-server.js";

/** The turns that a script is made of. */
export const turn = {
  text: (text) => ({ part: { text } }),
  tool: (name, args) => ({ part: { functionCall: { name, args } } }),
  error: (status, message) => ({ status, message }),
};

export function startGeminiApi(script) {
  return startMock(script, {
    path: /:streamGenerateContent\b/,
    errorOf: ({ status, message }) => ({ error: { code: status, message } }),
    eventsOf: ({ part }) => [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }],
  });
}
