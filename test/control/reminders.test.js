import { expect, test } from "vitest";
import { createReminding, HOUR } from "../support/control.js";
import { slow } from "../support/tags.js";
import { until } from "../support/wait.js";

test("two reminders of one chat both arrive, once, across a kill and a restart, with no harness start", async () => {
  const { brain, provider, ask, replies, starts, context, reminded, queue } = createReminding();
  const thread = { conversation: "home/7" };
  brain.env.TZ = "Asia/Tokyo";
  let watch = await brain.watch();

  replies({ remind: [{ at: "2027-03-01T22:00", text: "Tea" }] });
  await ask("tea at ten", thread);
  replies({ remind: [{ at: "2027-03-01T14:00:00Z", text: "Bed" }] });
  await ask("bed at eleven", thread);
  expect(context()).toMatchObject({
    now: expect.stringMatching(/^2027-03-01T21:00:\d\d\+09:00$/),
    timezone: "Asia/Tokyo",
    reminders: [{ id: expect.any(String), at: "2027-03-01T22:00:00+09:00", text: "Tea" }],
  });
  expect(await ask("/reminders", thread)).toBe("- 2027-03-01 22:00: Tea\n- 2027-03-01 23:00: Bed");
  await watch.event({ event: "delivery", state: "delivered" }, 3);
  await watch.stop("SIGKILL");

  const listed = ["13", "14"].map((hour) => ({ assistant: "helper", due: `2027-03-01T${hour}:00:00.000000Z` }));
  expect((await queue()).reminders).toMatchObject(listed);
  expect((await brain.json(["agenda"])).reminders).toMatchObject(listed);
  brain.advance(1.5 * HOUR);
  watch = await brain.watch();
  await watch.event({ event: "delivery", state: "delivered" });
  await watch.stop("SIGKILL");
  brain.setClock("2027-03-01T14:00:00Z");
  await brain.watch();
  await provider.received(5);

  expect(await ask("/reminders", thread)).toBe("No reminder is waiting.");
  expect(reminded()).toMatchObject([
    { ...thread, reply_to: "m1", text: "Reminder (late: it was due at 2027-03-01 22:00): Tea" },
    { ...thread, reply_to: "m2", text: "Reminder: Bed" },
  ]);
  expect(starts()).toBe(2);
});

test("reminders and scripts go by the brain's zone, and by the machine's once that key is removed", slow, async () => {
  const sensors = { zone: { command: ["sh", "-c", `printf '"%s"\\n' "$TZ" >>zones.jsonl`], refresh: "1h" } };
  const { brain, ask, replies, queue } = createReminding({ timezone: "Asia/Kolkata", sensors });
  brain.env.TZ = "Asia/Tokyo";
  const watch = await brain.watch();
  await watch.event({ sensor: "zone", status: "ran" });

  replies({ remind: [{ at: "2027-03-01T22:00", text: "Tea" }] });
  await ask("tea at ten");
  expect((await queue()).reminders).toMatchObject([{ due: "2027-03-01T16:30:00.000000Z" }]);
  expect(await ask("/reminders")).toBe("- 2027-03-01 22:00: Tea");

  brain.write("bf.yaml", brain.read("bf.yaml").replace(/^timezone:.*\n/m, ""));
  await until(async () => (await ask("/reminders")) === "- 2027-03-02 01:30: Tea");
  brain.advance(1.5 * HOUR);
  await watch.event({ sensor: "zone", status: "ran" }, 2);
  expect(brain.lines("zones.jsonl")).toEqual(["Asia/Kolkata", "Asia/Tokyo"]);
});
