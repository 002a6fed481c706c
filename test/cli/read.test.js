import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fileOf } from "../search/support.js";
import { createBrain } from "../support/brain.js";
import { askHelper, expectRefusal, helperBrain, shell } from "../support/one-assistant.js";

function store(brain, source, id, time, fields = {}) {
  const record = { id, title: `About ${id}`, text: "", time, attributes: { observed: time }, ...fields };
  brain.write(`memories/${source}/${fileOf(id)}`, JSON.stringify(record));
  return record;
}

async function refsOf(brain, ref, options) {
  return (await brain.json(["read", ref], options)).items.map((item) => item.ref);
}

test("a run's record is read by the ref that the run gave, and reading starts nothing", async () => {
  const brain = helperBrain({ command: shell("echo 1 >> starts; cat") });
  const { record: ref } = await askHelper(brain, "Buy milk");

  expect(await brain.json(["read", ref])).toEqual({ ref, record: brain.records("helper")[0], next_offset: null });
  expect(await refsOf(brain, "memories/helper/24h")).toEqual([ref]);
  expect(brain.lines("starts")).toEqual([1]);
});

test("both spellings of a ref give the record, whatever its id holds", async () => {
  const brain = createBrain();
  const record = store(brain, "mail", "https://example.org/a:b#c ../é", "2026-03-01T10:00:00Z");

  expect((await brain.json(["read", `mail:${record.id}`])).record).toMatchObject(record);
  expect((await brain.json(["read", `memories/mail#${record.id}`])).record).toMatchObject(record);
});

test("`memories` lists the sources, and a source its records, newest first", async () => {
  const brain = createBrain();
  store(brain, "mail", "b", "2026-03-01T10:00:00Z");
  store(brain, "mail", "c", "2026-03-01T11:00:00+02:00");
  store(brain, "mail", "a", "2026-03-02T10:00:00Z");
  store(brain, "calendar", "x", "2026-03-03T10:00:00Z");

  expect((await refsOf(brain, "memories")).sort()).toEqual(["memories/calendar", "memories/mail"]);
  expect(await brain.json(["read", "memories/mail/"])).toMatchObject({
    items: [{ ref: "mail:a", title: "About a" }, { ref: "mail:b" }, { ref: "mail:c" }],
    total: 3,
    next_offset: null,
  });
});

test("an assistant that has not run yet has an empty page", async () => {
  expect(await helperBrain().json(["read", "memories/helper"])).toMatchObject({ items: [], total: 0 });
});

test.each([
  ["today", ["morning", "midnight"]],
  ["yesterday", ["evening", "dawn"]],
  ["24h", ["morning", "midnight", "evening"]],
  ["7d", ["morning", "midnight", "evening", "dawn"]],
  ["2w", ["morning", "midnight", "evening", "dawn", "february"]],
  ["2026-03-09", ["evening", "dawn"]],
  ["2026-02", ["february"]],
  ["2026-02-27..2026-03-05", ["february"]],
])("the period %s is in local time", async (period, ids) => {
  const brain = createBrain();
  brain.setClock("2026-03-10T12:00:00+09:00");
  store(brain, "mail", "morning", "2026-03-10T08:00:00+09:00");
  store(brain, "mail", "midnight", "2026-03-10T00:00:00+09:00");
  store(brain, "mail", "evening", "2026-03-09T23:59:59+09:00");
  store(brain, "mail", "dawn", "2026-03-09T05:00:00+09:00");
  store(brain, "mail", "february", "2026-02-28T12:00:00+09:00");

  const refs = await refsOf(brain, `memories/mail/${period}`, { env: { TZ: "Asia/Tokyo" } });

  expect(refs).toEqual(ids.map((id) => `mail:${id}`));
});

test("a long listing comes in pages of about 32 KiB that hold each record once", async () => {
  const brain = createBrain();
  const ids = Array.from({ length: 150 }, (_, index) => `${index}-${"é".repeat(100)}`);
  for (const id of ids) store(brain, "mail", id, "2026-03-01T10:00:00Z");

  const pages = [];
  for (let offset = 0; offset !== null; offset = pages.at(-1).next_offset) {
    pages.push(await brain.json(["read", "memories/mail", "--offset", String(offset)]));
  }

  expect(pages.length).toBeGreaterThan(1);
  for (const page of pages) expect(Buffer.byteLength(JSON.stringify(page))).toBeLessThan(36 * 1024);
  const refs = pages.flatMap((page) => page.items.map((item) => item.ref));
  expect(refs.sort()).toEqual(ids.map((id) => `mail:${id}`).sort());
});

test("a damaged record hides no other, and reading it names the file without quoting it", async () => {
  const brain = createBrain();
  store(brain, "mail", "sound", "2026-03-01T10:00:00Z");
  brain.write(`memories/mail/${fileOf("torn")}`, '{"id":"torn","title": private words');

  const torn = await brain.bf(["read", "mail:torn"]);

  expect(await refsOf(brain, "memories/mail")).toEqual(["mail:sound"]);
  expectRefusal(torn, /torn|\.json/);
  expect(torn.stderr).not.toContain("private");
});

test.each(["mail:nothing", "memories/mail/someday", "memories/mail/2026-02-30"])(
  "%s is refused in one line",
  async (ref) => {
    const brain = createBrain();
    store(brain, "mail", "a", "2026-03-01T10:00:00Z");

    const result = await brain.bf(["read", ref]);

    expect(result.code).not.toBe(0);
    expect(result).toMatchObject({ stdout: "", stderr: expect.stringMatching(/^bf: .+\n$/) });
  },
);

test("no ref or link reaches outside the brain", async () => {
  const brain = createBrain();
  const outside = join(brain.scratch, "outside");
  mkdirSync(outside);
  writeFileSync(join(outside, fileOf("x")), JSON.stringify({ id: "x", title: "Not for this brain" }));
  store(brain, "mail", "a", "2026-03-01T10:00:00Z");
  symlinkSync(outside, brain.path("memories/linked"));
  symlinkSync(join(outside, fileOf("x")), brain.path("memories/mail", fileOf("x")));

  const refs = ["../../outside:x", "memories/../../outside", "linked:x", "memories/linked", "mail:x", "memories/mail"];
  const results = await Promise.all(refs.map((ref) => brain.bf(["read", ref])));

  expect(refs.filter((_, index) => results[index].stdout.includes("Not for this brain"))).toEqual([]);
  expect(results.at(-1).json.items).toMatchObject([{ ref: "mail:a" }]);
});
