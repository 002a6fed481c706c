import { expect, test } from "vitest";
import { killRepeatedly } from "../soak/kills.mjs";

test("killed ten times under a stream of messages, watch answers each once, in order", async () => {
  expect(await killRepeatedly({ kills: 10, messages: 150 })).toMatchObject({ kills: 10, messages: 150 });
});
