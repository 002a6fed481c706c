import { expect, test } from "vitest";
import { createChatProgram } from "../support/chat-program.js";
import { isAlive, until } from "../support/wait.js";

test("bf validate accepts a sound program, calls nothing in it and leaves no host behind", async () => {
  const { brain } = createChatProgram({
    "hooks/_shared.ts": "export const words = [];",
    "hooks/guard.ts": `import fs from "node:fs";
      fs.writeFileSync("host", String(process.pid));
      setInterval(() => {}, 1000);
      export const onInput = () => fs.writeFileSync("called", "");`,
  });
  expect(await brain.json(["validate"])).toMatchObject({ valid: true, problems: [] });
  expect(brain.exists("called")).toBe(false);
  await until(() => !isAlive(brain.read("host")));
});
