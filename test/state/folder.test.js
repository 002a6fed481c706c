import { cpSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Database } from "../../src/system/sqlite.ts";
import { askHelper, expectRefusal, helperBrain, runHelper } from "../support/one-assistant.js";
import { slow } from "../support/tags.js";

const stateFolder = async (brain, options) => (await brain.json(["status"], options)).state_dir;
const jobIds = async (brain, cwd) => (await brain.json(["queue"], { cwd })).jobs.map((job) => job.id);

async function brainWithJob() {
  const brain = helperBrain();
  const { job } = await askHelper(brain);
  return { brain, job, elsewhere: join(brain.scratch, "elsewhere") };
}

test("the queue lives outside the brain, in a folder that only its owner can open", async () => {
  const { brain } = await brainWithJob();
  const env = { XDG_STATE_HOME: join(brain.scratch, "state") };

  const folder = await stateFolder(brain);

  expect(folder).toContain(join(brain.env.HOME, ".local/state/brainframe/"));
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  expect(readdirSync(folder)).toContain("queue.db");
  expect(readdirSync(brain.root, { recursive: true }).filter((file) => file.includes("queue"))).toEqual([]);
  expect(await stateFolder(brain, { env })).toContain(join(env.XDG_STATE_HOME, "brainframe/"));
});

test("two brains of one name have a queue each", async () => {
  const { brain } = await brainWithJob();

  expect(await jobIds(brain, helperBrain().root)).toEqual([]);
});

test("a renamed brain keeps its queue, and works in its new place", slow, async () => {
  const { brain, job, elsewhere } = await brainWithJob();

  renameSync(brain.root, elsewhere);

  expect(await jobIds(brain, elsewhere)).toEqual([job]);
  await askHelper(brain, "moved", { cwd: elsewhere });
  expect(readdirSync(join(elsewhere, "memories/helper"))).toHaveLength(2);
});

test("a copied brain starts with an empty queue, and the original keeps its own", slow, async () => {
  const { brain, job, elsewhere } = await brainWithJob();

  cpSync(brain.root, elsewhere, { recursive: true });

  expect(await jobIds(brain, elsewhere)).toEqual([]);
  const copy = await askHelper(brain, "copied", { cwd: elsewhere });
  expect(await jobIds(brain, elsewhere)).toEqual([copy.job]);
  expect(await jobIds(brain, brain.root)).toEqual([job]);
});

test("a copy made back at a renamed brain's old place does not take its queue", slow, async () => {
  const { brain, job, elsewhere } = await brainWithJob();
  renameSync(brain.root, elsewhere);
  await jobIds(brain, elsewhere);

  cpSync(elsewhere, brain.root, { recursive: true });

  expect((await brain.json(["queue"])).jobs).toEqual([]);
  expect(await jobIds(brain, elsewhere)).toEqual([job]);
});

test("an id saved again with a BOM and CRLF is the same id", async () => {
  const { brain, job } = await brainWithJob();

  brain.write(".bf-id", `\uFEFF${brain.read(".bf-id").trim()}\r\n`);

  expect(await jobIds(brain, brain.root)).toEqual([job]);
});

test("a queue from a newer release is refused untouched", slow, async () => {
  const { brain } = await brainWithJob();
  const file = join(await stateFolder(brain), "queue.db");
  const database = new Database(file);
  database.exec("PRAGMA user_version = 9999");
  database.close();
  const before = readFileSync(file);

  for (const command of ["queue", "run helper", "update"]) {
    expectRefusal(await brain.bf(command.split(" ")), /newer/);
  }
  const watch = brain.start(["watch", "--json"]);
  await watch.complaint(/newer/);
  await watch.stop();

  expect(readFileSync(file).equals(before)).toBe(true);
});

test("a damaged queue is named and left as it is", async () => {
  const { brain } = await brainWithJob();
  const file = join(await stateFolder(brain), "queue.db");
  const garbage = "not a database ".repeat(500);
  writeFileSync(file, garbage);

  expectRefusal(await runHelper(brain), /queue\.db/);
  expect(readFileSync(file, "utf8")).toBe(garbage);
});
