// Answers `bf chat`. Files in a hooks/ folder beside this one shape its runs.
import { agent, type Message } from "brainframe";

export const assistant = agent("assistant", {
  promptFile: "../../prompts/assistant.md",
  harness: "claude",
  learn: true,
});

export function handle(_message: Message) {
  return assistant;
}
