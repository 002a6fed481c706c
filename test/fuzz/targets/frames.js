import assert from "node:assert/strict";
import { splitFrames } from "../../../src/channels/script/frames.ts";

const LONGEST_FRAME = 64;

async function* chunksOf(bytes, size) {
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}

export default {
  "a script channel's lines": {
    pieces: ["\n", "\r\n", '{"id":"1"}', "a long line of words, ".repeat(3)],
    limit: 64 * 1024,
    async check(text, number) {
      const bytes = Buffer.from(text);
      const lines = bytes.toString("latin1").split("\n");
      if (lines.at(-1) === "") lines.pop();

      const frames = [];
      for await (const frame of splitFrames(chunksOf(bytes, 1 + (number % 5000)), LONGEST_FRAME)) {
        frames.push([frame.bytes.toString("latin1"), frame.oversized]);
      }

      const expected = lines.map((line) => [line.slice(0, LONGEST_FRAME), line.length > LONGEST_FRAME]);
      assert.deepEqual(frames, expected);
    },
  },
};
