import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { openQueue } from "../../src/queue/open.ts";
import { loadSession, sessionNames } from "../../src/queue/sessions.ts";
import { bash } from "../support/asking.js";
import { frozenAt } from "../support/faults.js";
import { SAM } from "../support/people.js";
import { allDelivered, queueOf } from "../support/queue-file.js";
import { slow } from "../support/tags.js";
import { until } from "../support/wait.js";
import { commit, surround } from "./abilities.js";
import { leaveInPlace, openFixture, releasesWith } from "./fixture.js";

async function openAbilities(release, { withState = true } = {}) {
  const fixture = openFixture(`${release}-abilities`, { withState });
  if (withState) leaveInPlace(fixture.brain);
  return { ...fixture, ...(await surround(fixture.brain)) };
}

const unfinished = ({ state }) => !["done", "delivered"].includes(state);
const prompts = ({ claude }, words) => claude.events("message").filter(({ text }) => text.includes(words));
const sentWith = ({ provider }, words) => provider.sent().filter(({ text }) => text.includes(words));
const factsIn = (brain) => brain.read("MEMORY.md").match(/(?<=: ).+/g);
const filesOn = ({ shown }) => shown.flatMap(({ files }) => files.map(({ name, text }) => `${name}: ${text}`));
const webhookJob = ({ listings }) => listings[0].shown.jobs.find(({ webhook }) => webhook);

async function expectReplies({ replies, get }) {
  for (const { path, shown } of replies) expect(await get(path), path).toMatchObject(shown);
}

/** No command shows them, and a turn cannot tell a lost session from one that reworded instructions have ended. */
async function sessionIds(brain) {
  const store = openQueue((await brain.bf(["status"])).json.state_dir);
  try {
    return sessionNames(store).map((name) => loadSession(store, name).state.id);
  } finally {
    store.close();
  }
}

/** The sensor reads only what is new to it. */
async function expectSensorToGoOn({ brain }) {
  for (const subject of ["First", "Second"]) commit(brain, subject);
  expect(await brain.json(["collect", "code"])).toMatchObject({ added: 1, updated: 0, unchanged: 0 });
}

/** As providers may, they hand every old message over again. One more came on Discord while nothing listened. */
function repeatMessages({ brain, provider, discord, said }) {
  for (const message of said.chat) provider.say(message.text, message);
  discord.history.push(...structuredClone(said.discord));
  brain.advance(600);
  discord.write("Third on Discord.");
}

async function undoLastAnswer({ brain, ask }) {
  await ask("/undo");
  await expect.poll(() => factsIn(brain)).toEqual(["The shed is red."]);
  await expect.poll(() => brain.read("notes/shopping.md")).toBe("- milk\n");
}

async function useGrantAndSession(scene) {
  const { claude, ask } = scene;
  claude.onTurn(bash("make"), { say: "Built again." });
  expect(await ask("Once more.")).toBe("Built again.");
  const [{ pid, model, text }] = prompts(scene, "Once more.");
  expect(model).toBe("small");
  // A release that words its instructions anew starts a new session, which must then be told the history.
  const { resumes } = claude.events("start").find((start) => start.pid === pid);
  expect(text.includes("Build it.")).toBe(!resumes);
}

async function allowParkedJob({ brain, claude, watch, ask, ids }) {
  expect(brain.exists("notes/plan.md")).toBe(false);
  claude.onTurn(bash("rm boxes"), { say: "Cleared." });
  await ask(`/allow ${ids.parked.question}`, { conversation: "attic" });
  await watch.event({ event: "job", job: ids.parked.job, state: "done" });
  await expect.poll(() => factsIn(brain)).toEqual(["The shed is red.", "The attic is full."]);
  await expect.poll(() => brain.read("notes/plan.md")).toBe("Clear the attic.\n");
}

async function answerTask(scene) {
  const { claude, watch, ask, ids } = scene;
  claude.onTurn({ wait: "told" }, { say: "Take the white." });
  await ask(`/answer ${ids.task.question} 2`, { conversation: "garden" });
  await until(() => prompts(scene, "Gloss")[0] && prompts(scene, "Without lead.")[0]);
  claude.open("told");
  await watch.event({ event: "job", job: ids.task.job, state: "done" });
}

