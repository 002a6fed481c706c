// The console's routes for the agenda, programs, troubles and notes. The fixtures hold too little to show their effects.

import { expect } from "vitest";
import { openQueue } from "../../src/queue/open.ts";
import { planner } from "../support/agenda.js";
import { startConsole } from "../support/console.js";
import { createReminding } from "../support/control.js";
import { until } from "../support/wait.js";
import { recording } from "./console-recording.js";

const DECLARED = "assistants/helper/schedules/review";

const FILES = {
  "programs/waiter/main.js": 'export function main() { console.log("Waiting."); setInterval(() => {}, 1000); }',
  "notes/shed.md": "---\ncolour: red\n---\n# The shed\nSee [[gate]] and ![[gate]].",
  "notes/gate.md": "The gate is blue.",
  "notes/plan.svg": "<svg/>",
};

export async function planLines() {
  const brain = await createPlanned();
  const server = await startConsole(brain);
  const client = recording(server);

  await tryRoutine(client, brain);
  await readAgenda(client);
  await steerSaved(client);
  await steerDeclared(client);
  await changeReminder(client);
  await runAndDropWake(client, brain);
  await startAndStop(client);
  await readNotes(client);
  await server.watch.stop();
  return client.lines;
}

/** It is noon on 1 March, and nothing is due before the next day. The routine runs only by hand, and has failed. */
async function createPlanned() {
  const { brain, replies } = createReminding({
    assistant: { abilities: ["schedules"], wake: {}, schedules: { review: { at: "09:00", timezone: "UTC" } } },
    routines: { tidy: { command: ["sh", "-c", "test -e mended"], refresh: 0 } },
    budget: { runs_per_day: 100, usd_per_day: 5 },
  });
  replies();
  for (const [path, text] of Object.entries(FILES)) brain.write(path, text);
  await brain.bf(["run", "tidy"]);
  await plan(brain, ({ schedule, remind, wake }) => {
    schedule("brief", { at: "08:00", timezone: "UTC" });
    remind("2027-03-03T10:00Z", "Tea");
    wake("2027-03-04T10:00Z", "Look.");
  });
  return brain;
}

async function plan(brain, save) {
  const store = openQueue((await brain.json(["status"])).state_dir, brain);
  save(planner(store));
  store.close();
}

async function planAt({ get }, start) {
  return (await get("agenda/plans")).plans.find(({ path }) => path.startsWith(start));
}

/** Posts with the version that the plan now has, and gives the plan as it then is. */
async function act(client, path, action, body) {
  const start = path.replace(/[A-Z]+$/, "");
  await client.ask(`POST /api/${path}/${action}`, { seen: (await planAt(client, start)).version, ...body });
  return planAt(client, start);
}

async function run({ ask, get }, path, body) {
  const { item } = await ask(`POST /api/${path}/run`, body);
  await until(async () => (await get(`queue/${item}`)).state === "done");
}

async function tryRoutine({ ask, get }, brain) {
  const { kind, name, failed } = (await ask("GET /api/inbox")).troubles.find(({ kind }) => kind === "routine");
  brain.write("mended", "");
  await ask("POST /api/inbox/try", { kind, name, failed });
  await until(async () => !(await get("inbox")).troubles.some((trouble) => trouble.kind === kind));
}

async function readAgenda({ ask }) {
  expect((await ask("GET /api/agenda/plans")).plans).toHaveLength(4);
  const firstDay = async (query) => (await ask(`GET /api/agenda/days${query}`)).days[0].day;
  expect(await firstDay("")).toMatch(/^2027-03-0[12]$/);
  for (const name of ["from", "cursor"]) expect(await firstDay(`?${name}=2027-05-10`)).toBe("2027-05-10");
  expect(await ask("GET /api/workers")).toEqual({ hasEngine: false, pools: [] });
}

async function steerSaved(client) {
  const path = "schedules/brief";
  await run(client, path, { lastRun: null });
  expect(await client.ask("GET /api/spending")).toMatchObject({ month: { runs: 1 } });
  expect(await act(client, path, "skip")).toMatchObject({ hasSkips: true });
  expect(await act(client, path, "pause")).toMatchObject({ isPaused: true });
  expect(await act(client, path, "resume")).toMatchObject({ isPaused: false });
  const edit = { words: "Be brief.", rule: { cron: "0 9 1 1 *" } };
  expect(await act(client, path, "edit", edit)).toMatchObject(edit);
  expect(await act(client, path, "drop")).toBeUndefined();
}

async function steerDeclared(client) {
  await run(client, DECLARED, { lastRun: null });
  for (const action of ["pause", "resume"]) {
    await client.ask(`POST /api/${DECLARED}/${action}`, {});
    expect(await planAt(client, DECLARED)).toMatchObject({ isPaused: action === "pause" });
  }
}

async function changeReminder(client) {
  client.ids.REMINDER = (await planAt(client, "reminders/")).path.split("/")[1];
  const { words, next } = await act(client, "reminders/REMINDER", "edit", { words: "Cake", due: "2027-04-01T10:00Z" });
  expect([words, Date.parse(next)]).toEqual(["Cake", Date.parse("2027-04-01T10:00Z")]);
  expect(await act(client, "reminders/REMINDER", "drop")).toBeUndefined();
}

async function runAndDropWake(client, brain) {
  const path = "wakes/helper";
  await run(client, path, { seen: (await planAt(client, path)).version });
  await plan(brain, ({ wake }) => wake("2027-03-05T10:00Z", "Look again."));
  expect(await act(client, path, "drop")).toBeUndefined();
}

async function startAndStop({ ask, get }) {
  await ask("POST /api/programs/waiter/start", { run: 0 });
  await until(async () => (await get("programs/waiter/log")).text.includes("Waiting."));
  await ask("GET /api/programs/waiter/log");
  const [{ state, run: started }] = (await ask("GET /api/programs")).programs;
  expect(state).toBe("running");
  expect(await ask("POST /api/programs/waiter/stop", { run: started })).toMatchObject({ state: "stopped" });
}

async function readNotes({ ask }) {
  const refsIn = async (path) => (await ask(`GET /api/notes/${path}`)).items.map(({ ref }) => ref);
  expect(await refsIn("search?q=blue")).toEqual(["notes/gate.md"]);
  expect(await refsIn("search?q=blue&cursor=1")).toEqual([]);
  expect(await refsIn("list?ref=notes/&cursor=1")).toEqual((await refsIn("list?ref=notes/")).slice(1));
  expect(await ask("GET /api/notes/open?ref=notes/shed.md&q=sheds")).toMatchObject({ matches: [["shed"]] });
  expect(await ask("GET /api/notes/open?ref=[[./gate]]&from=notes/shed.md")).toMatchObject({ ref: "notes/gate.md" });
  expect(await ask("GET /api/notes/open?ref=notes/plan.svg")).toMatchObject({ isImage: true });
  expect(await ask("GET /api/notes/file?ref=notes/plan.svg")).toBe("<svg/>");
}
