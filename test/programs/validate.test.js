import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { agentSource, mainSource } from "../support/chat-program.js";

test("bf validate names each file and export that would not run", async () => {
  const brain = createBrain(
    {},
    {
      "hooks/guard.ts": "",
      "programs/chat/main.ts": mainSource(agentSource("helper")),
      "programs/chat/hooks/stop.ts": "export const finished = () => {};",
      "programs/chat/agents/hooks/guard.ts": "",
      "programs/empty/hooks/gaurd.ts": "",
      "programs/strict/main.ts": mainSource(agentSource("helper")),
      "programs/strict/hooks/tools.ts": "\nexport const before = (;",
    },
  );
  const { code, json } = await brain.bf(["validate"]);
  expect(code).toBe(1);
  const expected = [
    /^hooks is never opened/,
    /^programs\/chat\/agents\/hooks is never opened/,
    /^programs\/chat\/hooks\/stop.ts: the export finished is not a hook point/,
    /^programs\/chat\/main.ts exports no handle/,
    /^programs\/empty\/hooks\/gaurd.ts is not a hook point/,
    /^programs\/empty\/main.ts is missing/,
    /^programs\/strict\/hooks\/tools.ts:2: SyntaxError/,
    /^programs\/strict\/main.ts: strict.helper has a command/,
  ];
  expect(json.problems.map(({ error }) => error).sort()).toEqual(expected.map((error) => expect.stringMatching(error)));
  for (const problem of json.problems)
    expect(problem).toEqual({ file: problem.error.split(/[ :]/)[0], error: problem.error });
});
