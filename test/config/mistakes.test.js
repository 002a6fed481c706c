import { describe, expect, test } from "vitest";
import { parseConfig } from "../../src/config/load.ts";
import { validateAll } from "../../src/runtime/reports/validate.ts";
import { createBrain } from "../support/brain.js";
import { expectRefusal } from "../support/one-assistant.js";

const header = "version: 8\nname: test\n";

/** A valid file of nine lines, so that `extra` is line 10, inside the assistant. */
const withLine = (extra) => `${header}channels:
  out: { send: { command: [cat] } }
  in: { read: { command: [cat] }, stream: { command: [cat] } }
assistants:
  helper:
    prompt: prompts/helper.md
    command: [cat]
    ${extra}
`;

const brainOf = (text) => createBrain(text, { "prompts/helper.md": "Hello" });

/** Every problem of an invalid file, a line each. */
function linesOf({ valid, problems }) {
  expect(valid).toBe(false);
  for (const { file } of problems) expect(file).toMatch(/^bf\.yaml/);
  return problems.map(({ file, error }) => `${file} ${error}`).join("\n");
}

/** What `bf validate` finds, without the cost of starting it. */
const problemsOf = async (text) => linesOf(await validateAll(brainOf(text).root));

async function problemsPrintedFor(text) {
  const { code, json } = await brainOf(text).bf(["validate"]);
  expect(code).toBe(1);
  return linesOf(json);
}

const atLine = (line) => new RegExp(`(line |:)${line}\\b`);

test("a folder of notes that is not there gets a warning, unless it is in the brain", async () => {
  const brain = brainOf(`${withLine("")}notes: { read: [../vault, ../valt], write: [notes] }\n`);
  brain.write("../vault/a.md", "A note.");
  expect((await validateAll(brain.root)).warnings).toEqual([expect.stringMatching(/there is no folder \S+valt;/)]);
});

describe("a misspelt key is named with its line and the key that was meant", () => {
  test.each([
    ["timout", "timeout", withLine("timout: 5"), 10],
    ["pth", "path", withLine("reply: { pth: /a }"), 10],
    ["evry", "every", withLine("schedules: { daily: { evry: 60 } }"), 10],
    ["timezone:UTC", "space", withLine('schedules: { daily: { at: "08:00", timezone:UTC } }'), 10],
    ["maxBytes", "max_bytes", withLine("maxBytes: 5"), 10],
    ["asistants", "assistants", `${header}\n# A comment counts as a line.\nasistants: {}\n`, 5],
    ["comand", "command", `${header}channels:\n  out:\n    send:\n      comand: [cat]\n`, 6],
  ])("%s", async (typed, meant, text, line) => {
    const problem = (await problemsOf(text)).split("\n").find((problem) => problem.includes(typed));

    expect(problem).toMatch(atLine(line));
    expect(problem).toContain(meant);
  });

  test("by any command that needs the file", async () => {
    const result = await brainOf(withLine("timout: 5")).bf(["run", "helper"]);

    expectRefusal(result, /bf\.yaml.*10.*timout.*timeout/);
  });

  test("in a file with a BOM and CRLF", async () => {
    expect(await problemsOf(`\uFEFF${withLine("timout: 5").replaceAll("\n", "\r\n")}`)).toMatch(atLine(10));
  });
});

