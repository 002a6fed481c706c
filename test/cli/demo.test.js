import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { helperBrain, install, shell } from "../support/one-assistant.js";

test("the demo follows a message to its delivery, admits its stand-in, and says how to start", async () => {
  const { code, stdout, stderr } = await createBrain(null).bf(["demo"]);

  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(/stand-in/i);
  expect(stdout).toMatch(/acknowledged.*answered.*recorded.*delivered.*bf(\.js)? init/is);
});

test("the demo starts no installed harness and leaves nothing behind, even inside a brain", async () => {
  const brain = helperBrain({ command: shell("echo > started") });
  install(brain, "claude", `echo > "${brain.path("started")}"`);
  const temporary = join(brain.scratch, "tmp");
  mkdirSync(temporary);

  const { code } = await brain.bf(["demo"], { env: { TMPDIR: temporary, BF_BRAIN: brain.root } });

  expect(code).toBe(0);
  expect(readdirSync(brain.root).sort()).toEqual(["bf.yaml", "prompts"]);
  expect(readdirSync(brain.env.HOME)).toEqual([]);
  expect(readdirSync(temporary)).toEqual([]);
});
