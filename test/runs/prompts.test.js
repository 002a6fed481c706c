import { rmSync } from "node:fs";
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
import { slow } from "../support/tags.js";
import { until } from "../support/wait.js";

const keepPrompt = shell("cat > received; echo noted");
const utc = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z$/;
const awkward = `"double" 'single' \`tick\` \\n $& $1 $$ $(echo x) {{input}} {{context}} {{schema}} {{home}} 👩‍👩‍👧 e\u0301\r\n\tend`;

/** The prompt that a harness receives on stdin from a manual run. */
async function received(prompt, input) {
  const brain = helperBrain({ command: keepPrompt }, { prompt });
  await (input === undefined ? brain.json(["run", "helper"]) : askHelper(brain, input));
  return brain.read("received");
}

/** The prompt that a harness receives on stdin for a streamed message. */
async function receivedForMessage(prompt, text) {
  const { brain, provider } = chattingHelper({ command: keepPrompt }, { prompt });
  await brain.watch();
  const message = provider.say(text);
  await provider.received(1);
  return { message, prompt: brain.read("received") };
}

describe("placeholders", () => {
  test("are replaced wherever they stand, and any other {{word}} stays text", async () => {
    const prompt = "{{input}}, {{input}} {{weather}} {{constructor}} {{ input }} {{INPUT}} {{";

    expect(await received(prompt, "hi")).toBe("hi, hi {{weather}} {{constructor}} {{ input }} {{INPUT}} {{");
  });

  test("are replaced once, so that input arrives exactly as sent", async () => {
    const input = `  ${awkward}\u0000after NUL\n\n`;

    expect(await received("<{{input}}>", input)).toBe(`<${input}>`);
  });

  test("leave a message's text exactly as sent too", async () => {
    const text = `${awkward}\u0000after NUL`;

    const { prompt } = await receivedForMessage("<{{input}}> {{context}}", text);

    expect(prompt.slice(0, text.length + 2)).toBe(`<${text}>`);
  });

  test("give a manual run the last 24 hours, in UTC", async () => {
    const brain = helperBrain({}, { prompt: "{{start}} {{end}}" });
    brain.setClock("2026-09-02T12:00:00Z");

    const { assistants } = await brain.json(["run", "helper"], { env: { TZ: "Asia/Tokyo" } });

    const [start, end] = assistants[0].text.split(" ");
    expect([start, end]).toEqual([expect.stringMatching(utc), expect.stringMatching(utc)]);
    expect(end).toMatch(/^2026-09-02T12:00/);
    expect(Date.parse(end) - Date.parse(start)).toBe(86_400_000);
  });
});

describe("the context", () => {
  test("of a manual run holds its kind and window, and nothing that does not apply", async () => {
    const context = JSON.parse(await received("{{context}}"));

    expect(context).toEqual({ kind: "manual", start: expect.stringMatching(utc), end: expect.stringMatching(utc) });
  });

  test("of a message holds its channel, its sender and, when the prompt omits {{input}}, its text", slow, async () => {
    const { message, prompt } = await receivedForMessage("{{context}}", awkward);

    const context = JSON.parse(prompt);
    const { time, ...fields } = message;
    expect(context).toMatchObject({ kind: "input", channel: "chat", message: fields });
    expect(Date.parse(context.start)).toBe(Date.parse(time));
    expect(Object.keys(context).filter((key) => ["schedule", "events", "wake"].includes(key))).toEqual([]);
  });

  test("does not repeat the text that {{input}} shows", slow, async () => {
    const { prompt } = await receivedForMessage("{{input}}\n{{context}}", "only once");

    expect(prompt.match(/only once/g)).toHaveLength(1);
    expect(JSON.parse(prompt.split("\n")[1]).message.sender).toBe("owner");
  });

  test("is appended to a prompt that omits it when the run answers a message", async () => {
    const { prompt } = await receivedForMessage("Be brief.", "What time is it?");

    expect(prompt).toMatch(/^Be brief\.\n/);
    expect(JSON.parse(prompt.slice(prompt.indexOf("{"))).message.text).toBe("What time is it?");
  });

  test("is not appended for a manual run", async () => {
    expect(await received("Be brief.")).toBe("Be brief.");
  });

  test("carries manual input that the prompt has no place for", async () => {
    expect(await received("Be brief.", "What time is it?")).toContain("What time is it?");
  });
});

