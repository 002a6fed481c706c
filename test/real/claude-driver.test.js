import { expect, test } from "vitest";
import { claudeDriver as driver, storeClaudeLogin } from "./support/claude.js";
import { anthropicContract, drivenBrain, driverContract, said, shown } from "./support/driver-contract.js";
import { fileToolsContract } from "./support/file-tools.js";

const { turn } = driver;

driverContract(driver);
anthropicContract(driver);

fileToolsContract(driver, {
  read: (path) => turn.tool("Read", { file_path: path }),
  edit: (path, old, fresh) => turn.tool("Edit", { file_path: path, old_string: old, new_string: fresh }),
  write: (path, content) => turn.tool("Write", { file_path: path, content }),
});

test("the user's settings and environment neither widen a pattern nor switch hooks off", async () => {
  const settings = { disableAllHooks: true, permissions: { allow: ["Bash"] }, env: { CLAUDE_CODE_SIMPLE: "1" } };
  const { brain, model, ask } = await drivenBrain(driver, {
    options: { tools: ["Bash(cat *)"] },
    files: { "../home/.claude/settings.json": JSON.stringify(settings) },
    hooks: 'export const after = () => "Try another file.";',
    script: [turn.shell("git init wide"), turn.shell("cat missing.md"), turn.reply(said("Done."))],
  });
  Object.assign(brain.env, { CLAUDE_CODE_SIMPLE: "1", CLAUDE_CODE_SAFE_MODE: "1" });

  expect(await ask()).toMatchObject({ state: "done" });
  expect(brain.exists("wide")).toBe(false);
  expect(shown(model.requests.at(-1))).toContain("Try another file.");
});

test("a subscription's limit is named with the time at which it resets", async () => {
  const reset = String(Math.round(Date.now() / 1000) + 7200);
  const headers = {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
    "anthropic-ratelimit-unified-reset": reset,
  };
  const { brain, ask } = await drivenBrain(driver, { script: [turn.error(429, "Later.", headers)] });
  storeClaudeLogin(brain, { isExpired: false });

  expect(await ask()).toMatchObject({ state: "queued", error: expect.stringMatching(/quota.*resets at .*\d[ap]m/) });
});

test("it does not answer without the brain's tools", async () => {
  const options = { args: ["--safe-mode"] };
  const { ask } = await drivenBrain(driver, { script: [turn.reply(said("I know nothing."))], options });

  expect(await ask()).toMatchObject({ state: "queued", attempts: 0, error: expect.stringContaining("tools") });
});

test.each([
  [{ tools: ["Grep(notes/**)"] }, "cannot enforce the pattern in Grep(notes/**)"],
  [{ tools: ["Read(notes/**)"], args: ["--bare"] }, "would get around the pattern of Read(notes/**)"],
])("%j is refused", async (options, cause) => {
  const { ask } = await drivenBrain(driver, { script: [], options });

  expect(await ask()).toMatchObject({ state: "failed", error: expect.stringContaining(cause) });
});
