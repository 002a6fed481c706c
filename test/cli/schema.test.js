import { expect, test } from "vitest";
import { z } from "zod";
import { createBrain } from "../support/brain.js";
import { expectRefusal, helperBrain } from "../support/one-assistant.js";

/** Prints a schema outside any brain, and gives it with a function that checks a value against it. */
async function printedSchema(...flags) {
  const schema = await createBrain(null).json(["schema", ...flags]);
  const checker = z.fromJSONSchema(schema);
  return { schema, accepts: (value) => checker.safeParse(value).success };
}

test("the default schema describes bf.yaml as people write it", async () => {
  const { schema, accepts } = await printedSchema();
  const withHelper = (settings) => {
    const helper = { prompt: "prompts/helper.md", command: ["cat"], ...settings };
    return { version: 8, name: "test", assistants: { helper } };
  };

  expect(schema).toEqual((await printedSchema("--kind", "brain")).schema);
  expect(schema.required).toEqual(["version", "name"]);
  expect(accepts(withHelper({ timeout: "5m" }))).toBe(true);
  expect(accepts(withHelper({ timeout: 300, idempotent: ["wake"] }))).toBe(true);
  expect(accepts(withHelper({ timout: 300 }))).toBe(false);
  expect(accepts(withHelper({ command: "cat" }))).toBe(false);
});

test("a reply has both say and wake, either may be null, and nothing else is allowed", async () => {
  const { accepts } = await printedSchema("--kind", "assistant-reply");

  expect(accepts({ say: null, wake: null })).toBe(true);
  expect(accepts({ say: "Soon", wake: { in: 600, reason: "x".repeat(280) } })).toBe(true);
  expect(accepts({ say: "Soon", wake: { in: 600, reason: "x".repeat(281) } })).toBe(false);
  expect(accepts({ say: "Soon", wake: { in: 600 } })).toBe(false);
  expect(accepts({ say: "Soon" })).toBe(false);
  expect(accepts({ wake: null })).toBe(false);
  expect(accepts({ say: null, wake: null, mood: "fine" })).toBe(false);
});

test("the reply's schema does not name draft 2020-12, which Claude Code refuses", async () => {
  const { schema } = await printedSchema("--kind", "assistant-reply");

  expect(JSON.stringify(schema)).not.toContain("2020-12");
});

test("--assistant must name an assistant", async () => {
  const result = await helperBrain().bf(["schema", "--kind", "assistant-reply", "--assistant", "nobody"]);

  expectRefusal(result, /nobody/);
});