describe("arguments", () => {
  const keepArguments = (...args) => [...shell(`cat > stdin; printf '%s' "$1" > argument; echo noted`), "sh", ...args];

  test("take the prompt at {{prompt}}, untouched by any shell, and stdin is then closed", async () => {
    const brain = helperBrain({ command: keepArguments("--ask={{prompt}}") });

    await askHelper(brain, `${awkward} {{prompt}}`);

    expect(brain.read("argument")).toBe(`--ask=${awkward} {{prompt}}`);
    expect(brain.read("stdin")).toBe("");
  });

  test("take a prompt of the largest size", async () => {
    const brain = helperBrain({ command: keepArguments("{{prompt}}") });

    await askHelper(brain, "x".repeat(120_000));

    expect(brain.read("argument")).toHaveLength(120_000);
  });

  test("cannot carry NUL, which is said without starting the harness or quoting the text", async () => {
    const brain = helperBrain({ command: keepArguments("{{prompt}}") });

    const result = await runHelper(brain, "private\u0000words");

    expectRefusal(result, /NUL/);
    expect(result.stderr).not.toContain("private");
    expect(brain.exists("argument")).toBe(false);
  });

  test("take the reply's schema at {{schema}} as compact JSON, and the prompt stays on stdin", async () => {
    const brain = helperBrain({ command: keepArguments("{{schema}}") });

    await askHelper(brain, "hello");

    expect(brain.read("argument")).toBe(JSON.stringify(await brain.json(["schema", "--kind", "assistant-reply"])));
    expect(brain.read("stdin")).toBe("hello");
  });

  test("take the brain, the home and the window, but never a message", async () => {
    const command = keepArguments("{{brain}} {{home}} {{start}} {{end}} {{input}} $HOME *");
    const brain = helperBrain({ command }, { prompt: "{{start}} {{end}}" });

    await askHelper(brain, "hello");

    const window = brain.read("stdin").split("\n")[0];
    expect(brain.read("argument")).toBe(`${brain.root} ${brain.env.HOME} ${window} {{input}} $HOME *`);
  });
});

describe("the limit of 120,000 bytes", () => {
  test("counts bytes of the expanded prompt, and refuses one more before the harness starts", async () => {
    const brain = helperBrain({ command: keepPrompt }, { prompt: "{{input}}{{input}}" });

    expectRefusal(await runHelper(brain, `${"é".repeat(30_000)}x`), /120,?000/);
    expect(brain.exists("received")).toBe(false);

    await askHelper(brain, "é".repeat(30_000));
    expect(Buffer.byteLength(brain.read("received"))).toBe(120_000);
  });

  test("refuses a prompt that would multiply its input past any memory", async () => {
    const brain = helperBrain({}, { prompt: "{{input}}".repeat(10_000) });

    expectRefusal(await runHelper(brain, "x".repeat(100_000)), /120,?000/);
  });

  test("makes a message a failed job, which holds its conversation until it is cancelled", slow, async () => {
    const { brain, provider } = chattingHelper({ command: ["echo", "noted"] }, { prompt: "{{input}}".repeat(4) });
    await brain.watch();
    provider.say("x".repeat(31_000));
    const next = provider.say("short");
    await provider.acknowledged(2);

    const failed = await until(async () => (await queuedJobs(brain)).find((job) => job.state === "failed"));
    expect(failed.error).toMatch(/120,?000/);
    expect(provider.sent()).toEqual([]);

    await brain.json(["queue", failed.id, "--cancel"]);
    expect(await provider.received(1)).toMatchObject([{ text: "noted", conversation: next.conversation }]);
  });
});

describe("a prompt file", () => {
  test.each([
    ["with a BOM", "\uFEFFCafé {{input}}"],
    ["as UTF-16", Buffer.from("\uFEFFCafé {{input}}", "utf16le")],
  ])("saved %s reads like a clean one", async (_, prompt) => {
    expect(await received(prompt, "hi")).toBe("Café hi");
  });

  test("that is missing is named with its remedy, and no job is made", async () => {
    const brain = helperBrain();
    rmSync(brain.path("prompts/helper.md"));

    const result = await runHelper(brain);

    expectRefusal(result, "prompts/helper.md: cannot read assistant helper's prompt; restore it or correct bf.yaml");
    expect(await queuedJobs(brain)).toEqual([]);
  });
});
