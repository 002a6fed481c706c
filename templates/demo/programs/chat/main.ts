import { agent } from "brainframe";

export const assistant = agent("assistant", {
  command: [process.execPath, "stand-in.mjs", "in-words"],
  prompt: "Message: {{input}}",
});

export function handle() {
  return assistant;
}
