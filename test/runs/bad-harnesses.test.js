import { expect, onTestFinished, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { channelConfig, openProvider } from "../support/channel.js";
import {
  askHelper,
  chattingHelper,
  expectRefusal,
  helperBrain,
  node,
  runHelper,
  shell,
} from "../support/one-assistant.js";
import { queueOf } from "../support/queue-file.js";
import { slow } from "../support/tags.js";
import { isAlive } from "../support/wait.js";

test.each([
  ["is absent", { command: ["absent-harness"] }, "failed", /absent-harness/],
  ["is not executable", { command: ["./bf.yaml"] }, "failed", /bf\.yaml/],
  ["exits with an error", { command: shell("cat; cat bf.yaml >&2; exit 7") }, "uncertain", /\b7\b.*logs\/helper\.log/],
  ["is killed", { command: shell("cat; kill -KILL $$") }, "uncertain", /KILL/],
  ["hangs", { command: shell("cat; sleep 600"), timeout: "1s" }, "uncertain", /time/],
  ["hangs with stdout closed", { command: shell("exec >&- 2>&-; sleep 600"), timeout: 1 }, "uncertain", /time/],
  ["floods", { command: ["yes", "private"] }, "uncertain", /max_bytes/],
  ["prints invalid UTF-8", { command: ["printf", "private \\377\\376"] }, "uncertain", /UTF-8/],
  ["stops inside a character", { command: ["printf", "private \\360\\237"] }, "uncertain", /UTF-8/],
])("a harness that %s gives one line, and its job waits for a person", async (_, settings, state, cause) => {
  const { brain } = chattingHelper(settings);

  const result = await runHelper(brain, "private words");

  expectRefusal(result, cause);
  expect(result.stderr + result.stdout).not.toContain("private");
  expect(result.json).toMatchObject({
    ok: false,
    assistants: [{ status: "failed", error: expect.stringMatching(cause) }],
  });
  expect(await brain.json(["queue", result.row.job])).toMatchObject({ state, input: "private words" });
  expect((await queueOf(brain)).deliveries).toEqual([]);
  expect(brain.records("helper")).toEqual([]);
});

test("max_bytes allows exactly that many bytes", async () => {
  const brain = helperBrain({ max_bytes: 10 });

  expect((await askHelper(brain, "é".repeat(5))).text).toBe("ééééé");
  expectRefusal(await runHelper(brain, `${"é".repeat(5)}x`), /max_bytes/);
});

test("the longest timeout does not overflow and fire at once", async () => {
  const brain = helperBrain({ timeout: "24d", command: node("console.log('in time')") });

  expect((await askHelper(brain)).text).toBe("in time");
});

test("a harness that ignores a long prompt still answers", async () => {
  const brain = helperBrain({ command: ["echo", "unread"] });

  expect((await askHelper(brain, "x".repeat(120_000))).text).toBe("unread");
});

test("a child that holds stdout open delays nothing, and is ended", slow, async () => {
  const brain = helperBrain({ command: shell("sleep 600 & echo $!") });

  const { text: pid } = await askHelper(brain);

  expect(pid).toMatch(/^\d+$/);
  expect(isAlive(pid)).toBe(false);
});

test("a child that left the process group delays nothing either, and lives on", async () => {
  const detach = `const child = child_process.spawn("sleep", ["120"], { detached: true, stdio: "inherit" });
    child.unref();
    fs.writeFileSync("pid", child.pid + "\\n");
    console.log("started");`;
  const brain = helperBrain({ command: node(detach) });

  const { text } = await askHelper(brain);

  const [pid] = brain.lines("pid");
  onTestFinished(() => process.kill(pid));
  expect(text).toBe("started");
  expect(isAlive(pid)).toBe(true);
});

test("broken harnesses stop no other assistant", async () => {
  const inputs = [{ channel: { name: "chat", mode: "stream" } }];
  const listening = (command) => ({ prompt: "prompt.md", command, inputs });
  const assistants = {
    absent: listening(["absent-harness"]),
    flooding: listening(["yes"]),
    garbled: listening(["printf", "\\377"]),
    sound: listening(["echo", "Still here."]),
  };
  const brain = createBrain({ channels: { chat: channelConfig() }, assistants }, { "prompt.md": "{{input}}" });
  const provider = openProvider(brain);
  await brain.watch();

  provider.say("First");
  provider.say("Second");

  expect(await provider.received(2)).toMatchObject([{ text: "Still here." }, { text: "Still here." }]);
});