test.each([
  ["timeout: soon", /timeout/],
  ["timeout: 0", /timeout/],
  ["timeout: -5", /timeout/],
  ["timeout: 5 minutes ago", /timeout/],
  ["timeout: 30d", /timeout.*at most/],
  ["max_bytes: 4194305", /max_bytes/],
  ["keep: 0", /keep/],
  ["keep: 1.5", /keep/],
  ["enabled: no", /enabled.*false/],
  ["idempotent: [sometimes]", /idempotent/],
  ["reply: { path: structured_output }", /path.*\//],
  ["wake: { min: 600 }", /wake.*reply/],
  ["post: ot", /post.*\bout\b/],
  ["post: in", /post.*send/],
  ["inputs: [{ channel: { name: in, mode: stream } }]", /\bin\b.*send/],
  ["inputs: [{ channel: { name: out, mode: stream } }]", /\bout\b.*stream/],
  ["inputs: [{ channel: { name: out, mode: push } }]", /mode/],
  ["inputs: [{ channel: { name: nowhere, mode: stream } }]", /nowhere/],
  ['schedules: { daily: { at: "25:00" } }', /daily\.at/],
  ['schedules: { daily: { at: "08:00", every: 60 } }', /every/],
  ["schedules: { daily: {} }", /every/],
  ["schedules: { daily: { cron: */5 * * * * } }", /quotes/],
  ['schedules: { daily: { cron: "0 9 31 4 *" } }', /never fires/],
  ['schedules: { daily: { cron: "0 9 * * *", days: [mon] } }', /fifth field/],
  ["schedules: { daily: { every: 1d, prompt: prompts/daily.md } }", /names a file/],
  ['schedules: { daily: { at: "08:00", timezone: Mars/Olympus } }', /timezone/],
  ['schedules: { daily: { at: "08:00", days: [someday] } }', /days/],
  ["command: [true]", /unique|twice|duplicate/i],
])("`%s` is refused at its line", async (line, cause) => {
  const problems = await problemsOf(withLine(line));

  expect(problems).toMatch(atLine(10));
  expect(problems).toMatch(cause);
});

const assistant = (name, body) => `${header}assistants:\n  ${name}: { ${body} }\n`;
const working = "prompt: prompts/helper.md, command: [cat]";

test.each([
  ["an empty file", "", /version/],
  ["a list", "- version\n- name\n", /version|mapping|key/],
  ["no version", "name: test\n", /version/],
  ["another version", "version: 7\nname: test\n", /version.*8/],
  ["no name", "version: 8\n", /name/],
  ["a file saved half-way", `${header}assistants:\n  helper: { command: [ca`, atLine(4)],
  ["a tab as indentation", `${header}assistants:\n\thelper: {}\n`, atLine(4)],
  ["two documents", `${header}---\n${header}`, /:3: .*one document/],
  ["an alias without an anchor", `${header}assistants: *elsewhere\n`, /alias/i],
  ["no prompt", assistant("helper", "command: [cat]"), /prompt/],
  ["no command", assistant("helper", "prompt: prompts/helper.md"), /command/],
  ["an empty command", assistant("helper", "prompt: prompts/helper.md, command: []"), /command/],
  ["a command as one string", assistant("helper", "prompt: prompts/helper.md, command: cat -u"), /command.*list/],
  ["an unquoted placeholder", assistant("helper", "prompt: prompts/helper.md, command: [echo, {{prompt}}]"), /quot/],
  ["NUL in an argument", assistant("helper", 'prompt: prompts/helper.md, command: [echo, "a\\0b"]'), /command/],
  ["a capital in a name", assistant("Helper", working), /Helper.*lowercase/],
  ["a name that is a path", assistant("../up", working), /lowercase/],
  ["a name of 65 letters", assistant("a".repeat(65), working), /64/],
  ["a name used twice", `${assistant("twin", working)}sensors:\n  twin: { command: [cat] }\n`, /twin/],
  ["JSON pasted without indenting it", withLine('mcp: {\n  "mail": { "command": "cat" }\n}'), /indent every line/],
  ["a secret's name outside quotes", withLine(`mcp: { mail: { env: { KEY: \${KEY} } } }`), /in quotes/],
  ["a chat whose assistant is misspelt", `${withLine("")}chat: { assistant: helpr }`, /did you mean helper/],
  ["65 workers", `${header}workers: { reactive: 65 }\n`, /reactive.*64/],
  ["a file over 1 MiB", `${header}#${"x".repeat(1024 * 1024)}\n`, /1 MiB/],
  ["nesting past 64 levels", `${header}fields: ${"[".repeat(70)}${"]".repeat(70)}\n`, /64/],
  ["nesting that would overflow the stack", `${header}fields: ${"[".repeat(20_000)}${"]".repeat(20_000)}\n`, /64/],
])("%s is refused with its cause", async (_, text, cause) => {
  expect(await problemsOf(text)).toMatch(cause);
});

const helper = `${header}assistants:\n  helper:\n    prompt: prompts/helper.md\n    harness: claude\n`;

test.each([
  ["model: opus", ":7: model: unknown key here; it goes under assistants.NAME or under webhooks.NAME"],
  ["post: phone", ":7: post: unknown key here; it goes under assistants.NAME"],
  ["  model: opus", ":7: assistants.model: is read as a name here; as a setting, it goes under assistants.NAME"],
  ["    at: 08:00", ".at: unknown key here; it goes under assistants.NAME.schedules.NAME"],
  ["    owners: [phone:1]", ".owners: unknown key here; it goes at the top level"],
  ["    schedule: {}", ".schedule: unknown key; did you mean schedules?"],
  ["channels: { phone: { token: A } }", "it goes under channels.NAME.telegram or"],
  ["    budget: 5", ".budget: must contain keys, such as runs_per_day or usd_per_day"],
  ["    inputs: [phone]", ".inputs.0: must be written as { channel: { name: CHANNEL } }"],
  ["    post: phone", "there is no channel phone; add one with bf channel add"],
  ["owners: [4711]", "owners.0: must be CHANNEL:SENDER"],
  ["sensors:\n  - name: mail", "write NAME: in place of each dash"],
  ["   live: true", ":7: is not in line with the keys above it"],
  ["      live: true", ":6: has a value, so the next line cannot be indented under it"],
  ["    model: Say: hello", ":7: has a colon inside its value; put the value in quotes"],
  ["    model: @home", ":7: has a value that starts with a sign"],
  ["    tools: [Edit", "a closing ] is missing"],
  ['    model: "opus', "a quote here or above is never closed"],
  ["assistants: {}", ":7: has assistants twice"],
  ["    sandbox: { read: [a], read: [b] }", ":7: has read twice"],
  ["    sandbox: true\n      write: [a]", ":7: has a value, so the next line cannot be indented under it; remove that"],
  ["<<<<<<< HEAD\nhost: a", ":7: is left from a conflict in Git"],
])("after an assistant, %j is told what to change", (lines, words) => {
  expect(() => parseConfig(helper + lines)).toThrow(words);
});

test("aliases that multiply are refused before they fill the memory", async () => {
  const level = (n) => `  l${n + 1}: &l${n + 1} [${Array(9).fill(`*l${n}`).join(", ")}]\n`;
  const levels = Array.from({ length: 12 }, (_, n) => level(n)).join("");

  expect(await problemsPrintedFor(`${header}fields:\n  l0: &l0 [x]\n${levels}`)).toMatch(/alias/i);
});

test("all mistakes are listed at once", async () => {
  const problems = await problemsPrintedFor(withLine("timout: 5\n    keep: many"));

  expect(problems.split("\n")).toEqual(
    expect.arrayContaining([expect.stringMatching(/10.*timout/), expect.stringMatching(/11.*keep/)]),
  );
});

test("a syntax error does not quote the line, which may hold a secret", async () => {
  const problems = await problemsPrintedFor(withLine('post: "token-12345" oops'));

  expect(problems).toMatch(atLine(10));
  expect(problems).not.toContain("token-12345");
});

test("a host that starts with * needs quotes, and ~ among the sandbox's folders is the home folder", async () => {
  expect(await problemsOf(withLine("sandbox: { network: [*.example.org] }"))).toMatch(/:10: .*put it in quotes/);
  expect(parseConfig(withLine("sandbox: { read: [~] }")).assistants.get("helper").sandbox).toEqual({ read: ["~"] });
});
