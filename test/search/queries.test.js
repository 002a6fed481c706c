import fc from "fast-check";
import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { askHelper, expectRefusal, helperBrain } from "../support/one-assistant.js";
import { slow } from "../support/tags.js";
import { allPages, openReader, refsIn, store } from "./support.js";

const notes = {
  "a.md": "She bought two bicycles for the children.",
  "b.md": "The spare key is in the garage.",
  "c.md": "A key to spare, and the insurance of the organization.",
  "d.md": "Crème brûlée in ZÜRICH, on the Hauptstraße.",
  "e.md": "明日は東京タワーへ行きます。",
  "f.md": "我们下周在北京开会。",
  "g.md": "To be or not to be. Use --force at -5 degrees, very rarely.",
};

test.each([
  ["bicycle", ["a.md"]],
  ["buying child", ["a.md"]],
  ["Where is the bicycle?", ["a.md"]],
  ["garage zeppelin bicycle", ["a.md", "b.md"]],
  ["to be", ["c.md", "g.md"]],
  ["spare key", ["b.md", "c.md"]],
  ['"spare key"', ["b.md"]],
  ["“spare key” insurance", ["b.md"]],
  ['"spare key', ["b.md", "c.md"]],
  ["gara", []],
  ["gara*", ["b.md"]],
  ["organizat*", ["c.md"]],
  ["creme", ["d.md"]],
  ["zu\u0308rich", ["d.md"]],
  ["HAUPTSTRASSE", ["d.md"]],
  ["東京", ["e.md"]],
  ["ﾀﾜｰ", ["e.md"]],
  ["什么时候在北京开会?", ["f.md"]],
  ["京", ["e.md", "f.md"]],
  ["garage NOT bicycle", ["a.md", "b.md", "g.md"]],
  ["terms:garage", ["b.md"]],
  ["???", []],
])("%s finds %j", async (query, refs) => {
  expect((await openReader(createBrain({}, notes)).find(query)).sort()).toEqual(refs);
});

test("a word is found whatever its marks, ending or signs, and its lookalikes are not", async () => {
  // What a note holds, then the queries that find it and no other.
  const cases = [
    ["موعد الطَّبِيبِ غدا", "الطبيب", "طبيب", "للطبيب", "الطـــبيب", "الطب*"],
    ["أحمد ٢٠٤٧", "احمد", "أَحْمَد", "2047"],
    ["کتاب\u200cها", "كتاب"],
    ["שָׁלוֹם עֲלֵיכֶם", "שלום", '"שלום עליכם"'],
    ["ܫܠܵܡܵܐ", "ܫܠܡܐ"],
    ["Встреча с бухга́лтером", "бухгалтер", "бухгалтеры", "бухгалтеро*"],
    ["Новый ёжик", "новая", "ежики"],
    ["του γιατρού", "ΓΙΑΤΡΟΣ"],
    ["ज़रूरी किताबें", "जरूरी", "किताब"],
    ["कुल", "कुल"],
    ["कल", "कल"],
    ["புத்தகங்கள்", "புத்தகம்"],
    ["책을 샀다", "책은", "책이"],
    ["회사에서", "회사는"],
    ["사과를", "사과"],
    ["本は高い", "本を", "高かった"],
    ["ຂ້ອຍມັກກາເຟ", "ກາເຟ"],
    ["in\u00advis\u200dible", "invisible"],
    ["Take vitamin C.", "c"],
    ["Written in C++17.", "C++", "c++?", '"in C++"'],
    ["Ported to C#, mostly", "c#", "csharp"],
    ["An F# script", "F#"],
    ["Hosted on ASP.NET", ".NET", "asp.net", '"asp.net"'],
    ["The net of example.net", "net"],
    ["Ask R&D", "r&d"],
    ["Plots with R", "R"],
    ["Notepad++", "notepad", "Notepad++"],
  ];
  const { find } = openReader(createBrain({}, Object.fromEntries(cases.map(([text], at) => [`${at}.md`, text]))));

  for (const [at, [, ...queries]] of cases.entries()) {
    for (const query of queries) expect.soft(await find(query), query).toEqual([`${at}.md`]);
  }
});

