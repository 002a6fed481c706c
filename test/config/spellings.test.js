import { expect, test } from "vitest";
import { validate } from "../../src/runtime/reports/validate.ts";
import { createBrain } from "../support/brain.js";
import { askHelper, helperBrain } from "../support/one-assistant.js";

const plain = `version: 8
name: test
assistants:
  helper:
    prompt: prompts/helper.md
    command:
      - echo
      - café
      - no
      - 08:00
`;

const brainOf = (text) => createBrain(text, { "prompts/helper.md": "Hello" });

test.each([
  ["as it is", plain],
  ["with a BOM", `\uFEFF${plain}`],
  ["with CRLF", plain.replaceAll("\n", "\r\n")],
  ["as UTF-16", Buffer.from(`\uFEFF${plain}`, "utf16le")],
  ["without a last newline", plain.trimEnd()],
  ["between document markers", `---\n${plain}...\n`],
  ["under a YAML 1.1 directive", `%YAML 1.1\n---\n${plain}    schedules: { daily: { at: 8:00 } }\n`],
  ["with blocks left empty", `${plain}channels:\nsensors:\n`],
])("a file saved %s reads the same, and `no` and `08:00` stay text", async (_, text) => {
  expect((await askHelper(brainOf(text))).text).toBe("café no 08:00");
});

test("a prompt file is found however the accents of its name are stored", async () => {
  const assistant = (prompt) => ({ prompt, command: ["cat"] });
  const brain = createBrain(
    { assistants: { helper: assistant("prompts/Zoë.md"), other: assistant("prompts/Rene\u0301.md") } },
    { "prompts/Zoe\u0308.md": "Hello", "prompts/René.md": "Hello" },
  );

  expect(await brain.json(["validate"])).toMatchObject({ valid: true });
  expect((await askHelper(brain)).text).toMatch(/^Hello/);
});

test("an anchor shares settings between assistants", async () => {
  const brain = brainOf(`version: 8
name: test
assistants:
  first: { prompt: prompts/helper.md, command: &harness [echo, shared] }
  helper: { prompt: prompts/helper.md, command: *harness }
`);

  expect((await askHelper(brain)).text).toBe("shared");
});

test("times, days and durations may be written as people write them", async () => {
  const brain = brainOf(`${plain}    timeout: 15m
    schedules:
      early: { at: 8:00, days: [Mon, tuesday, WED] }
      late: { at: 20:30, lookback: 2d }
      often: { every: 5m, gate: { command: [cat], timeout: 30s } }
`);

  expect(await brain.json(["validate"])).toMatchObject({ valid: true, problems: [] });
});

test.each([
  ["90s", 90],
  ["5m", 300],
  ["2h", 7200],
  ["1d", 86_400],
])("%s is exactly %i seconds", (written, seconds) => {
  const isValid = (wake) => validate(helperBrain({ reply: { path: "" }, wake }).root).valid;

  expect(isValid({ min: written, max: seconds })).toBe(true);
  expect(isValid({ min: written, max: seconds - 1 })).toBe(false);
});

test("a wake cannot be sooner than a minute", async () => {
  const { json } = await helperBrain({ reply: { path: "" }, wake: { min: 59 } }).bf(["validate"]);

  expect(json.problems).toEqual([expect.objectContaining({ error: expect.stringMatching(/min.*60/) })]);
});

test("every optional key is accepted, at its limit where it has one", async () => {
  const program = { command: ["cat"], enabled: false, refresh: 0, lookback: 60, timeout: 10, max_bytes: 1024 };
  const adapter = { command: ["cat"], timeout: 10, max_bytes: 1024 };
  const brain = helperBrain(
    {
      enabled: true,
      idempotent: ["input", "schedule", "wake", "manual"],
      max_bytes: 4 * 1024 * 1024,
      reply: { path: "" },
      wake: { min: 60 },
      schedules: { news: { every: 60, lookback: 60, gate: { records: ["mail"] } } },
    },
    {
      host: "desk",
      workers: { reactive: 64, proactive: 64, programs: 64, channels: 64 },
      sensors: { mail: { ...program, mode: "snapshot", overlap: 0, priority: "low" } },
      routines: { [`a${"-1".repeat(31)}z`]: program },
      channels: { chat: { send: { ...adapter, idempotent: true }, read: adapter, stream: adapter } },
    },
  );

  expect(await brain.json(["validate"])).toMatchObject({ valid: true, problems: [] });
});

test("Brain Framework keys that have no use here give a warning each, and the brain still runs", async () => {
  const topLevel = { fields: { owner: {} }, brains: {}, watch: {}, validate: {} };
  const sensor = { fields: {}, reconcile: {}, silent_after: 1, expire_after: 1, truncate_text: 1, max_text_bytes: 1 };
  const routine = { hooks: ["collected"], output: "report.md" };
  const brain = helperBrain(
    {},
    {
      ...topLevel,
      sensors: { mail: { command: ["cat"], ...sensor } },
      routines: { tidy: { command: ["cat"], ...routine } },
    },
  );

  const { valid, warnings } = await brain.json(["validate"]);

  const ignored = warnings.map((warning) => JSON.stringify(warning)).filter((warning) => /ignored/.test(warning));
  const keys = [topLevel, sensor, routine].flatMap(Object.keys);
  expect(valid).toBe(true);
  expect(ignored).toHaveLength(keys.length);
  for (const key of keys) expect(ignored.join("\n")).toContain(key);
  expect((await brain.json(["run", "helper", "--stdin"], { stdin: "fine" })).assistants[0].text).toBe("fine");
});
