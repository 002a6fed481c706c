import { describe, expect, test } from "vitest";
import {
  askHelper,
  chattingHelper,
  expectRefusal,
  helperBrain,
  queuedJobs,
  runHelper,
  shell,
} from "../support/one-assistant.js";
import { queueOf } from "../support/queue-file.js";
import { slow } from "../support/tags.js";

// The harness is `cat` and its prompt is the input, so each test types what the harness prints.
const structured = { reply: { path: "/structured_output" } };
const reply = (say) => ({ say, wake: null });
const printed = (value, others = {}) => JSON.stringify({ ...others, structured_output: value });

describe("a plain answer", () => {
  test("is stdout without its trailing white space, posted once to the default destination", async () => {
    const { brain, provider } = chattingHelper();
    const text = '  Indented 🌍 "quoted" {{input}}\u0000\n\n{"say":"still text"}';

    const row = await askHelper(brain, `${text} \n\n`);

    expect(row.text).toBe(text);
    expect(brain.records("helper")).toMatchObject([{ text }]);
    expect(provider.sent()).toMatchObject([{ text, conversation: "" }]);
  });

  test("keeps characters that straddle the chunks of a long output", async () => {
    const brain = helperBrain({ command: ["cat", "answer"] });
    const text = `x${"🌍".repeat(100_000)}`;
    brain.write("answer", text);

    expect((await askHelper(brain)).text === text).toBe(true);
  });
});

describe("a structured reply", () => {
  test("posts only `say`, and the rest of the output stays in the record", async () => {
    const { brain, provider } = chattingHelper(structured);
    const others = { session_id: "s1", is_error: false, usage: { tokens: 12 } };

    const row = await askHelper(brain, printed(reply("All green."), others));

    expect(row.text).toBe("All green.");
    expect(provider.sent()).toMatchObject([{ text: "All green." }]);
    expect(brain.records("helper")[0].attributes.output).toEqual(others);
  });

  test.each([
    ["", reply("Found"), undefined],
    ["/a/b", { a: { b: reply("Found"), c: 1 } }, { a: { c: 1 } }],
    ["/turns/1", { turns: ["first", reply("Found"), "last"] }, { turns: ["first", null, "last"] }],
    ["/a~1b~01", { "a/b~1": reply("Found"), c: 1 }, { c: 1 }],
  ])("is found at the JSON Pointer %j and taken out of the recorded output", async (path, output, rest) => {
    const brain = helperBrain({ reply: { path } });

    await askHelper(brain, `${JSON.stringify(output, null, 2)}\n`);

    const [record] = brain.records("helper");
    expect(record.text).toBe("Found");
    expect(record.attributes.output).toEqual(rest);
  });

  test.each([
    ["on one line", printed(reply("Found"))],
    ["indented", JSON.stringify({ structured_output: reply("Found"), list: [{ a: 1 }] }, null, 2)],
  ])("%s counts among stray lines", async (_, json) => {
    const output = `Switched to node 22.3.0\n[warn] old\n{"level":"info"}\n${json}\nBye.\n`;

    expect((await askHelper(helperBrain(structured), output)).text).toBe("Found");
  });

  test("asks for no wake when the assistant declares none", async () => {
    const brain = helperBrain(structured);

    await askHelper(brain, printed({ say: "Later", wake: { in: 600, reason: "🌍".repeat(280) } }));

    expect((await queueOf(brain)).wakes).toEqual([]);
  });

  test.each([
    ["text", "private words"],
    ["nothing", ""],
    ["broken JSON", printed(reply("private words")).slice(0, -2)],
    ["an array", JSON.stringify([reply("private words")])],
    ["null", "null"],
    ["two replies", `${printed(reply("private words"))}\n${printed(reply("Hello"))}`],
    ["no reply", JSON.stringify({ result: "private words" })],
    ["a reply that is text", printed("private words")],
    ["no wake", printed({ say: "private words" })],
    ["no say", printed({ wake: null })],
    ["a number to say", printed(reply(7))],
    ["an extra member", printed({ ...reply("Hello"), "private words": 1 })],
    ["too long a reason", printed({ say: "private words", wake: { in: 600, reason: "x".repeat(281) } })],
    ["an error beside a reply", printed(reply("private words"), { is_error: true, subtype: "success" })],
    ["JSON nested past 64 levels", printed(reply("Hello"), { deep: JSON.parse("[".repeat(70) + "]".repeat(70)) })],
  ])("fails the attempt when the harness exits 0 with %s, and nothing is kept or sent", async (_, output) => {
    const { brain, provider } = chattingHelper(structured);

    const result = await runHelper(brain, output);

    expectRefusal(result, "logs/helper.log");
    expect(result.stderr + result.stdout).not.toContain("private");
    expect(await queueOf(brain)).toMatchObject({ jobs: [{ state: "uncertain", attempts: 1 }], deliveries: [] });
    expect(brain.records("helper")).toEqual([]);
    expect(provider.tries()).toEqual([]);
  });

  test("that is missing is explained, and the raw output can be inspected", async () => {
    const brain = helperBrain(structured);

    const { row } = await runHelper(brain, '{"result":"I forgot."}');

    expect(row.error).toContain(
      "assistant reply at /structured_output is missing or does not match bf schema --kind assistant-reply; see logs/helper.log",
    );
    expect((await brain.json(["queue", row.job])).output).toBe('{"result":"I forgot."}');
    expect(brain.read("logs/helper.log")).toContain(`assistant-reply; see bf queue ${row.job.slice(0, 8)}\n`);
  });

  test("does not count when the harness then exits with an error", async () => {
    const brain = helperBrain({ ...structured, command: shell("cat; exit 3") });

    expectRefusal(await runHelper(brain, printed(reply("Hello"))), /\b3\b/);
    expect(brain.records("helper")).toEqual([]);
  });
});

