// @module-tag slow
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../support/brain.js";
import { states, texts } from "../support/chat.js";
import { createControlled } from "../support/control.js";
import { askHelper, expectRefusal, helperBrain } from "../support/one-assistant.js";
import { slow } from "../support/tags.js";
import { startUnprivileged } from "../support/unprivileged.js";
import { until } from "../support/wait.js";

async function usedBrain() {
  const brain = helperBrain();
  const { job } = await askHelper(brain);
  const { state_dir } = await brain.json(["status"]);
  return { brain, job, inState: (name) => join(state_dir, name) };
}

function removeAll(folder, names) {
  for (const name of names) fs.rmSync(join(folder, name));
}

const losses = [
  ["is deleted", {}, (folder) => fs.rmSync(join(folder, "queue.db"))],
  ["is cut to nothing", slow, (folder) => fs.truncateSync(join(folder, "queue.db"))],
  ["is cut to one byte", slow, (folder) => fs.truncateSync(join(folder, "queue.db"), 1)],
  ["0.1.0 wrote is deleted", slow, (folder) => removeAll(folder, ["queue.db", "queue.past"])],
  ["goes with its whole folder", slow, (folder) => fs.rmSync(folder, { recursive: true })],
];

for (const [how, options, lose] of losses) {
  test(`a queue that ${how} is said to be lost, and what is handed over again is uncertain`, options, async () => {
    const { brain, provider, harness, queue, ask } = createControlled();
    const first = await brain.watch();
    await ask("old");
    await first.stop();
    lose((await brain.json(["status"])).state_dir);
    brain.write("provider/chat/acks.jsonl", "");

    await brain.watch();
    await until(() => texts(provider.sent()).some((text) => /queue.db was found missing or empty/.test(text)));
    expect(await ask("new", { conversation: "work" })).toBe("re: new");

    expect(harness.inputs()).toEqual(["old", "new"]);
    expect(states((await queue()).jobs)).toEqual(["done", "uncertain"]);
    expect((await brain.json(["status"])).attention.join()).toMatch(/lost.*bf restore.*bf adopt --none/);
    await brain.json(["adopt", "--none"]);
    expect((await brain.json(["status"])).attention.join()).not.toMatch(/lost/);
  });
}

test("a timer's update says so too, and does its work", slow, async () => {
  const { brain, inState } = await usedBrain();
  fs.rmSync(inState("queue.db"));

  expect(await brain.json(["update"])).toMatchObject({
    ok: true,
    notes: [expect.stringMatching(/are lost.*bf restore/)],
  });
});

test("a watch whose queue is deleted under it stops, and says why", slow, async () => {
  const { brain, inState } = await usedBrain();
  const watch = await brain.watch();
  await until(() => fs.existsSync(inState("doorbell")) && fs.existsSync(inState("queue.db-shm")));
  await brain.json(["queue"]);

  fs.rmSync(inState("queue.db"));

  expectRefusal(await watch.exited, /queue\.db was removed or replaced while in use/);
});

test.each([0, 20])("a brain.json cut to %i bytes is named, and bf adopt finds the queue again", slow, async (size) => {
  const { brain, job, inState } = await usedBrain();
  fs.truncateSync(inState("brain.json"), size);

  expect((await brain.json(["status"])).attention).toEqual([
    expect.stringContaining(`${inState("brain.json")} is damaged`),
  ]);
  expectRefusal(await brain.bf(["update"]), /brain\.json is damaged.*bf adopt/);

  await brain.json(["adopt"]);
  await brain.json(["update"]);
  expect((await brain.json(["queue"])).jobs).toMatchObject([{ id: job }]);
});

test("status finds zeroed pages that no query has met, and a restore mends them", async () => {
  const { brain, inState } = await usedBrain();
  const { file } = await brain.json(["backup"]);
  await brain.json(["restore", file]);
  const bytes = fs.readFileSync(inState("queue.db"));
  fs.writeFileSync(inState("queue.db"), bytes.fill(0, bytes.length - 4096));

  const { code, json } = await brain.bf(["status", "--check"]);

  expect([code, json.attention]).toEqual([1, [expect.stringMatching(/queue\.db is damaged.*bf restore/)]]);
  await brain.json(["restore", file]);
  await brain.json(["status", "--check"]);
});

test("a queue that cannot be written is named, and watch goes on once it can", async () => {
  const { brain, provider } = createControlled();
  const file = join((await brain.json(["status"])).state_dir, "queue.db");
  fs.chmodSync(file, 0o400);
  provider.say("hello");

  const watch = startUnprivileged(brain, ["watch", "--json"]);
  await watch.complaint(/queue\.db cannot be written; fix its owner and permissions/);
  expect(provider.acks()).toEqual([]);
  fs.chmodSync(file, 0o600);

  await until(() => {
    brain.advance(1);
    return provider.sent().length > 0;
  });
  expect(texts(provider.sent())).toEqual(["re: hello"]);
});

test("a watch.lock that cannot be written is refused, since it would lock nothing", async () => {
  const { brain, inState } = await usedBrain();
  const first = startUnprivileged(brain, ["watch", "--json"]);
  await first.event({ event: "ready" });

  fs.chmodSync(inState("watch.lock"), 0o400);

  expectRefusal(await startUnprivileged(brain, ["watch", "--json"]).exited, /watch\.lock cannot be written/);
});

test("another brain's unreadable state folder stops only that brain", slow, async () => {
  const { brain, inState } = await usedBrain();
  const other = helperBrain();
  other.env.HOME = brain.env.HOME;
  fs.chmodSync(inState("brain.json"), 0);

  expect((await startUnprivileged(other, ["status", "--check"]).exited).code).toBe(0);
  expectRefusal(await startUnprivileged(brain, ["status"]).exited, /brain\.json: permission denied; fix/);
});

test("status says that an assistant's records are gone, and a restore puts them back", slow, async () => {
  const { brain } = await usedBrain();
  const { file } = await brain.json(["backup"]);
  fs.rmSync(brain.path("memories"), { recursive: true });

  expect((await brain.json(["status"])).attention).toEqual([
    expect.stringMatching(/records of assistant helper are gone/),
  ]);

  await brain.json(["restore", file]);
  expect(brain.records("helper")).toHaveLength(1);
  await brain.json(["status", "--check"]);
});

test("a state folder that another bf is just making is not taken for a damaged one", async () => {
  const brain = helperBrain();
  const { state_dir } = await brain.json(["status"]);
  for (const name of fs.readdirSync(state_dir)) {
    if (name === "brain.json") fs.renameSync(join(state_dir, name), join(state_dir, ".draft"));
    else fs.rmSync(join(state_dir, name), { recursive: true });
  }

  const preload = [join(repository, "test/support/late-record.cjs")];
  const { stderr } = await brain.bf(["run", "helper", "--stdin"], { stdin: "hello", preload });

  expect(stderr).toBe("");
});
