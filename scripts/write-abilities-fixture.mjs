// Has the built `bf` use its abilities for two people until it is killed with each of them unfinished, and keeps what it
// stored in test/compatibility/fixtures/VERSION-abilities. write-fixture.mjs starts it in Vitest.
import fs from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { commit, surround } from "../test/compatibility/abilities.js";
import { tool } from "../test/support/abilities.js";
import { bash } from "../test/support/asking.js";
import { createBrain, repository } from "../test/support/brain.js";
import { SAM } from "../test/support/people.js";
import { allDelivered, queueOf, withQueueFile } from "../test/support/queue-file.js";
import { until } from "../test/support/wait.js";
import { copyStored, hideFolder, newFixture, refuseLocalPaths, writeRecorded } from "./fixture-files.mjs";

const fixture = newFixture("-abilities");

const remember = (fact) => tool("remember", { fact, quote: fact });

async function setUp() {
  const brain = createBrain(null);
  fs.cpSync(join(repository, "test/compatibility/seed-abilities"), brain.root, { recursive: true });
  brain.setClock("2027-03-01T12:00:00Z");
  commit(brain, "First");
  await brain.json(["collect", "code"]);
  const scene = await surround(brain);
  return { ...scene, ...(await scene.start()), ids: {} };
}

/** A message whose turn takes these steps, and answers. */
async function turn({ claude, ask }, text, steps, fields) {
  claude.onTurn(...steps, { say: `Re: ${text}` });
  expect(await ask(text, fields)).toContain(`Re: ${text}`);
}

/** Leaves a grant, a chosen model, two schedules, each person's facts, and an answer that `/undo` can take back. */
async function talk(scene) {
  const { claude, provider, watch, ask, replyTo, ids } = scene;
  await ask("/model small");
  claude.onTurn(bash("ls"), bash("make"), { say: "Built." });
  provider.say("Build it.");
  const { question, job } = await watch.event({ event: "question", state: "open" });
  await replyTo(provider.say(`/always ${question}`));
  await watch.event({ event: "job", job, state: "done" });
  ids.built = job;

  await turn(scene, "The shed is red.", [
    remember("The shed is red."),
    tool("write_note", { path: "notes/shopping.md", text: "- milk\n" }),
    tool("schedule", { name: "brief", prompt: "Sum up the news.", at: "07:30" }),
  ]);
  const pills = tool("schedule", { name: "pills", text: "Take the pills.", at: "22:00" });
  await turn(scene, "My bicycle is green.", [remember("My bicycle is green."), pills], SAM);
  await turn(scene, "The gate is blue.", [
    remember("The gate is blue."),
    tool("edit_note", { path: "notes/shopping.md", add: "- eggs" }),
    tool("schedule", { name: "brief", at: "09:00" }),
  ]);
}

/** Waits for the `count`th question, and until its job is parked. */
async function park({ brain, watch }, count) {
  const { question, job } = await watch.event({ event: "question", state: "open" }, count);
  await allDelivered(brain);
  brain.advance(61);
  await watch.event({ event: "job", job, state: "queued" });
  return { question, job };
}

/** Leaves a task with a message that it has not read, and a turn with staged changes. Each stands at a question. */
async function askOwner(scene) {
  const { claude, provider, ids } = scene;
  const garden = { conversation: "garden" };
  claude.onTurn(tool("start_task", { title: "Paint", prompt: "Choose a paint." }), { say: "Started." });
  claude.onTurn(tool("ask_owner", { question: "Which finish?", choices: ["Matt", "Gloss"] }));
  provider.say("Find a paint.", garden);
  ids.task = await park(scene, 2);
  await turn(
    scene,
    "No lead.",
    [tool("tell_task", { id: ids.task.job.slice(0, 8), message: "Without lead." })],
    garden,
  );

  const plan = tool("write_note", { path: "notes/plan.md", text: "Clear the attic.\n" });
  claude.onTurn(plan, remember("The attic is full."), bash("rm boxes"));
  provider.say("The attic is full.", { conversation: "attic" });
  ids.parked = await park(scene, 3);
}

/** Leaves an answer with a file unsent on Discord. Only its copy still holds the file's text. */
async function sendFile({ brain, claude, discord, watch }) {
  claude.onTurn({ say: "Hello on Discord." });
  discord.say("First on Discord.");
  await watch.event({ event: "delivery", channel: "discord", state: "delivered" });

  brain.write("figures.txt", "Two tins.");
  claude.onTurn(tool("send_file", { path: "figures.txt" }), { wait: "offline" }, { say: "The figures." });
  discord.say("Second on Discord.");
  await until(() => claude.events("message").at(-1).text.includes("Second on Discord."));
  discord.stop();
  claude.open("offline");
  await watch.event({ event: "delivery", channel: "discord", state: "pending" });
  fs.rmSync(brain.path("figures.txt"));
}

async function repliesOfConsole({ get, ids }) {
  const paths = ["grants", "facts", `activity/${ids.built}/calls`];
  return Promise.all(paths.map(async (path) => ({ path, shown: await get(path) })));
}

async function keep({ brain, discord, ids }, replies) {
  const commands = [["queue"], ["queue", ids.parked.question], ["agenda", "--days", "1"], ["chat", "--list"]];
  const listings = [];
  for (const args of commands) listings.push({ args, shown: await brain.json(args) });
  await brain.json(["backup", join(fixture, "backup.db")]);

  const { state_dir: stateDir } = (await brain.bf(["status"])).json;
  // The kill left megabytes in the write-ahead log.
  withQueueFile(stateDir, (queue) => queue.exec("PRAGMA wal_checkpoint(TRUNCATE)"));
  const ofThisMachine =
    /^(\.bf|bin|doorbell|logs|children|scratch|watch\.json|\.gitignore)$|(\.lock|-journal|-wal|-shm)$/;
  const ofStandIns = /^(provider|log\.jsonl|gate\.offline)$/;
  const isKept = (path) => ![ofThisMachine, ofStandIns].some((pattern) => pattern.test(basename(path)));
  copyStored(fixture, brain.root, stateDir, isKept);
  const said = { chat: brain.lines("provider/chat/inbox.jsonl"), discord: discord.history };
  writeRecorded(fixture, { time: new Date(brain.now()).toISOString(), ids, said, listings, replies });
  // The record of an answer names the copy of its file by the whole path.
  hideFolder(fixture, brain.scratch);
  refuseLocalPaths(fixture, brain.scratch);
}

test("write the fixture", async () => {
  const scene = await setUp();
  await talk(scene);
  await askOwner(scene);
  for (const id of ["build-1", "build-2"]) expect(await scene.deliver(id)).toBe(202);
  const replies = await repliesOfConsole(scene);
  await sendFile(scene);
  await scene.watch.stop("SIGKILL");
  const queue = JSON.stringify(await queueOf(scene.brain));
  expect(queue, "the kill cut a retry off; remove this version's fixtures and run this again").not.toMatch(
    /"state":"(sending|running)"/,
  );
  await keep(scene, replies);
});
