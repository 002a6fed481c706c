import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { install } from "../support/one-assistant.js";

test("an outage uses no attempt, and the job is answered once it is over", async () => {
  const assistants = { helper: { prompt: "prompt.md", harness: "claude", tools: ["Bash"] } };
  const brain = createBrain({ assistants }, { "prompt.md": "{{input}}" });
  install(brain, "claude", "cat > /dev/null; cat result.json");
  brain.write("result.json", JSON.stringify({ is_error: true, api_error_status: 401, num_turns: 1 }));

  await brain.bf(["chat", "--assistant", "helper", "--stdin"], { stdin: "Hello." });
  const watch = await brain.watch();
  expect(await watch.event({ event: "job" })).toMatchObject({
    state: "queued",
    attempts: 0,
    error: expect.stringContaining("login"),
  });

  brain.write("result.json", JSON.stringify({ structured_output: { say: "Back again.", wake: null } }));
  brain.advance(301);
  expect(await watch.event({ event: "job", state: "done" })).toMatchObject({ attempts: 1 });
});

test("a bridge that gets no answer by its deadline denies", async () => {
  const brain = createBrain();
  const BF_BRIDGE = join(brain.scratch, "bridge");
  const silent = createServer((socket) => socket.resume()).listen(BF_BRIDGE);
  onTestFinished(() => silent.close());
  await once(silent, "listening");

  const result = await brain.bf(["bridge", "--deadline", "1"], { stdin: "{}", env: { BF_BRIDGE } });

  expect(result).toMatchObject({ code: 2, stdout: "" });
});
