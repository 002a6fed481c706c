import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { createBrain } from "./brain.js";
import { channelConfig, openProvider } from "./channel.js";
import { queueOf } from "./queue-file.js";

export const shell = (script) => ["sh", "-c", script];
export const node = (script) => ["node", "-e", script];

/** A brain whose one assistant is `helper`. By default it answers with its prompt, which is its input. */
export function helperBrain(settings = {}, { prompt = "{{input}}", ...config } = {}) {
  const helper = { prompt: "prompts/helper.md", command: ["cat"], ...settings };
  return createBrain({ ...config, assistants: { helper } }, { "prompts/helper.md": prompt });
}

/** The same, listening and posting to the channel `chat`, whose far side is `provider`. */
export function chattingHelper(settings = {}, options = {}) {
  const inputs = [{ channel: { name: "chat", mode: "stream" } }];
  const brain = helperBrain({ inputs, post: "chat", ...settings }, { channels: { chat: channelConfig() }, ...options });
  return { brain, provider: openProvider(brain) };
}

/** Runs `helper` by hand, and adds its `row` of the reply to the result. */
export async function runHelper(brain, stdin = "hello", { flags = [], ...options } = {}) {
  const result = await brain.bf(["run", "helper", "--stdin", ...flags], { stdin, ...options });
  return { ...result, row: result.json?.assistants[0] };
}

/** The row of a run of `helper` that must succeed. */
export async function askHelper(brain, stdin, options) {
  const result = await runHelper(brain, stdin, options);
  expect(result).toMatchObject({ code: 0, stderr: "" });
  return result.row;
}

export async function queuedJobs(brain) {
  return (await queueOf(brain)).jobs;
}

/** A command ended with `code` and explained itself in one line. */
export function expectRefusal(result, cause, code = 1) {
  expect(result.stderr).toMatch(/^bf: [^\n]+\n$/);
  expect(result.stderr).toMatch(cause);
  expect(result.code).toBe(code);
}

/** Puts a shell script on the brain's PATH. */
export function install(brain, name, script) {
  writeFileSync(join(brain.bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}
