import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { codexDriver, connectCodex } from "./support/codex.js";
import { codexContract } from "./support/codex-contract.js";
import { said } from "./support/driver-contract.js";
import { turn } from "./support/responses.js";

codexContract(codexDriver);

test("the assistant that init writes answers, and names a missing key", async () => {
  const brain = createBrain(null);
  await connectCodex(brain, [
    turn.structured({ ...said("Ahoy."), feedback: [], applied: [], remind: [], unremind: [] }),
  ]);
  await brain.json(["init"]);
  const run = (env) => brain.bf(["run", "assistant", "--stdin"], { stdin: "Hello.", env });

  expect((await run()).json.assistants).toMatchObject([{ text: "Ahoy." }]);
  const { json } = await run({ MOCK_KEY: "" });
  expect(json.assistants).toMatchObject([{ text: null, error: expect.stringContaining("no valid login") }]);
});
