import { expect, test } from "vitest";
import { expectRefusal, helperBrain } from "../support/one-assistant.js";
import { CONNECTED, DM, GROUP, OWNER, startSlack, TOKENS } from "../support/slack.js";

test("bf channel add slack checks both tokens, pairs by the code, and leaves a working assistant", async () => {
  const slack = await startSlack();
  const brain = helperBrain();
  const [app, bot] = Object.values(TOKENS);
  const add = (...tokens) =>
    brain.start(["channel", "add", "slack", "--api-url", slack.url], { stdin: tokens.join("\n") });
  expectRefusal(await add(bot, app).exited, /app-level token .* is a wrong token/);
  expectRefusal(await add(app, "xoxb-other").exited, /bot token .* is a wrong token/);

  const adding = add(app, bot);
  const [code] = await adding.complaint(/\d{8}/);
  // After five wrong guesses, even the right one fails.
  for (const guess of [..."12345", code]) slack.say(guess, { user: "USTRANGER", channel: "DSTRANGER" });
  slack.say(code, { user: "USTRANGER", channel: GROUP });
  const pairing = slack.say(code);
  expect((await adding.exited).json).toMatchObject({ channel: "slack", owners: [OWNER] });
  expect(pairing.acks).toBe(1);
  expect(brain.read("bf.yaml")).not.toMatch(/xoxb-|xapp-/);

  await (await brain.watch()).event(CONNECTED);
  slack.say("hello");
  expect(await slack.posted()).toMatchObject({ channel: DM, text: expect.stringMatching(/^hello/) });
});
