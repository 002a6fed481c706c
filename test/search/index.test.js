import { execFileSync } from "node:child_process";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Database } from "../../src/system/sqlite.ts";
import { createBrain } from "../support/brain.js";
import { slow } from "../support/tags.js";
import { fileOf, openReader, refsIn, store } from "./support.js";

const PAGE = 4096;

test("a note that is rewritten in place, moved or removed is seen by the very next call", async () => {
  const brain = createBrain({}, { "notes/a.md": "" });
  const { find } = openReader(brain);

  for (let edit = 1; edit < 10; edit++) {
    writeFileSync(brain.path("notes/a.md"), `word${edit}`);
    expect([await find(`word${edit}`), await find(`word${edit - 1}`)]).toEqual([["notes/a.md"], []]);
  }
  renameSync(brain.path("notes"), brain.path("moved"));
  expect(await find("word9")).toEqual(["moved/a.md"]);
  rmSync(brain.path("moved"), { recursive: true });
  expect(await find("word9")).toEqual([]);
});

test("a record that is overwritten in place is seen by the very next call", async () => {
  const brain = createBrain({}, { "a.md": "train" });
  store(brain, "mail", "a", { text: "ferry" });
  await brain.json(["search", "ferry"]);
  const { find, read } = openReader(brain);

  writeFileSync(brain.path("memories/mail", fileOf("a")), JSON.stringify({ id: "a", title: "Train" }));

  expect((await read("memories/mail")).items).toMatchObject([{ title: "Train" }]);
  expect([(await find("train")).sort(), await find("ferry")]).toEqual([["a.md", "mail:a"], []]);
});

test("in a large source, that is seen before a search finds nothing, or else within an hour", slow, async () => {
  const brain = createBrain({}, { "a.md": "train" });
  for (let id = 0; id <= 3000; id++) store(brain, "mail", `${id}`);
  const overwrite = (id, title) =>
    writeFileSync(brain.path("memories/mail", fileOf(id)), JSON.stringify({ id, title }));
  await brain.json(["search", "train"]);
  const { find } = openReader(brain);

  overwrite("1", "Ferry");
  expect(await find("ferry")).toEqual(["mail:1"]);
  overwrite("1", "Tram");
  expect(await find("tram", { scope: "memories/mail/7d" })).toEqual(["mail:1"]);

  overwrite("2", "Train");
  expect(await find("train")).toEqual(["a.md"]);
  expect((await openReader(brain, 3_600_000).find("train")).sort()).toEqual(["a.md", "mail:2"]);
});

test("an index in the format of 0.1.0, whose terms were made another way, is built anew", async () => {
  const brain = createBrain({}, { "a.md": "C++" });
  await brain.json(["search", "C++"]);
  const index = new Database(brain.path(".bf/index.db"), 0);
  index.exec("UPDATE parts SET terms = 'a c'; PRAGMA user_version = 2");
  index.close();

  expect(await openReader(brain).find("C++")).toEqual(["a.md"]);
});

test("records that Git adds, replaces and removes are seen, and Git does not see the index", async () => {
  const brain = createBrain();
  const { find } = openReader(brain);
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: brain.root, env: brain.env }).toString();
  const commit = (tag) => [git("add", "-A"), git("commit", "-qm", tag), git("tag", tag)];
  const found = async () => [(await find("ferry")).sort(), (await find("train")).sort()];
  git("init", "-q", "-b", "main");
  for (const id of ["replaced", "removed"]) store(brain, "mail", id, { text: "ferry" });
  commit("before");
  for (const id of ["replaced", "added"]) store(brain, "mail", id, { text: "train" });
  rmSync(brain.path("memories/mail", fileOf("removed")));
  commit("after");

  for (let round = 0; round < 2; round++) {
    expect(await found()).toEqual([[], ["mail:added", "mail:replaced"]]);
    git("checkout", "-q", "before");
    expect(await found()).toEqual([["mail:removed", "mail:replaced"], []]);
    git("checkout", "-q", "after");
  }
  expect(git("status", "--porcelain")).toBe("");
});

test("an index that is missing, garbage, cut short or damaged on any page gives the same answers", slow, async () => {
  const brain = createBrain({}, { "notes/2026-03-10.md": "The ferry was cancelled." });
  for (let id = 0; id < 40; id++)
    store(brain, "mail", `${id}`, { text: `${id % 9 ? "train" : "ferries"} ${"word ".repeat(id)}` });
  const { search, read } = openReader(brain);
  const answers = async () => [await search("ferry cancell*"), await read("2026-03"), await read("memories/mail")];
  await brain.json(["read", "memories"]);
  const sound = readFileSync(brain.path(".bf/index.db"));
  const expected = await answers();
  expect(sound.length).toBeGreaterThan(10 * PAGE);
  const overwritten = (fill) =>
    Array.from({ length: sound.length / PAGE }, (_, at) => Buffer.from(sound).fill(fill, at * PAGE, (at + 1) * PAGE));
  const cut = [0, 50, PAGE, sound.length / 2].map((length) => sound.subarray(0, length));
  expect(expected[0].items).toHaveLength(6);

  for (const [number, content] of [
    "garbage".repeat(999),
    ...cut,
    ...overwritten(0),
    ...overwritten("junk"),
  ].entries()) {
    rmSync(brain.path(".bf"), { recursive: true });
    brain.write(".bf/index.db", content);
    expect(await answers(), `damage ${number}`).toEqual(expected);
  }
  rmSync(brain.path(".bf"), { recursive: true });
  expect(await answers()).toEqual(expected);
});

test("where no index can be written, search still answers", async () => {
  const brain = createBrain({}, { ".bf": "a file in the way", "a.md": "ferry" });

  expect(await openReader(brain).find("ferry")).toEqual(["a.md"]);
});

test("many readers meet a corrupt index while a collector writes, and all of them answer", slow, async () => {
  const records = Array.from({ length: 200 }, (_, id) => ({ id: `${id}`, title: "Train" }));
  const files = { "a.md": "ferry", "feed.json": JSON.stringify(records), ".bf/index.db": "garbage".repeat(999) };
  const brain = createBrain({ sensors: { mail: { command: ["cat", "feed.json"] } } }, files);
  const searchTwice = async () => [await brain.bf(["search", "ferry"]), await brain.bf(["search", "ferry"])];

  const [collected, ...searches] = await Promise.all([
    brain.json(["collect", "mail"]),
    ...Array.from({ length: 5 }, searchTwice),
  ]);

  expect(collected.added).toBe(200);
  for (const { code, stderr, json } of searches.flat())
    expect([code, stderr, json && refsIn(json)]).toEqual([0, "", ["a.md"]]);
  expect((await brain.json(["read", "memories/mail"])).total).toBe(200);
});
