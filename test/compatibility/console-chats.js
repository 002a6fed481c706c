// The console's routes for chats, files, runs and memory, which need an assistant that calls tools. No fixture has one.

import { expect } from "vitest";
import { tool } from "../support/abilities.js";
import { bash, createAsking } from "../support/asking.js";
import { startConsole } from "../support/console.js";
import { until } from "../support/wait.js";
import { recording } from "./console-recording.js";

const CHAT = "channel=@local&conversation=desk";

export async function chatLines() {
  const { brain, claude } = createAsking({ abilities: ["memory"] });
  const server = await startConsole(brain);
  const client = recording(server);

  const file = await upload(client);
  claude.onTurn(tool("remember", { fact: "The shed is red.", quote: "shed is red" }), bash("paint"), { say: "Noted." });
  await askAndAllow(client, file);
  await readRun(client);
  await readChat(client);
  await revoke(client);
  await undo(client);
  await changeFacts(client);
  claude.onTurn(bash("ls"), { complain: "No paint left.\n" }, { exit: 3 });
  await failAndCancel(client);
  await server.watch.stop();
  return client.lines;
}

const reaches = ({ get, ids }, state) => until(async () => (await get(`queue/${ids.JOBID}`)).state === state);

async function upload({ ask, ids }) {
  ids.UPLOAD = (await ask("POST /api/uploads", Buffer.from("Unwanted."))).id;
  expect(await ask("GET /api/uploads/UPLOAD")).toBe("Unwanted.");
  await ask("POST /api/uploads/UPLOAD/remove", {});
  expect(await ask("GET /api/uploads/UPLOAD")).toHaveProperty("error");

  const { id } = await ask("POST /api/uploads", Buffer.from("Two tins."));
  return { id, name: "list.txt", type: "text/plain" };
}

async function askAndAllow(client, file) {
  const { ask, get, ids } = client;
  const message = { id: "a".repeat(32), text: "The shed is red.", files: [file], chat: "desk", assistant: "helper" };
  ids.JOBID = (await ask("POST /api/chat", message)).job;
  await until(async () => (await get("inbox")).questions === 1);
  const [question] = (await ask("GET /api/inbox/questions")).questions;
  expect((await ask("GET /api/inbox/questions?cursor=1")).questions).toEqual([]);
  ids.QUESTION = question.id;
  await ask("POST /api/questions/QUESTION/always", {});
  await reaches(client, "done");
  expect((await ask("POST /api/chat", message)).job).toBe(ids.JOBID);
}

async function readRun({ ask, ids }) {
  const found = async (query) => (await ask(`GET /api/activity?${query}`)).rows.map(({ id }) => id);
  for (const query of ["q=shed", "state=done", "assistant=helper", "kind=message"]) {
    expect(await found(query), query).toContain(ids.JOBID);
  }
  for (const query of ["q=roof", "state=needs-you", "assistant=other", "kind=task", "parent=JOBID", "cursor=1.1"]) {
    expect(await found(query), query).toEqual([]);
  }
  expect(await ask("GET /api/activity-assistants")).toEqual({ assistants: ["helper"] });
  expect(await ask("GET /api/activity/JOBID")).toMatchObject({ answer: { text: "Noted." } });
  expect((await ask("GET /api/activity/JOBID/calls")).items).toContainEqual(expect.objectContaining({ tool: "Bash" }));
  expect((await ask("GET /api/activity/JOBID/calls?cursor=99")).items).toEqual([]);
}

async function readChat({ ask, ids }) {
  expect(await ask(`GET /api/thread?${CHAT}`)).toMatchObject({ agent: "helper" });
  const { entries } = await ask(`GET /api/thread/part?${CHAT}&from=0`);
  expect(entries.map(({ text }) => text)).toEqual(["The shed is red.", "Noted."]);
  expect((await ask(`GET /api/thread/part?${CHAT}&from=0&before=1`)).entries).toEqual([]);
  ids.ENTRY = entries[0].seq;
  expect(await ask("GET /api/files/ENTRY/0")).toBe("Two tins.");
  expect((await ask("GET /api/commands?chat=desk&assistant=helper")).commands).toContainEqual(
    expect.objectContaining({ name: "undo" }),
  );

  await ask("POST /api/chats/name", { channel: "@local", chat: "desk", name: "Paint", was: "The shed is red" });
  expect((await ask("GET /api/chats/search?q=noted")).hits).toMatchObject([{ title: "Paint" }]);
  expect((await ask("GET /api/chats/search?q=noted&cursor=1")).hits).toEqual([]);
  expect((await ask("GET /api/chats?kind=people")).chats).toContainEqual(expect.objectContaining({ title: "Paint" }));
  for (const query of ["kind=background", "cursor=1.1"])
    expect((await ask(`GET /api/chats?${query}`)).chats).toEqual([]);
}

async function revoke({ ask, ids }) {
  const [{ id, created }] = (await ask("GET /api/grants")).grants;
  ids.GRANT = id;
  await ask("POST /api/grants/GRANT/revoke", { created });
  expect(await ask("GET /api/grants")).toEqual({ grants: [] });
}

async function undo({ ask, get, ids }) {
  expect(await ask("GET /api/memory")).toMatchObject({ remembers: true });
  expect((await ask("GET /api/facts")).facts).toMatchObject([{ source: { quote: "shed is red" } }]);
  await ask("POST /api/thread/undo", { channel: "@local", conversation: "desk", job: ids.JOBID });
  expect((await get("facts")).facts).toEqual([]);
}

async function changeFacts({ ask, ids }) {
  const factsWith = async (query) => (await ask(`GET /api/facts?space=&${query}`)).facts;
  await ask("POST /api/facts", { space: "", text: "The gate is blue." });
  expect([await factsWith("q=green"), await factsWith("cursor=1")]).toEqual([[], []]);
  ids.FACT = (await factsWith("q=blue"))[0].version;
  await ask("POST /api/facts/FACT/edit", { space: "", text: "The gate is green." });
  ids.FACT = (await factsWith("q=green"))[0].version;
  await ask("POST /api/facts/FACT/forget", { space: "" });
  expect(await factsWith("q=gate")).toEqual([]);
}

async function failAndCancel(client) {
  const { ask, get, ids } = client;
  ids.JOBID = (await ask("POST /api/chat", { text: "Paint it.", assistant: "helper" })).job;
  await reaches(client, "uncertain");
  const [{ item }] = (await ask("GET /api/inbox/undecided")).items;
  expect((await ask("GET /api/inbox/undecided?cursor=1")).items).toEqual([]);
  expect((await ask("GET /api/activity/JOBID/cause")).lastLines).toContain("No paint left.");
  await ask("GET /api/activity/JOBID");

  const { state, attempts } = item;
  expect(await ask("POST /api/queue/JOBID/retry", { state, attempts: attempts + 1 })).toHaveProperty("error");
  await ask("POST /api/queue/JOBID/cancel", { state, attempts });
  expect(await get(`queue/${ids.JOBID}`)).toMatchObject({ state: "cancelled" });
}
