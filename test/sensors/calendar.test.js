import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { describe, expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { afterTest } from "../support/cleanup.js";
import { calendar, event } from "../support/ics.js";
import { slow } from "../support/tags.js";

const TOKEN = "private-5f1c9e";
const DENTIST = event("Dentist", "DTSTART:20280310T090000Z");
const SWIM = event("Swim", "DTSTART:20280311T070000Z", "RRULE:FREQ=WEEKLY;COUNT=2");

function brainWith(sensor, files) {
  const brain = createBrain(sensor ? { sensors: { calendar: sensor } } : {}, files);
  brain.setClock("2028-03-10T06:00:00Z");
  return brain;
}

const agendaOf = (brain) =>
  brain
    .records("calendar")
    .map(({ time, title }) => `${time.slice(5, 16)} ${title}`)
    .sort();

/** A calendar's host, whose `answer` may be replaced. */
async function startHost(file) {
  const host = { answer: (response) => response.end(file) };
  const server = createServer((_, response) => host.answer(response)).listen(0, "127.0.0.1");
  await once(server, "listening");
  afterTest(() => server.close().closeAllConnections());
  return Object.assign(host, { url: `http://127.0.0.1:${server.address().port}/${TOKEN}/basic.ics` });
}

describe("the calendar sensor", slow, () => {
  test("bf sensor add keeps the address secret, and today's events can be read at once", async () => {
    const { url } = await startHost(calendar(DENTIST, SWIM));
    const brain = brainWith();
    const added = await brain.json(["sensor", "add", "calendar"], { stdin: `${url}\n` });
    expect(added).toMatchObject({ records: 3, secrets: ["CALENDAR_URL"] });
    expect(brain.read("bf.yaml")).not.toContain(TOKEN);
    const { items } = await brain.json(["read", "memories/calendar/today"]);
    expect(items).toMatchObject([{ title: "Dentist", time: "2028-03-10T09:00:00.000000Z" }]);
  });

  test("a moved event moves, a cancelled one goes, and the past and a bad one stay", async () => {
    const lunch = (start) => event("Lunch", `DTSTART:${start}`);
    const past = event("Past", "DTSTART:20280301T090000Z");
    const brain = brainWith(undefined, { "my.ics": calendar(past, DENTIST, SWIM, lunch("20280312T120000Z")) });
    await brain.json(["sensor", "add", "calendar", "--path", "my.ics", "--lookback", "1d"]);
    expect(await brain.json(["collect", "calendar", "--since", "2028-03-01"])).toMatchObject({ added: 1 });

    const moved = event("Dentist", "DTSTART:20280314T100000Z");
    brain.write("my.ics", calendar(moved, SWIM.toSpliced(-1, 0, "EXDATE:20280318T070000Z"), lunch("noon")));
    const result = await brain.json(["collect", "calendar"]);
    expect(result).toMatchObject({ added: 0, updated: 1, unchanged: 1, removed: 1 });
    expect(result.warnings).toEqual([expect.stringContaining('"Lunch" was skipped')]);
    expect(agendaOf(brain)).toEqual([
      "03-01T09:00 Past",
      "03-11T07:00 Swim",
      "03-12T12:00 Lunch",
      "03-14T10:00 Dentist",
    ]);
  });

  test("what began long ago and is still under way is in today's list, until it is cancelled", async () => {
    const holiday = event("Holiday", "DTSTART;VALUE=DATE:20280228", "DTEND;VALUE=DATE:20280313");
    const onCall = event("On call", "DTSTART:20280207T080000Z", "DURATION:P5D", "RRULE:FREQ=WEEKLY;COUNT=5");
    const brain = brainWith({ calendar: { path: "my.ics" } }, { "my.ics": calendar(holiday, onCall) });
    const byHand = ["collect", "calendar", "--since", "2028-03-09", "--until", "2028-03-12"];
    expect(await brain.json(byHand)).toMatchObject({ added: 0 });
    await brain.json(["collect", "calendar"]);
    const { items } = await brain.json(["read", "memories/calendar/today"]);
    expect(items.map(({ title }) => title)).toEqual(["Holiday", "On call"]);
    expect(await brain.json(byHand)).toMatchObject({ removed: 0 });
    brain.write("my.ics", calendar(onCall));
    await brain.json(["collect", "calendar"]);
    expect(agendaOf(brain)).toEqual(["03-06T08:00 On call"]);
  });

  test.each([
    ["Pacific/Auckland", ["03-14T11:00 Holiday", "03-14T23:00 Floating", "03-15T09:00 Zoned"]],
    ["America/Los_Angeles", ["03-15T07:00 Holiday", "03-15T09:00 Zoned", "03-15T19:00 Floating"]],
  ])("in %s, only dates and times without a zone follow the machine", async (TZ, agenda) => {
    const file = calendar(
      event("Zoned", "DTSTART;TZID=Eastern Standard Time:20280315T050000"),
      event("Floating", "DTSTART:20280315T120000"),
      event("Holiday", "DTSTART;VALUE=DATE:20280315"),
    );
    const brain = brainWith({ calendar: { path: "my.ics" } }, { "my.ics": file });
    await brain.json(["collect", "calendar"], { env: { TZ } });
    expect(agendaOf(brain)).toEqual(agenda);
    expect((await brain.json(["read", "memories/calendar/2028-03-15"], { env: { TZ } })).total).toBe(3);
  });

  test("a reply that is no whole calendar changes no record, and names the cause but not the address", async () => {
    const file = calendar(DENTIST, SWIM);
    const host = await startHost(file);
    const brain = brainWith({ calendar: { url: "CALENDAR_URL" }, max_bytes: 10_000 });
    const collect = (url = host.url) => brain.bf(["collect", "calendar"], { env: { CALENDAR_URL: url } });
    await collect();
    const before = brain.records("calendar");
    expect(before).toHaveLength(3);

    const faults = {
      "such as a login page": (response) => response.end("<!doctype html><title>Sign in</title>"),
      "the calendar is empty": (response) => response.end(),
      "the calendar is cut short": (response) => response.end(calendar(DENTIST).replace("END:VCALENDAR", "")),
      "answered 404": (response) => response.writeHead(404).end(calendar()),
      "more than the limit of 10000 bytes": (response) => response.end(file.repeat(100)),
    };
    for (const [cause, answer] of Object.entries(faults)) {
      host.answer = answer;
      const { code, stdout, stderr } = await collect();
      expect([code, stdout + stderr]).toEqual([1, expect.stringContaining(cause)]);
      expect(stdout + stderr).not.toContain(TOKEN);
    }
    // A webcal address is never fetched in the clear, which is all that this host speaks.
    host.answer = (response) => response.end(calendar(DENTIST));
    expect((await collect(host.url.replace("http", "webcal"))).stderr).toMatch(/gave no whole reply/);
    expect(brain.records("calendar")).toEqual(before);
    expect((await collect()).json).toMatchObject({ removed: 2 });
  });

  test("a server that never finishes meets the timeout", async () => {
    const host = await startHost();
    host.answer = (response) => response.write("BEGIN:VCALENDAR\r\n");
    const brain = brainWith({ calendar: { url: host.url }, timeout: 1 });
    expect((await brain.bf(["collect", "calendar"])).stderr).toContain("it timed out after 1 s");
  });

  test("rules that never match or never end are given up, and an unchanged calendar writes nothing", async () => {
    const never = event("Never", "DTSTART:20280101T000000Z", "RRULE:FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30");
    const always = event("Always", "DTSTART:20280101T000000Z", "RRULE:FREQ=MINUTELY");
    const brain = brainWith({ calendar: { path: "my.ics" } }, { "my.ics": calendar(never, always, DENTIST) });
    const { warnings } = await brain.json(["collect", "calendar"]);
    expect(warnings).toEqual([
      expect.stringContaining('"Never" was skipped, since its rule takes over 500,000'),
      expect.stringContaining('"Always" was skipped, since it repeats over 10,000 times'),
    ]);
    const changedAt = () => fs.statSync(brain.path("memories/calendar")).mtimeMs;
    const before = changedAt();
    brain.write("my.ics", calendar(DENTIST).replace("DTSTAMP:20280101", "DTSTAMP:20280310"));
    expect(await brain.json(["collect", "calendar"])).toMatchObject({ updated: 0, unchanged: 1 });
    expect(changedAt()).toBe(before);
  });

  test.each([
    [{}, "needs just one of url, path and caldav"],
    [{ url: "https://me:hunter2@example.org/a.ics" }, "must name a variable"],
    [{ caldav: { url: "http://example.org", user: "me", password: "DAV" } }, "must start with https://"],
  ])("%j is refused", async (settings, message) => {
    const { stdout, stderr } = await brainWith({ calendar: settings }).bf(["validate"]);
    expect(stdout + stderr).toContain(message);
    expect(stdout + stderr).not.toContain("hunter2");
  });
});

test("a calendar that has lost all its events removes none unasked", slow, async () => {
  const brain = brainWith({ calendar: { path: "my.ics" } }, { "my.ics": calendar(DENTIST, SWIM) });
  await brain.json(["collect", "calendar"]);
  brain.write("my.ics", calendar());
  const { stdout, stderr } = await brain.bf(["collect", "calendar"]);
  expect(stdout + stderr).toContain("would remove 3 records");
  expect(agendaOf(brain)).toHaveLength(3);
  expect(await brain.json(["collect", "calendar", "--allow-removal"])).toMatchObject({ removed: 3 });
});

test("a record's times are put in words for a calendar, and not for a script", slow, async () => {
  const record = { id: "a", title: "A", time: "2028-03-10T09:00:00Z", attributes: { end: "2028-03-10T10:00:00Z" } };
  const sensors = { calendar: { calendar: { path: "my.ics" } }, own: { command: ["echo", JSON.stringify(record)] } };
  const brain = createBrain(
    { sensors },
    { "my.ics": calendar(event("B", "DTSTART:20280310T090000Z", "DURATION:PT1H")) },
  );
  brain.setClock("2028-03-10T06:00:00Z");
  for (const name of Object.keys(sensors)) await brain.json(["collect", name]);
  expect(await brain.json(["read", "own:a"])).not.toHaveProperty("when");
  const [{ id }] = brain.records("calendar");
  expect((await brain.json(["read", `calendar:${id}`])).when).toBe("Fri 10 Mar, 09:00 to 10:00");
});
