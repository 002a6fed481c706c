import { expect, test } from "vitest";
import { createControlled } from "../support/control.js";

test("at its budget a message waits, across a restart, until the budget is raised or local midnight comes", async () => {
  const { brain, provider, harness, edit, ask, replyTo, repliesTo } = createControlled({
    assistant: { budget: { runs_per_day: 1 } },
  });
  const waits = (limit) =>
    `Your message is saved, but must wait: helper has used its budget of ${limit} a day; wait until midnight, or raise it.`;
  brain.env.TZ = "Asia/Tokyo";
  const watch = await brain.watch();
  await ask("one");
  const two = provider.say("two");
  expect(await replyTo(two)).toBe(waits("1 run"));
  await watch.event({ event: "delivery", state: "delivered" }, 2);
  await watch.stop("SIGKILL");

  await brain.watch();
  const three = provider.say("three", { conversation: "elsewhere" });
  expect(await replyTo(three)).toBe(waits("1 run"));
  expect(repliesTo(two)).toHaveLength(1);

  edit((config) => Object.assign(config.assistants.helper.budget, { runs_per_day: 2 }));
  expect(await replyTo(two, 2)).toBe("re: two");
  expect(await replyTo(three, 2)).toBe(waits("2 runs"));
  brain.setClock("2027-03-01T15:00:01Z");
  expect(await replyTo(three, 3)).toBe("re: three");

  expect(harness.inputs()).toEqual(["one", "two", "three"]);
  expect((await brain.json(["status"])).spending).toEqual({ today: { runs: 1, usd: 0 }, month: { runs: 3, usd: 0 } });
});
