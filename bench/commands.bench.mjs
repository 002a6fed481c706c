// What a person waits for at the prompt: whole `bf` processes, beside a Node that does nothing.
import { scratchBrain } from "./support/brain.mjs";
import { timeCommand } from "./support/timing.mjs";

const commands = [["--version"], ["validate"], ["run", "echo"], ["queue"], ["status"]];

export default async function timeCommands() {
  const echo = { prompt: "prompt.md", command: ["cat"] };
  const brain = scratchBrain({ assistants: { echo } }, { "prompt.md": "Hello\n" });
  const rows = [];
  for (const args of commands) {
    rows.push({ label: `bf ${args.join(" ")}, median (baseline: node -e 0)`, ...(await timeCommand(brain, args)) });
  }
  return rows;
}
