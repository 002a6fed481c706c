import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { afterTest } from "../support/cleanup.js";
import { calendar, event } from "../support/ics.js";
import { PASSWORD, startRadicale, USER } from "./support/radicale.js";

const SWIM = event("Swim", "DTSTART;TZID=Europe/Berlin:20280318T080000", "RRULE:FREQ=WEEKLY;COUNT=3");
const DENTIST = event("Dentist & <X-ray> café", "UID:dentist", "DTSTART:20280310T090000Z");

async function startAccount() {
  const radicale = await startRadicale();
  for (const name of ["Home", "Work", "Empty"]) await radicale.makeCalendar(`${name.toLowerCase()}/`, name);
  await radicale.send("PUT", "home/swim.ics", calendar(SWIM));
  await radicale.send("PUT", "work/no-extension", calendar(DENTIST));
  const brain = createBrain();
  brain.setClock("2028-03-10T06:00:00Z");
  const configure = (settings) =>
    brain.configure({ sensors: { calendar: { calendar: { caldav: { user: USER, password: "DAV", ...settings } } } } });
  const collect = (DAV = PASSWORD) => brain.bf(["collect", "calendar"], { env: { DAV } });
  return { radicale, brain, configure, collect };
}

const agendaOf = (brain) =>
  brain
    .records("calendar")
    .map(({ time, title, attributes }) => `${time.slice(5, 16)} ${attributes.calendar}: ${title}`)
    .sort();

test("bf sensor add finds an account's calendars, and later runs follow their changes", async () => {
  const { radicale, brain } = await startAccount();
  const add = (stdin) => brain.bf(["sensor", "add", "calendar", "--caldav", radicale.url, "--user", USER], { stdin });
  expect((await add("wrong\n")).stderr).toContain("refused the login; check the user and the password");
  expect((await add(`${PASSWORD}\n`)).json).toMatchObject({ records: 4, secrets: ["CALENDAR_PASSWORD"] });
  expect(brain.read("bf.yaml")).not.toContain(PASSWORD);
  expect(agendaOf(brain)).toEqual([
    "03-10T09:00 Work: Dentist & <X-ray> café",
    "03-18T07:00 Home: Swim",
    "03-25T07:00 Home: Swim",
    "04-01T06:00 Home: Swim",
  ]);

  const late = event("Late", "UID:Swim", "RECURRENCE-ID:20280325T070000Z", "DTSTART:20280325T180000Z");
  await radicale.send("PUT", "home/swim.ics", calendar(SWIM, late));
  await radicale.send("DELETE", "work/no-extension");
  expect(await brain.json(["collect", "calendar"])).toMatchObject({ added: 0, updated: 1, unchanged: 2, removed: 1 });
  expect(agendaOf(brain)).toContain("03-25T18:00 Home: Late");
});

test("calendars are chosen by name or by address", async () => {
  const { radicale, brain, configure, collect } = await startAccount();
  configure({ url: radicale.url, calendars: ["Work"] });
  expect((await collect()).json).toMatchObject({ added: 1 });
  configure({ url: radicale.url, calendars: ["Wrok"] });
  expect((await collect()).stderr).toContain('no calendar "Wrok"; choose from Empty, Home, Work');
  configure({ url: `${radicale.url}${USER}/home/` });
  expect((await collect()).json).toMatchObject({ added: 3, removed: 1 });
  expect(agendaOf(brain)[0]).toBe("03-18T07:00 Home: Swim");
});

test("a reply that was spoiled on the way removes nothing", async () => {
  const { radicale, brain, configure, collect } = await startAccount();
  const relay = await startRelay(radicale.url);
  configure({ url: relay.url });
  expect((await collect()).json).toMatchObject({ added: 4 });

  const faults = {
    "an empty reply": () => "",
    "such as a login page": () => "<html><body>Sign in</body></html>",
    "a cut or garbled reply": (text) => text.slice(0, -20),
    "did not list all": (text) => text.replace("<href>", "<href><"),
    "is not a complete event": (text) => text.replace("END:VCALENDAR", ""),
  };
  for (const [cause, spoil] of Object.entries(faults)) {
    relay.spoil = (text) => (text.includes("BEGIN:VEVENT") ? spoil(text) : text);
    const { stdout, stderr } = await collect();
    expect(stdout + stderr).toContain(cause);
    expect(brain.records("calendar")).toHaveLength(4);
  }
});

/** Passes requests on to `target`, and its replies through `spoil`. */
async function startRelay(target) {
  const relay = { spoil: (text) => text };
  const server = createServer(async (request, response) => {
    const { authorization, depth = "0" } = request.headers;
    const body = request.method === "GET" ? undefined : await buffer(request);
    const options = { method: request.method, headers: { authorization, depth }, body, redirect: "manual" };
    const reply = await fetch(new URL(request.url, target), options);
    response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") ?? "text/plain" });
    response.end(relay.spoil(await reply.text()));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  afterTest(() => server.close().closeAllConnections());
  return Object.assign(relay, { url: `http://127.0.0.1:${server.address().port}/` });
}
