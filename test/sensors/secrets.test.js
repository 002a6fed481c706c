import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/load.ts";
import { createChat } from "../support/chat.js";
import { expectRefusal, shell } from "../support/one-assistant.js";
import { slow } from "../support/tags.js";

const naming = (output) => ({
  command: shell(`echo "$WANTED,$OTHER" >> seen.txt; echo '${output}'`),
  secrets: ["WANTED"],
});

test("a sensor, a routine and a gate get only the secrets that they name, and do not start without", slow, async () => {
  const { brain } = createChat({
    sensors: { feed: { ...naming("[]"), refresh: "1h" } },
    routines: { tidy: { ...naming(""), refresh: "1h" } },
    assistant: { inputs: [], schedules: { look: { every: "1h", gate: naming('{"events":[]}') } } },
  });

  const { warnings } = await brain.json(["validate"]);
  expect(warnings.filter((line) => line.includes("the secret WANTED is not set"))).toHaveLength(3);
  expectRefusal(await brain.bf(["collect", "feed"]), /sensor feed: the secret WANTED is not set; add a line/);
  expect(brain.exists("seen.txt")).toBe(false);

  writeFileSync(join((await brain.json(["status"])).state_dir, "secrets.env"), "WANTED=one\nOTHER=two\n");
  brain.advance(61);
  await brain.json(["update"]);
  expect(brain.read("seen.txt")).toBe("one,\n".repeat(3));
});

test.for([
  ["{}", /command: is required; add it, or one of .*git/],
  ["{ command: [a], git: { path: . } }", /git: cannot be used together with command/],
  ["{ git: { path: . }, mode: snapshot }", /mode: goes with command/],
  ["{ git: { path: . }, secrets: [A] }", /secrets: goes with command/],
  ["{ git: { path: . }, ahead: 1d }", /ahead: goes with calendar/],
  ["{ command: [a], secrets: [hunter-2] }", /must name a variable/],
])("the sensor %s is refused", ([sensor, cause]) => {
  expect(() => parseConfig(`version: 8\nname: test\nsensors:\n  one: ${sensor}\n`)).toThrow(cause);
});
