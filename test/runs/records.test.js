import { createHash } from "node:crypto";
import { readdirSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { askHelper, chattingHelper, helperBrain, runHelper, shell } from "../support/one-assistant.js";
import { slow } from "../support/tags.js";

const fileOf = (id) => `${createHash("sha256").update(id).digest("hex")}.json`;

describe("a run's record", () => {
  test("is named for its time and job, and holds the answer under its first line", async () => {
    const brain = helperBrain({ command: ["printf", "Rain today\\nTake a coat."] });
    brain.setClock("2026-10-16T09:00:00Z");

    const { job } = await askHelper(brain, "Weather?", { env: { TZ: "Asia/Tokyo" } });

    const [record] = brain.records("helper");
    expect(record).toMatchObject({
      id: expect.stringMatching(new RegExp(`^20261016T0900\\d\\dZ-${job.slice(-8)}$`)),
      title: "Rain today",
      text: "Rain today\nTake a coat.",
      time: expect.stringMatching(/^2026-10-16T09:00/),
    });
    expect(record.attributes).toEqual({
      observed: expect.stringMatching(/^2026-10-16T09:00/),
      trigger: "manual",
      job,
      window: { start: expect.stringMatching(/^2026-10-15T09:00/), end: expect.stringMatching(/^2026-10-16T09:00/) },
      input: "Weather?",
    });
    expect(readdirSync(brain.path("memories/helper"))).toEqual([fileOf(record.id)]);
  });

  test("has a title when the answer starts with blank lines or uses CRLF", async () => {
    const brain = helperBrain();

    await askHelper(brain, "\r\n\r\nRain today\r\nTake a coat.");

    expect(brain.records("helper")[0].title).toBe("Rain today");
  });

  test("says who wrote the message that it answers", async () => {
    const { brain, provider } = chattingHelper({ command: ["echo", "Sunny."] });
    const watch = await brain.watch();

    provider.say("Weather?", { sender: "guest", conversation: "garden" });

    const { job } = await watch.event({ event: "job", state: "done" });
    const attributes = {
      trigger: "input",
      input: "Weather?",
      channel: "chat",
      sender: "guest",
      conversation: "garden",
    };
    expect(brain.records("helper")).toMatchObject([{ text: "Sunny.", attributes: { job, ...attributes } }]);
  });

  test("that cannot be written yet is written later, without running the harness again", async () => {
    const brain = helperBrain({ command: shell("echo 1 >> starts; cat") });
    brain.write("memories/helper", "a file where the folder should be");

    const blocked = await runHelper(brain, "Worth keeping");
    rmSync(brain.path("memories/helper"));
    brain.advance(600);
    await brain.json(["update"]);

    expect(blocked.stderr).toMatch(/^bf: .+\n$/);
    expect(brain.records("helper")).toMatchObject([{ text: "Worth keeping" }]);
    expect(brain.lines("starts")).toEqual([1]);
  });
});

describe("keep", () => {
  const texts = (brain) => brain.records("helper").map((record) => record.text);

  async function runEach(brain, inputs, secondsApart = 60) {
    for (const input of inputs) {
      brain.advance(secondsApart);
      await askHelper(brain, input);
    }
  }

  test("leaves the newest records", slow, async () => {
    const brain = helperBrain({ keep: 2 });

    await runEach(brain, ["one", "two", "three", "four"]);

    expect(texts(brain)).toEqual(["three", "four"]);
  });

  test("removes nothing unless it is set", async () => {
    const brain = helperBrain();

    await runEach(brain, ["one", "two", "three"], 40 * 86_400);

    expect(texts(brain)).toEqual(["one", "two", "three"]);
  });

  test("never removes a run's own record, though a wrong clock dated others later", async () => {
    const brain = helperBrain({ keep: 1 });

    await runEach(brain, ["from the future", "now"], -86_400);

    expect(texts(brain)).toEqual(["now"]);
  });

  test("neither removes nor counts files that are no readable run record", slow, async () => {
    const brain = helperBrain({ keep: 2 });
    const others = {
      "notes.md": "Mine",
      [fileOf("handmade")]: JSON.stringify({ id: "handmade", title: "Mine", time: "2001-01-01T00:00:00Z" }),
      [fileOf("29990101T000000Z-0badf00d")]: '{"id":"29990101T000000Z-0badf00d","tit',
    };
    for (const [name, content] of Object.entries(others)) brain.write(`memories/helper/${name}`, content);

    await runEach(brain, ["one", "two", "three"]);

    for (const [name, content] of Object.entries(others)) {
      expect(brain.read(`memories/helper/${name}`)).toBe(content);
      rmSync(brain.path("memories/helper", name));
    }
    expect(texts(brain)).toEqual(["two", "three"]);
  });

  test("that cannot remove a record logs why, and the run succeeds", async () => {
    const brain = helperBrain({ keep: 1 });
    await runEach(brain, ["one"]);
    // Permissions would not stop a test that runs as root.
    brain.write(
      "undeletable.mjs",
      `import fs from "node:fs";
      import { syncBuiltinESMExports } from "node:module";
      for (const name of ["rmSync", "unlinkSync"]) {
        const remove = fs[name];
        fs[name] = (path, ...rest) => {
          if (!String(path).endsWith("${fileOf(brain.records("helper")[0].id)}")) return remove(path, ...rest);
          throw Object.assign(new Error("EPERM: operation not permitted"), { code: "EPERM" });
        };
      }
      syncBuiltinESMExports();`,
    );
    brain.advance(60);

    await askHelper(brain, "two", { preload: [brain.path("undeletable.mjs")] });

    expect(texts(brain)).toEqual(["one", "two"]);
    expect(brain.read("logs/helper.log")).toMatch(/prune.*permission denied/);
  });
});
