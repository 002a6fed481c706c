import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { CORRECTION, remark } from "../support/pupil.js";
import { blocksOf, turn } from "./support/anthropic.js";
import { connectClaude } from "./support/claude.js";

const answer = (members) =>
  turn.structured({ say: "Noted.", wake: null, feedback: [], applied: [], remind: [], unremind: [], ...members });

test("Claude Code, in a new brain, learns a rule from three corrections and reports applying it", async () => {
  const brain = createBrain(null);
  const corrected = answer({ feedback: [remark()] });
  const obeying = answer({ applied: [{ preference: "pref-no-emoji", result: "applied" }] });
  const model = await connectClaude(brain, [corrected, corrected, corrected, obeying]);
  const tell = (stdin) => brain.json(["run", "assistant", "--stdin"], { stdin });
  await brain.json(["init", "."]);

  for (let time = 0; time < 3; time += 1) await tell(CORRECTION);
  await brain.json(["update"]);
  await tell("What is on today?");

  expect(model.requests).toHaveLength(4);
  const request = model.requests.at(-1);
  const replyTool = request.body.tools.find((tool) => tool.name === "StructuredOutput");
  expect(replyTool.input_schema.required).toEqual(["say", "wake", "feedback", "applied", "remind", "unremind"]);
  const texts = blocksOf(request, "text").map((block) => block.text);
  expect(texts).toContainEqual(expect.stringMatching(/pref-no-emoji .*: Write without emoji/));
  const { signals, evidence } = await brain.json(["brain", "why", "pref-no-emoji", "--json"]);
  expect(signals).toHaveLength(3);
  expect(evidence).toMatchObject([{ result: "applied" }]);
});
