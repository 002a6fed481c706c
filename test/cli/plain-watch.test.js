import { expect, test } from "vitest";
import { createChat } from "../support/chat.js";
import { until } from "../support/wait.js";

test("watch --plain prints a line in words for each event, with no escapes and no private text", async () => {
  const { brain, provider } = createChat();
  const watch = brain.start(["watch", "--plain"]);
  provider.say("private words");
  await until(() => watch.stdout.includes("delivered"));

  const { stdout } = await watch.stop();
  expect(stdout).toMatch(/^(\d{4}-\d\d-\d\d \d\d:\d\d {2}[\x20-\x7e]+\n)+$/);
  expect(stdout).toMatch(/helper: input job \w{8} done\n/);
  expect(stdout).not.toContain("private words");
});
