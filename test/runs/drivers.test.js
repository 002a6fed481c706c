import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createBrain } from "../support/brain.js";

test("a bridge that gets no answer by its deadline denies", async () => {
  const brain = createBrain();
  const BF_BRIDGE = join(brain.scratch, "bridge");
  const silent = createServer((socket) => socket.resume()).listen(BF_BRIDGE);
  onTestFinished(() => silent.close());
  await once(silent, "listening");

  const result = await brain.bf(["bridge", "--deadline", "1"], { stdin: "{}", env: { BF_BRIDGE } });

  expect(result).toMatchObject({ code: 2, stdout: "" });
});