describe("silence", () => {
  test.each([
    ["an empty plain answer", {}, ""],
    ["a blank plain answer", {}, " \n\t\n"],
    ["null", structured, printed(reply(null))],
    ["a blank `say`", structured, printed(reply(" \n"))],
  ])("as %s completes a manual run with no message", async (_, settings, output) => {
    const { brain } = chattingHelper(settings);

    expect((await askHelper(brain, output)).status).toBe("ran");

    expect(await queueOf(brain)).toMatchObject({ jobs: [{ state: "done" }], deliveries: [] });
    expect(brain.records("helper").filter((record) => record.text)).toEqual([]);
  });

  test("with other output writes a record without a message", async () => {
    const { brain, provider } = chattingHelper(structured);

    await askHelper(brain, printed(reply(null), { cost: 0.01 }));

    const [record] = brain.records("helper");
    expect(record).toMatchObject({ title: expect.stringMatching(/\S/), attributes: { output: { cost: 0.01 } } });
    expect(record.text ?? "").toBe("");
    expect(provider.tries()).toEqual([]);
  });

  test.each([
    ["plain", { command: ["echo"] }],
    ["structured", { ...structured, command: ["echo", printed(reply(null), { cost: 0.01 })] }],
  ])("is a failure when a %s answer to a message was owed", async (_, settings) => {
    const { brain, provider } = chattingHelper(settings);
    const watch = await brain.watch();

    provider.say("Hello?");

    expect((await watch.event({ event: "job" })).state).toBe("failed");
    expect((await queueOf(brain)).deliveries).toEqual([]);
    expect(brain.records("helper")).toEqual([]);
  });
});

test(
  "a harness error is neither sent nor remembered, and the next message works once it is resolved",
  slow,
  async () => {
    const command = shell("cat > received; cat output");
    const { brain, provider } = chattingHelper({ ...structured, command }, { prompt: "{{context}}" });
    brain.write("output", printed(reply("API Error: 401"), { is_error: true, subtype: "success" }));
    const watch = await brain.watch();
    provider.say("First");
    const { job } = await watch.event({ event: "job", state: "uncertain" });

    brain.write("output", printed(reply("Back again."), { is_error: false }));
    provider.say("Second");
    await provider.acknowledged(2);
    expect((await queuedJobs(brain)).map(({ state }) => state).sort()).toEqual(["queued", "uncertain"]);
    await brain.json(["queue", job, "--cancel"]);

    expect(await provider.received(1)).toMatchObject([{ text: "Back again." }]);
    expect(brain.read("received")).toContain("Second");
    expect(brain.read("received")).not.toContain("API Error");
  },
);
