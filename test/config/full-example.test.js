import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { install } from "../support/one-assistant.js";

const fullConfiguration = `# One of everything: a sensor, three channels and an assistant that uses them.
version: 8
name: personal
sensors:
  calendar:
    command: [python3, sensors/calendar.py, "{{start}}", "{{end}}"]
    refresh: 300
channels:
  owner-chat:
    send:
      command: [python3, channels/chat.py, send, owner-dm]
      idempotent: true
    read:
      command: [python3, channels/chat.py, read, owner-dm, "{{start}}", "{{end}}"]
    stream:
      command: [python3, channels/chat.py, stream, owner-dm]
  inbox:
    send:
      command: [python3, channels/inbox.py, send]
    read:
      command: [python3, channels/inbox.py, read, "{{start}}", "{{end}}"]
  desktop:
    send:
      command: [python3, channels/desktop.py, send]
assistants:
  personal:
    prompt: prompts/personal.md
    # No argument names the prompt, so it goes to stdin.
    command:
      [
        claude,
        --print,
        --output-format,
        json,
        --json-schema,
        "{{schema}}",
        --tools,
        "Read,Grep,Glob,Bash",
        --allowedTools,
        "Bash(bf read *),Bash(bf search *)",
        --permission-mode,
        dontAsk,
      ]
    # Where the reply sits in what the harness prints.
    reply: { path: /structured_output }
    timeout: 900
    keep: 100
    inputs:
      - channel: { name: owner-chat, mode: stream }
      - channel: { name: inbox, mode: read, every: 60 }
    post: owner-chat
    wake: { min: 600, max: 86400 }
    schedules:
      events: { every: 300, gate: { command: [python3, routines/calendar-gate.py] } }
      review: { at: "08:00", timezone: Europe/Paris }
`;

const standIns = {
  claude: `printf '%s\\n' "$@" > argv.txt
cat > stdin.txt
echo '{"session_id":"s1","structured_output":{"say":"Two meetings today.","wake":null}}'`,
  python3: `echo "$@" > script.txt
cat > request.json
echo '{"id":"r1","conversation":"owner-dm"}'`,
};

function fullBrain() {
  const brain = createBrain(fullConfiguration, {
    "prompts/personal.md": "Context: {{context}}\nQuestion: {{input}}",
    "sensors/calendar.py": "",
    "channels/chat.py": "",
    "channels/inbox.py": "",
    "channels/desktop.py": "",
    "routines/calendar-gate.py": "",
  });
  for (const [name, script] of Object.entries(standIns)) install(brain, name, script);
  return brain;
}

test("a configuration that uses every block is valid", async () => {
  expect(await fullBrain().json(["validate"])).toMatchObject({ valid: true, problems: [] });
});

test("its harness gets exactly the declared arguments, and the answer is posted", async () => {
  const brain = fullBrain();
  const schema = await brain.json(["schema", "--kind", "assistant-reply", "--assistant", "personal"]);

  await brain.json(["run", "personal", "--stdin"], { stdin: "What is on?" });

  expect(brain.read("argv.txt").trimEnd().split("\n")).toEqual([
    ...["--print", "--output-format", "json", "--json-schema", JSON.stringify(schema)],
    ...["--tools", "Read,Grep,Glob,Bash", "--allowedTools", "Bash(bf read *),Bash(bf search *)"],
    ...["--permission-mode", "dontAsk"],
  ]);
  expect(brain.read("stdin.txt")).toMatch(/\nQuestion: What is on\?$/);
  expect(brain.read("script.txt")).toBe("channels/chat.py send owner-dm\n");
  expect(JSON.parse(brain.read("request.json"))).toMatchObject({ text: "Two meetings today.", conversation: "" });
});
