import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { startNtfy } from "../support/ntfy.js";
import { expectRefusal, helperBrain } from "../support/one-assistant.js";
import { filesHolding, startTelegram } from "../support/telegram.js";
import { OWNER, TOKEN } from "../support/telegram-server.js";
import { until } from "../support/wait.js";

test("from an empty folder to an answer on the phone, and to a new token, under one watch", async () => {
  const brain = createBrain(null);
  const telegram = await startTelegram();
  const shown = (words) => until(() => telegram.shown.find(({ text }) => text.includes(words)));
  await brain.json(["init", "--harness", "cat"]);
  await brain.watch();

  const adding = brain.start(["channel", "add", "telegram", "--api-url", telegram.url], { stdin: TOKEN });
  const [code] = await adding.complaint(/\d{8}/);
  telegram.say("1234", { from: 666 });
  telegram.say(code);
  expect((await adding.exited).json).toMatchObject({ assistant: "assistant", owners: [`${OWNER}`] });
  telegram.say("first question");
  await shown("first question");
  telegram.say("/help");
  await shown("/status");

  const paired = brain.read("bf.yaml");
  telegram.token = "1000:another_made-up_Secret";
  expectRefusal(await brain.bf(["channel", "add", "telegram"], { stdin: TOKEN }), /token/);
  await brain.json(["channel", "add", "telegram"], { stdin: telegram.token });
  telegram.say("second question");
  await shown("second question");

  expect(brain.read("bf.yaml")).toBe(paired);
  expect((await brain.json(["queue"])).jobs).toHaveLength(2);
  expect(telegram.shown.every(({ chat }) => chat.id === OWNER)).toBe(true);
  expect(filesHolding(brain.scratch, "made-up_Secret")).toEqual([expect.stringMatching(/secrets\.env$/)]);
});

test("--allow needs no pairing, and --assistant chooses among several", async () => {
  const telegram = await startTelegram();
  const assistant = () => ({ prompt: "p.md", command: ["cat"] });
  const brain = createBrain({ assistants: { one: assistant(), two: assistant() } }, { "p.md": "{{input}}" });
  const words = ["channel", "add", "telegram", "--api-url", telegram.url, "--allow", "7", "--allow", "8"];
  expectRefusal(await brain.bf(words, { stdin: TOKEN }), /--assistant: one, two/, 2);

  const added = await brain.json([...words, "--assistant", "two"], { stdin: TOKEN });

  expect(added).toMatchObject({ assistant: "two", owners: ["7", "8"] });
  expect(brain.read("bf.yaml")).toContain("owners:\n  - telegram:7\n  - telegram:8\n");
  expect(telegram.callsOf("getUpdates")).toEqual([]);
});

test("a mistake is named, shows no secret and changes nothing", async () => {
  const ntfy = await startNtfy({ token: "tk_right" });
  const brain = helperBrain({}, { channels: { screen: { desktop: {} } } });
  const original = brain.read("bf.yaml");
  const mistakes = [
    [["--token=tk_wrong"], /--token-env VARIABLE/, 2],
    [["--token-env", "tk_wrong"], /is not set/, 1],
    [["--with-token"], /refused the token/, 1],
    [["--topic", "a/b"], /topic: must be letters/, 1],
    [["--name", "screen"], /another kind/, 1],
    [["--assistant", "helpr"], /did you mean helper/, 1],
  ];
  for (const [flags, cause, code] of mistakes) {
    const result = await brain.bf(["channel", "add", "ntfy", "--api-url", ntfy.url, ...flags], { stdin: "tk_wrong" });
    expectRefusal(result, cause, code);
    expect(result.stderr).not.toContain("tk_wrong");
  }
  expect(ntfy.requests).toBe(1);
  expect(brain.read("bf.yaml")).toBe(original);
  expect(filesHolding(brain.scratch, "tk_wrong")).toEqual([]);
});
