import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { until } from "../support/wait.js";

const eventually = (read) => expect.poll(read, { timeout: 20_000 });

function clientOf(address) {
  const { origin, search } = new URL(address);
  return async (path, body) => {
    const url = `${origin}/api/${path}${path.includes("?") ? search.replace("?", "&") : search}`;
    return (await fetch(url, body && { method: "POST", body: JSON.stringify(body) })).json();
  };
}

test("the demo's console has something in every view, answers, and leaves nothing behind", async () => {
  const brain = createBrain(null);
  const temporary = join(brain.scratch, "tmp");
  mkdirSync(temporary);
  const demo = brain.start(["demo", "--web"], { env: { TMPDIR: temporary } });
  await until(() => demo.stdout.includes("carries the rule"));
  const ask = clientOf(await until(() => demo.stdout.match(/http:\S+/)?.[0]));
  const some = expect.arrayContaining([expect.anything()]);

  await eventually(async () => (await ask("queue")).jobs.map(({ state }) => state)).toContain("uncertain");
  await eventually(() => ask("agenda")).toMatchObject({ runs: some, wakes: some, reminders: some });
  await eventually(async () => (await ask("search?q=boiler")).items.map(({ ref }) => ref)).toContain("calendar:boiler");
  expect((await ask("preferences")).rules).toMatchObject([{ principle: "Write without emoji" }]);
  const { parent } = (await ask("chats")).chats.find(({ agent }) => agent === "digest.librarian");
  expect((await ask(`queue/${parent}`)).trace.map(({ point }) => point)).toContain("guard.onOutput");

  const { job } = await ask("chat", { text: "Hello" });
  await eventually(async () => (await ask(`queue/${job}`)).text).toMatch(/stand-in.*Hello/);

  expect(await demo.stop("SIGINT")).toMatchObject({ code: 0, stderr: "" });
  expect([...readdirSync(temporary), ...readdirSync(brain.env.HOME)]).toEqual([]);
}, 90_000);
