// The tools that `bf mcp` serves only inside a run. A user's own `command` may call those of the abilities.
import { expect } from "vitest";
import { createAble, tool } from "../support/abilities.js";
import { fieldLines, schemaLines } from "./lines.js";

const ABILITIES = ["memory", "schedules", "files", "questions", "tasks", "programs"];
const SAID = "The shed is red.";

const FILES = {
  "programs/waiter/main.js": "export function main() {}",
  "figures.txt": "Two tins.",
};

// They run in order, in one turn. `TASK` stands for the id of a task that an earlier turn started.
const CALLS = [
  ["remember", { fact: SAID, quote: SAID }],
  ["forget", { fact: "shed", quote: SAID }],
  ["write_note", { path: "notes/shed.md", text: "Red." }],
  ["edit_note", { path: "notes/shed.md", add: "Small." }],
  ["schedule", { name: "brief", prompt: "Sum up.", at: "07:30" }],
  ["schedule", { name: "pills", text: "Pills.", cron: "0 20 * * *" }],
  ["agenda", {}],
  ["unschedule", { name: "brief" }],
  ["send_file", { path: "figures.txt" }],
  ["start_task", { title: "Roof", prompt: "Look at the roof." }],
  ["tell_task", { id: "TASK", message: "Matt." }],
  ["stop_task", { id: "TASK" }],
  ["start_program", { name: "waiter" }],
  ["program_logs", {}],
  ["program_logs", { name: "waiter" }],
  ["stop_program", { name: "waiter" }],
];

/** Each tool's arguments, and the fields of its result. */
export async function runTools() {
  const assistant = { tools: ["Read"], ask: ["HostBash"] };
  const { brain, claude, turn, ask } = createAble(ABILITIES, { assistant });
  for (const [path, text] of Object.entries(FILES)) brain.write(path, text);
  const watch = await brain.watch();

  claude.onTurn({ listTools: true }, tool("start_task", { title: "Paint", prompt: "Choose." }), { say: "Started." });
  claude.onTurn({ wait: "never" });
  await ask("Find a paint.");
  await claude.received(2);
  const { id: task } = JSON.parse(claude.events("served")[0].text);
  const steps = CALLS.map(([name, input]) => tool(name, input.id ? { ...input, id: task } : input));
  const { results } = await turn(SAID, steps);
  await watch.stop();

  const [{ schemas }] = claude.events("listed");
  // A refusal is plain text.
  expect(results).toEqual(CALLS.map(() => expect.stringMatching(/^\{/)));
  return [
    ...Object.entries(schemas).flatMap(([name, schema]) => schemaLines(name, schema)),
    ...CALLS.flatMap(([name, input], at) => fieldLines(`${name}(${Object.keys(input)}) $`, JSON.parse(results[at]))),
  ];
}
