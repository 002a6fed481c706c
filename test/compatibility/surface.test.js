import { expect, test } from "vitest";
import { api, commands, configuration, mcp, output, routes } from "./gather.js";
import { fieldLines, lost, schemaLines } from "./lines.js";
import { expectKept } from "./released.js";

const gatherers = Object.entries({ api, commands, configuration, mcp, output, routes });

test.each(gatherers)("nothing in surface/%s.txt is lost", (name, gather) => expectKept(name, gather));

test("an addition passes, while a removal, another type or a key that became required is a loss", () => {
  const printed = (value) => fieldLines("$", value);
  const released = printed({ jobs: [{ id: "a", error: null }] });
  expect(lost(released, printed({ jobs: [{ id: "b", error: "late", age: 1 }] }))).toEqual([]);
  expect(lost(released, printed({ jobs: [{ id: "b" }] }))).toEqual(["$.jobs[].error"]);
  expect(lost(released, printed({ jobs: [{ id: 1, error: null }] }))).toEqual(["$.jobs[].id (string)"]);

  const accepted = (modes, required) => schemaLines("", { properties: { mode: { enum: modes } }, required });
  expect(lost(accepted(["read"], ["mode"]), accepted(["read", "stream"], []))).toEqual([]);
  expect(lost(accepted(["read", "stream"], []), accepted(["read"], ["mode"]))).toEqual([
    ".mode (optional)",
    '.mode = "stream"',
  ]);
});