test("no text before a word keeps that word from being found", slow, async () => {
  const { find } = openReader(createBrain({}, notes));
  const syntax = fc.constantFrom(..."*():^-+{}'\\%\0\ud800 ", "NEAR(", " AND ", " OR ", " NOT ", "東", "key");
  const noise = fc.string({ unit: fc.oneof(syntax, fc.string({ unit: "binary", maxLength: 2 })) });
  const property = fc.asyncProperty(noise, noise, async (before, after) => {
    const unquoted = before.replace(/["“”„]/g, "");
    expect(await find(`${unquoted} " garage`)).toContain("b.md");
    // Paired quotes ask for a phrase, so this may find nothing. It must only not fail.
    expect(Object.keys(notes)).toEqual(expect.arrayContaining(await find(`"${before}" ${after}`)));
  });
  await fc.assert(property, { seed: 4, numRuns: 150 });
});

test("a query may start with a dash, and a wrong one is refused with its remedy", slow, async () => {
  const brain = createBrain({}, notes);

  for (const words of [["-Very", "--limit", "1"], ["--force it"], ["--", "--force"]]) {
    expect(refsIn(await brain.json(["search", ...words]))).toEqual(["g.md"]);
  }
  expectRefusal(await brain.bf(["search", "key", "--limt", "1"]), /unknown option --limt; use .*--limit.*put --/, 2);
  expectRefusal(await brain.bf(["search", " "]), /query is empty/, 2);
  expectRefusal(await brain.bf(["search", "x".repeat(4097)]), /4,096/, 2);
});

test("a scope is a source, a folder, a note or a period", async () => {
  const files = { "trips/old/2026-02-10.md": "ferry", "trips-2/2026-01-10.md": "ferry" };
  const brain = createBrain({}, files);
  store(brain, "mail", "march", { text: "ferry" });
  store(brain, "mail", "february", { text: "ferry", time: "2026-02-10T12:00:00Z" });
  store(brain, "mailbox", "other", { text: "ferry" });
  const { find } = openReader(brain);
  const within = async (scope) => (await find("ferry", { scope })).sort();

  expect(await within("mail")).toEqual(["mail:february", "mail:march"]);
  expect(await within("memories")).toEqual(["mail:february", "mail:march", "mailbox:other"]);
  expect(await within("memories/mail/2026-03")).toEqual(["mail:march"]);
  expect(await within("memories/mail/..2026-02")).toEqual(["mail:february"]);
  expect(await within("./trips/")).toEqual(["trips/old/2026-02-10.md"]);
  expect(await within("trips-2/2026-01-10.md")).toEqual(["trips-2/2026-01-10.md"]);
  expect(await within("2026-02")).toEqual(["mail:february", "trips/old/2026-02-10.md"]);
  await expect(within("memories/mial")).rejects.toThrow("did you mean mail?");
  await expect(within("2026-13")).rejects.toThrow("a period is today");
  expect(refsIn(await brain.json(["search", "ferry", "--scope", "mailbox"]))).toEqual(["mailbox:other"]);
});

test("a record is found by its title, aliases and attributes", async () => {
  const brain = createBrain();
  store(brain, "mail", "a", { title: "Invoice", aliases: ["bill"], attributes: { from: { name: "Plumber" } } });
  const { find } = openReader(brain);

  for (const query of ["invoice", "bill", "plumber"]) expect(await find(query)).toEqual(["mail:a"]);
});

test("a source ranks below a weaker match once its priority is low", async () => {
  const brain = createBrain({}, { "note.md": "The ferry leaves from the north pier at noon." });
  store(brain, "feed", "a", { text: "Ferry, ferry." });
  const { find } = openReader(brain);
  expect(await find("ferry")).toEqual(["feed:a", "note.md"]);

  brain.configure({ sensors: { feed: { command: ["true"], priority: "low" } } });

  expect(await find("ferry")).toEqual(["note.md", "feed:a"]);
});

test("a run's record ranks below a weaker match, and the same words from a sensor above it", async () => {
  const brain = helperBrain();
  brain.write("note.md", "The ferry leaves from the north pier at noon.");
  store(brain, "mail", "a", { title: "Ferry", text: "Ferry\nFerry" });
  const { record } = await askHelper(brain, "Ferry");

  expect(await openReader(brain).find("ferry")).toEqual(["mail:a", "note.md", record]);
});

test("the best passage decides the order and is the excerpt, however deep it lies", async () => {
  const filler = (lines) => "Nothing of note happened on that day.\n".repeat(lines);
  const files = {
    "apart.md": `boiler\n${filler(40)}service\n${filler(40)}`,
    "together.md": `${filler(40)}The boiler service is due in May.\n${filler(40)}`,
    "deep.md": `${filler(3000)}The fuse box is behind the coats.\n${filler(3000)}`,
    "wrapped.md": `${filler(40)}We keep the spare\nkey under the pot.\n${filler(40)}`,
  };
  const { search, find } = openReader(createBrain({}, files));
  const excerpt = async (query) => (await search(query)).items[0].excerpt;

  expect(await find("boiler service")).toEqual(["together.md", "apart.md"]);
  expect(await excerpt("boiler service")).toMatch(/^The boiler service is due in May\..{0,520}$/);
  expect(await excerpt("where is the fuse box")).toContain("The fuse box is behind the coats.");
  expect(await excerpt('"spare key"')).toContain("We keep the spare key under the pot.");
});

test("pages of results hold each match once", async () => {
  const brain = createBrain();
  const ids = Array.from({ length: 45 }, (_, index) => `${index}`);
  for (const id of ids) store(brain, "mail", id, { text: `${"ferry ".repeat(1 + (id % 4))}${"word ".repeat(id)}` });
  const { search } = openReader(brain);

  const pages = await allPages((offset) => search("ferry", { limit: 7, offset }));

  expect(pages.map(({ items }) => items.length)).toEqual([7, 7, 7, 7, 7, 7, 3]);
  expect(pages.flatMap(refsIn).sort()).toEqual(ids.map((id) => `mail:${id}`).sort());
});
