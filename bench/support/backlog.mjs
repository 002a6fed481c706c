import { join } from "node:path";
import { scratchBrain } from "./brain.mjs";

export const harness = ["cat"];
export const send = ["sh", "-c", `read -r request; printf . >> sent; printf '{"id":"sent-%s","conversation":""}' $$`];

/** A brain whose stream hands over `count` messages, as fast as they are answered. */
export function backlogBrain(count) {
  const stream = [process.execPath, join(import.meta.dirname, "backlog-adapter.cjs"), `${count}`];
  const echo = { prompt: "prompt.md", command: harness, inputs: [{ channel: { name: "chat" } }] };
  const channels = { chat: { stream: { command: stream }, send: { command: send } } };
  return scratchBrain({ channels, assistants: { echo } }, { "prompt.md": "{{input}}", sent: "" });
}