/** In the brain's zone, Sam's reminder is at 22:00, and `/undo` has put the brief back to 07:30. */
async function passTheNight(scene) {
  const { brain, claude, watch, deliver } = scene;
  expect(await deliver("build-1")).toBe(200);
  claude.onTurn({ say: "Two builds broke." });
  brain.setClock("2027-03-01T15:00:00Z");
  await watch.event({ event: "job", job: webhookJob(scene).id, state: "done" });
  claude.onTurn({ say: "The news." });
  brain.setClock("2027-03-01T22:30:00Z");
  await until(() => sentWith(scene, "The news.")[0]);
}

describe.each(releasesWith("-abilities"))("what %s left of its abilities", (release) => {
  test("is shown whole", async () => {
    const { brain, time, listings } = await openAbilities(release);

    for (const { args, shown } of listings)
      expect(await brain.json(args, frozenAt(Date.parse(time))), args.join(" ")).toMatchObject(shown);
    const { chats } = listings.at(-1).shown;
    expect((await sessionIds(brain)).map((id) => brain.exists(`claude/session.${id}`))).toEqual(chats.map(() => true));
  });

  test("goes on where it stopped, and does each thing once", slow, async () => {
    const opened = await openAbilities(release);
    const { brain, claude, discord, ask, listings } = opened;
    // Only the queue knows that the space is still his.
    brain.write("bf.yaml", brain.read("bf.yaml").replace("sam:", "samuel:"));
    repeatMessages(opened);
    const scene = { ...opened, ...(await opened.start()) };
    await until(() => discord.texts().includes("ok"));

    await expectReplies(scene);
    expect(await ask("/memory", SAM)).toContain("My bicycle is green.");
    await undoLastAnswer(scene);
    await useGrantAndSession(scene);
    await allowParkedJob(scene);
    await answerTask(scene);
    await passTheNight(scene);
    await allDelivered(brain);
    await scene.watch.stop();
    await expectSensorToGoOn(scene);

    expect(discord.texts().filter(Boolean)).toEqual(["The figures.", "ok"]);
    expect(filesOn(discord)).toEqual(["figures.txt: Two tins."]);
    expect(claude.events("ran").map(({ input }) => input.command)).toEqual(["make", "rm boxes"]);
    for (const words of ["Without lead.", "build-1", "Sum up the news."])
      expect(prompts(scene, words), words).toHaveLength(1);
    expect(prompts(scene, "build-2")).toEqual(prompts(scene, "build-1"));
    const conversations = {
      "Cleared.": "attic",
      "Take the white.": "garden",
      "Take the pills.": "sam",
      "Two builds broke.": "home",
      "The news.": "home",
    };
    for (const [words, conversation] of Object.entries(conversations))
      expect(
        sentWith(scene, words).map((sent) => sent.conversation || "home"),
        words,
      ).toEqual([conversation]);
    const { jobs, questions } = await queueOf(brain);
    expect([...jobs.filter(unfinished), ...questions]).toEqual([]);
    // The new ones are two messages and the brief.
    expect(jobs).toHaveLength(listings[0].shown.jobs.length + 3);
  });

  test("in a backup is restored with its records and files, and the unfinished work in doubt", slow, async () => {
    const opened = await openAbilities(release, { withState: false });
    const { brain, backup, listings, discord, claude } = opened;
    const [before, , agenda] = listings.map(({ shown }) => shown);
    const records = ["helper", "code"].map((source) => brain.records(source));
    fs.rmSync(brain.path("memories"), { recursive: true });
    const idsOf = ({ jobs, deliveries }, isWanted) => [...jobs, ...deliveries].filter(isWanted).map(({ id }) => id);

    await brain.json(["restore", backup]);

    const after = await queueOf(brain);
    expect(idsOf(after, ({ state }) => state === "uncertain").sort()).toEqual(idsOf(before, unfinished).sort());
    expect(after.questions).toEqual([]);
    expect(["helper", "code"].map((source) => brain.records(source))).toEqual(records);
    expect(await brain.json(["agenda"])).toMatchObject({ schedules: agenda.schedules });
    await expectSensorToGoOn(opened);

    const retried = [before.deliveries.find(unfinished), webhookJob(opened)];
    brain.advance(2 * 3600);
    for (const { id } of retried) await brain.json(["queue", id, "--retry"], opened.options);
    expect(filesOn(discord)).toEqual(["figures.txt: Two tins."]);

    await expectReplies({ ...opened, ...(await opened.start()) });
    await until(async () => (await queueOf(brain)).jobs.some(({ webhook, state }) => webhook && state === "done"));
    expect(claude.events("message")).toMatchObject([{ text: expect.stringMatching(/build-1.*build-2/s) }]);
  });
});
