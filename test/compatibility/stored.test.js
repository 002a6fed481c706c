import { describe, expect, test } from "vitest";
import { frozenAt } from "../support/faults.js";
import { costOf, openFixture, releasesWith } from "./fixture.js";

const starts = (brain) => brain.lines("starts.jsonl");
const sends = (brain) => brain.lines("sent.jsonl").map(({ text }) => text);
const unfinished = ({ state }) => !["done", "delivered"].includes(state);

/** As a provider may, hands every old message over again. */
function repeatInbox(brain) {
  const time = new Date(brain.now() - 1000).toISOString();
  const messages = JSON.parse(brain.read("inbox.json")).messages.map((message) => ({ ...message, time }));
  brain.write("inbox.json", JSON.stringify({ messages }));
}

describe.each(releasesWith())("what %s stored", (release) => {
  test("is shown whole, and its snapshot rolls back", costOf(release), async () => {
    const { brain, time, listings } = openFixture(release);

    expect(await brain.json(["validate"])).toMatchObject({ valid: true });
    for (const { args, shown } of listings)
      expect(await brain.json(args, frozenAt(Date.parse(time))), args.join(" ")).toMatchObject(shown);

    expect(brain.exists("Brain/preferences/pref-brevity.md")).toBe(true);
    await brain.json(["brain", "rollback", "dream-2027-03-01-120000", "--yes", "--force-rollback"]);
    expect(brain.exists("Brain/preferences/pref-brevity.md")).toBe(false);
    expect(brain.read("Brain/inbox/sig-2027-03-01-brevity.md")).toContain("Shorter.");
  });

  test("goes on where it stopped, and does each thing once", costOf(release), async () => {
    const { brain, owed } = openFixture(release);

    expect(await brain.json(["program", "run", "tally"])).toEqual(owed.program);
    expect([...starts(brain), ...sends(brain)]).toEqual([]);

    brain.advance(2 * 3600);
    repeatInbox(brain);
    await brain.bf(["update"]);
    expect(starts(brain).sort()).toEqual(owed.starts.sort());
    expect(sends(brain).sort()).toEqual(owed.sends.sort().map((text) => expect.stringContaining(text)));

    const uncertain = (await brain.json(["queue"])).jobs.find(({ state }) => state === "uncertain");
    brain.write("mended", "");
    await brain.json(["queue", uncertain.id, "--retry"]);
    await brain.json(["update"]);
    expect(starts(brain).slice(owed.starts.length)).toEqual(owed.startsAfterRetry);
    expect(sends(brain).slice(owed.sends.length)).toEqual(owed.startsAfterRetry.map((input) => `Re: ${input}`));

    const { jobs, deliveries, reminders, wakes } = await brain.json(["queue"]);
    expect([...jobs.filter(unfinished), ...deliveries.filter(unfinished), ...reminders, ...wakes]).toEqual([]);
  });

  test("in a backup is restored, with the unfinished work in doubt", costOf(release), async () => {
    const { brain, backup, listings, owed } = openFixture(release, { withState: false });
    const before = listings.find(({ args }) => args.join(" ") === "queue").shown;
    const states = (rows) => Object.fromEntries(rows.map(({ id, state }) => [id, state]));
    const doubted = (rows) => states(rows.map((row) => (unfinished(row) ? { ...row, state: "uncertain" } : row)));

    await brain.json(["restore", backup]);

    const after = await brain.json(["queue"]);
    expect(states(after.jobs)).toEqual(doubted(before.jobs));
    expect(states(after.deliveries)).toEqual(doubted(before.deliveries));
    expect(after).toMatchObject({ reminders: before.reminders, wakes: before.wakes });
    expect(await brain.json(["program", "run", "tally"])).toEqual(owed.program);
    expect([...starts(brain), ...sends(brain)]).toEqual([]);
  });
});
