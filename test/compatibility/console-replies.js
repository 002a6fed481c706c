import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { consoleAt } from "../support/console.js";
import { frozenAt } from "../support/faults.js";
import { saveReminders } from "../support/saved-schedules.js";
import { until } from "../support/wait.js";
import { chatLines } from "./console-chats.js";
import { planLines } from "./console-plans.js";
import { recording } from "./console-recording.js";
import { FIRST_RELEASE, openFixture } from "./fixture.js";

/** The fields of each reply of the console. On the way, each released request must have its effect. */
export async function consoleReplies() {
  return [...(await fixtureLines()), ...(await chatLines()), ...(await planLines())];
}

async function fixtureLines() {
  const { brain, time, listings } = openFixture(FIRST_RELEASE);
  fs.cpSync(join(import.meta.dirname, "seed-channels/programs/chat"), brain.path("programs/chat"), { recursive: true });
  brain.write("memories/parcels/damaged.json", "{");
  // With the provider down and the clock stopped, the unfinished work stays as it is.
  brain.write("offline", "");
  const watch = await brain.watch(["--web", "0"], frozenAt(Date.parse(time)));
  const { jobs, deliveries } = listings[0].shown;
  const idOf = (rows, wanted) => rows.find(({ state }) => state === wanted).id;
  const ids = {
    DONE: idOf(jobs, "done"),
    UNCERTAIN: idOf(jobs, "uncertain"),
    PENDING: idOf(deliveries, "pending"),
    DELIVERED: idOf(deliveries, "delivered"),
  };
  const { ask, get, lines } = recording(consoleAt((await watch.event({ event: "console" })).url), ids);

  await look(ask);
  await chat(ask, get);
  await resolve(ask, get, brain, ids);
  await changeRule(ask);
  await dropSchedule(ask, brain);
  return lines;
}

async function look(ask) {
  const items = ["DONE", "UNCERTAIN", "PENDING", "DELIVERED", "missing"].map((id) => `queue/${id}`);
  const refs = ["parcels:p1", "memories", "memories/helper", "today", "notes"].map((ref) => `read?ref=${ref}`);
  const views = ["overview", "chats", "chat?channel=chat&conversation=shed", "queue", "agenda", "search?q=parcel"];
  for (const path of [...views, ...items, ...refs, "preferences", "preferences/brevity"]) await ask(`GET /api/${path}`);
  const sends = ["activity?kind=send", "activity/DELIVERED", "activity/DELIVERED/cause"];
  for (const path of sends) await ask(`GET /api/${path}`);

  expect(await ask("GET /api/chats?limit=1")).toMatchObject({ chats: [{}], hasMore: true });
  expect((await ask("GET /api/queue?limit=1")).jobs.length).toBeLessThan((await ask("GET /api/queue")).jobs.length);
  const found = async (query) => (await ask(`GET /api/search?q=parcel${query}`)).items.map(({ ref }) => ref);
  expect(await found("&scope=parcels")).toEqual(["parcels:p1"]);
  expect(await found("&offset=1")).toEqual((await found("")).slice(1));
  expect(JSON.stringify(await ask("GET /api/read?ref=notes/shed.md"))).toContain("# The shed");
  expect(JSON.stringify(await ask("GET /api/read?ref=notes/shed.md&offset=5"))).not.toContain("# The shed");
}

async function chat(ask, get) {
  async function say(body) {
    const { job, channel, chat: conversation } = await ask("POST /api/chat", body);
    await until(async () => (await get(`queue/${job}`)).state === "done");
    const { messages } = await get(`chat?${new URLSearchParams({ channel, conversation })}`);
    return { conversation, texts: messages.map(({ text }) => text) };
  }

  const first = await say({ text: "Hello.", assistant: "helper" });
  expect(first.texts).toEqual(["Hello.", "Re: Hello."]);
  expect((await say({ text: "Again.", chat: first.conversation })).texts).toEqual([
    ...first.texts,
    "Again.",
    "Re: Again.",
  ]);
  expect((await say({ text: "Count." })).texts).toEqual(["Count.", "Three. Answer 1."]);
  expect((await say({ text: "Hello.", chat: "mine", assistant: "helper" })).conversation).toBe("mine");
}

async function resolve(ask, get, brain, ids) {
  await ask("POST /api/queue/PENDING/cancel", {});
  expect(await get(`queue/${ids.PENDING}`)).toMatchObject({ state: "cancelled" });

  brain.write("mended", "");
  await ask("POST /api/queue/UNCERTAIN/retry", {});
  await until(async () => (await get(`queue/${ids.UNCERTAIN}`)).state === "done");
}

async function changeRule(ask) {
  const rules = async () => (await ask("GET /api/preferences")).rules;
  await ask("POST /api/preferences/brevity/pin", {});
  expect(await rules()).toMatchObject([{ pinned: true }]);
  await ask("POST /api/preferences/brevity/unpin", {});
  expect(await rules()).toMatchObject([{ pinned: false }]);
  await ask("POST /api/preferences/brevity/reject", {});
  expect(await rules()).toEqual([]);
}

async function dropSchedule(ask, brain) {
  await saveReminders(brain, ["party"]);
  expect((await ask("GET /api/agenda")).schedules).toMatchObject([{ id: "party" }]);
  await ask("POST /api/schedules/party/drop", {});
  expect((await ask("GET /api/agenda")).schedules).toEqual([]);
}
