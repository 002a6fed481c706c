import { agent } from "brainframe";

const librarian = agent("librarian", {
  command: [process.execPath, "stand-in.mjs", "in-words"],
  description: "Finds notes.",
  prompt: "Message: {{input}}",
});

export const editor = agent("editor", {
  command: [process.execPath, "delegate.mjs"],
  prompt: "Sum up the notes.",
  agents: [librarian],
});

export async function main() {
  await editor("Write today's digest.", { wait: true });
}
