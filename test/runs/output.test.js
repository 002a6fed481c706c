// What fuzzing the drivers' readers has found, and what is too large for it.
import { text as textOf } from "node:stream/consumers";
import { expect, test } from "vitest";
import { isSilence } from "../../src/harnesses/drivers/acp/reply.ts";
import { sharedForm } from "../../src/harnesses/drivers/pi-calls.ts";
import { endOf } from "../../src/harnesses/host-bash.ts";
import { causeOf } from "../../src/harnesses/outage.ts";
import { eventFilter, jsonValuesIn } from "../../src/harnesses/output.ts";

const MIB = 1024 * 1024;

test("a value among other lines is found whole, also with a line separator in it", () => {
  const value = { say: "one\u2028two\u2029three" };
  const printed = `Loading…\r${JSON.stringify(value)}\r\n${JSON.stringify(value, null, 2)}\n{\nBye.`;

  expect(jsonValuesIn(printed)).toEqual([value, value]);
});

test("the end of an overlong line is no event, and the next line is", async () => {
  const events = [];
  const filter = eventFilter((event) => void events.push(event));

  filter.write(Buffer.alloc(32 * MIB + 1, "x"));
  filter.end('{"is":"the end"}\n{"is":"the next"}\n');

  expect((await textOf(filter)).slice(-18)).toBe('x{"is":"the end"}\n');
  expect(events).toEqual([{ is: "the next" }]);
});

test("a flood of short lines is passed on in one piece", () => {
  const filter = eventFilter((event) => event);
  const pieces = [];
  filter.on("data", (piece) => pieces.push(piece.length));

  filter.write("\n".repeat(1000));

  return expect.poll(() => pieces).toEqual([1000]);
});

test("long and repetitive words are judged", () => {
  for (const words of ["model ", "hit your ", "spend"]) {
    expect(causeOf({ words: words.repeat(100_000) })).toBe("unknown");
  }
  expect(isSilence(`Well${".".repeat(MIB)} no`)).toBe(false);
});

test("pi's call can be shown though the model gave it no text for a path", () => {
  expect(sharedForm("read", { path: { toString: 1 } })).toEqual({ name: "Read", args: { file_path: "" } });
});

test("the end of a command's output starts with a whole character", () => {
  expect(endOf(`${"🥗".repeat(20_000)}!`)).toMatch(/left out\]\n(?:🥗)+!$/u);
});
