import { agent, type Message, type Route } from "brainframe";

export const support = agent("support", {
  prompt: "You are the support desk. Ask for what you need to reproduce the fault.",
  command: ["node", "stand-in.mjs", "Support"],
});

export const assistant = agent("assistant", {
  prompt: "You are a personal assistant. Be brief.",
  command: ["node", "stand-in.mjs", "The assistant"],
});

export function handle({ text }: Message): Route {
  const request = /^\/support\s+(.+)/s.exec(text)?.[1];
  // The agent gets the request alone. The history keeps what was written.
  return request ? { agent: support, message: request } : assistant;
}
