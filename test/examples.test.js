import { appendFileSync, cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createBrain, repository } from "./support/brain.js";
import { startProcess } from "./support/process.js";
import { slow } from "./support/tags.js";

const examples = join(repository, "examples");

function copyOf(example) {
  const brain = createBrain(null);
  cpSync(join(examples, example), brain.root, { recursive: true });
  return brain;
}

test.each(readdirSync(examples))("the %s example is a valid brain", async (example) => {
  expect(await copyOf(example).json(["validate"])).toMatchObject({ valid: true, problems: [], warnings: [] });
});

describe("the offline example", () => {
  test("answers with the expanded prompt, and records it", slow, async () => {
    const brain = copyOf("offline");

    const { assistants } = await brain.json(["run", "mirror", "--stdin"], { stdin: "What is new?" });

    const [{ text, record }] = assistants;
    expect(text).toMatch(/^You were asked: What is new\?\n\nThe window runs from \d{4}-\S+Z to \d{4}-\S+Z\./);
    expect(JSON.parse(text.split("Context: ")[1])).toMatchObject({ kind: "manual" });
    expect((await brain.json(["read", "memories/mirror"])).items).toMatchObject([{ ref: record }]);
  });

  test("shows why the harness runs", async () => {
    const { assistants } = await copyOf("offline").json(["run", "trigger"]);

    expect(assistants).toMatchObject([{ status: "ran", text: "manual" }]);
  });
});

describe("the messaging example", () => {
  async function runScript(brain, args, stdin) {
    const result = await startProcess([process.execPath, ...args], { cwd: brain.root, env: brain.env, stdin }).exited;
    expect(result).toMatchObject({ code: 0, stderr: "" });
    return result.json;
  }

  const write = (brain, text) => runScript(brain, ["write.mjs", text]);

  function outbox(brain) {
    const names = readdirSync(brain.path("mailbox/outbox"));
    return names.map((name) => brain.read(`mailbox/outbox/${name}`)).sort();
  }

  test("answers each message once, one that came while watch was stopped included", slow, async () => {
    const brain = copyOf("messaging");
    await write(brain, "From before the first start");
    const first = await brain.watch();
    await first.event({ event: "stream" });
    await write(brain, "Good morning");
    await first.event({ event: "delivery", state: "delivered" });
    await first.stop();

    await write(brain, "Still there?");
    const second = await brain.watch();
    await second.event({ event: "delivery", state: "delivered" });

    expect(outbox(brain)).toEqual([
      'You said "Good morning". Earlier messages in this conversation: 0.\n',
      'You said "Still there?". Earlier messages in this conversation: 2.\n',
    ]);
    expect(brain.records("concierge")).toHaveLength(2);
  });

  test("reads a window of the inbox, without strangers and broken lines", async () => {
    const brain = copyOf("messaging");
    await write(brain, "First");
    const [first] = brain.lines("mailbox/inbox.jsonl");
    const stranger = { ...first, id: "stranger", sender: "stranger" };
    const old = { ...first, id: "old", time: "2001-01-01T00:00:00Z" };
    appendFileSync(brain.path("mailbox/inbox.jsonl"), `${JSON.stringify(stranger)}\n{oops\n${JSON.stringify(old)}\n`);
    await write(brain, "Last");

    const { messages } = await brain.json(["channel", "read", "mailbox", "--since", "1h"]);

    expect(messages.map((message) => message.text)).toEqual(["First", "Last"]);
  });

  test("posts the answer of a run by hand", async () => {
    const brain = copyOf("messaging");

    await brain.json(["run", "concierge", "--stdin"], { stdin: "Any news?" });

    expect(outbox(brain)).toEqual(['You said "Any news?". Earlier messages in this conversation: 0.\n']);
  });

  test("keeps one copy of a delivery that is sent twice", async () => {
    const brain = copyOf("messaging");
    const delivery = JSON.stringify({ id: "d1", text: "Hello", conversation: "" });
    const send = () => runScript(brain, ["channels/mailbox.mjs", "send"], delivery);

    await send();

    expect(await send()).toEqual({ id: "d1", conversation: "home" });
    expect(outbox(brain)).toEqual(["Hello\n"]);
  });
});
