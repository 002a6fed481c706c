import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sectionOf } from "../../src/search/sections.ts";
import { createBrain } from "../support/brain.js";
import { jsonLines } from "../support/process.js";
import { createScheduled } from "../support/scheduled.js";
import { slow } from "../support/tags.js";
import { allPages, openReader, refsIn, store } from "./support.js";

const budget = "## Budget 2026\nAbout 300 francs.\n```\n# no heading\n```\n### Food\nCheese.\n";
const trip = `---\ntitle: Café plan\ndate: 2026-03-04\n---\n# Trip\nZürich in March.\n${budget}## Packing\nBoots.\n`;

test.each([
  ["plain", trip],
  ["a BOM", `\ufeff${trip}`],
  ["CRLF", trip.replaceAll("\n", "\r\n")],
  ["UTF-16", Buffer.from(`\ufeff${trip}`, "utf16le")],
  ["Windows-1252", Buffer.from(trip, "latin1")],
  ["broken frontmatter", trip.replace("date:", "tags: [a, {\n: :\ndate:")],
  ["a quoted title and a space", trip.replace("Café plan", '"Café plan" ')],
  ["a folded title", trip.replace("Café plan", ">-\n  Café\n  plan")],
  ["a blank line first", `\n${trip}`],
  ["no-break spaces", trip.replaceAll(": ", ":\u00a0").replaceAll("---", "---\u00a0")],
  ["comments", trip.replace("Café plan", '"Café plan" # draft').replace("03-04", "03-04 # moved")],
  ["capitals and curly quotes", trip.replace("title: Café plan", "Title: “Café plan”").replace("date", "Date")],
  ["colour codes", trip.replace("Zürich", "\x1b[32mZürich\x1b[0m")],
  ["a NUL", trip.replace("March", "March\0")],
])("a note with %s has the same title, date, words and sections", async (_, content) => {
  const { search, read } = openReader(createBrain({}, { "trip.md": content }));

  const { items } = await search("zurich", { scope: "2026-03-04" });

  expect(items).toMatchObject([{ title: "Café plan", excerpt: expect.stringContaining("Zürich in March") }]);
  expect((await read("trip.md#budget-2026")).text).toBe(budget);
  expect((await read("trip.md#Budget 2026")).text).toBe(budget);
});

test("whatever a note or its folder is called, listings and search lead to it", async () => {
  const names = ["a b.md", "c#1.md", "re: x.md", "100%.MD", "東京.markdown", "-x.md", "a..b.md", "two\nlines.md"];
  const paths = [...names, "2026-09/a.md", "Work: old/a.md", "today/a.md", "x.md/a.md"];
  const { read, find } = openReader(createBrain({}, Object.fromEntries(paths.map((path) => [path, `ferry ${path}`]))));
  async function textsUnder(ref) {
    const { text, items } = await read(ref);
    return text ?? (await Promise.all(items.map((item) => textsUnder(item.ref)))).flat();
  }

  expect((await textsUnder(".")).sort()).toEqual(paths.map((path) => `ferry ${path}`).sort());
  expect((await find("ferry", { limit: 20 })).sort()).toEqual(paths.sort());
  expect(await find("ferry", { scope: "2026-09/" })).toEqual(["2026-09/a.md"]);
});

test.each([
  ["NFD", "NFC"],
  ["NFC", "NFD"],
])("names that are %s on disk are found by every ref and scope in %s", async (stored, typed) => {
  const [onDisk, asked] = [stored, typed].map((form) => (text) => text.normalize(form));
  // A folder and its note may come from different machines.
  const note = `${onDisk("Été")}/${asked("한글")}/${onDisk("Café Zoë.md")}`;
  const brain = createBrain({}, { [note]: onDisk("ferry\n## Menú\nSoup\n"), "other.md": "ferry" });
  store(brain, onDisk("reçus"), onDisk("Noël.pdf"), { text: "ferry" });
  const { read, find } = openReader(brain);
  const record = onDisk("reçus:Noël.pdf");

  expect((await read(asked(note))).text).toContain("ferry");
  expect((await read(asked(`${note}#Menú`))).text).toBe(onDisk("## Menú\nSoup\n"));
  expect((await read(asked("Été/한글"))).items).toMatchObject([{ ref: note, title: "Café Zoë" }]);
  for (const ref of [record, "memories/reçus#Noël.pdf"]) expect((await read(asked(ref))).record.text).toBe("ferry");
  expect(refsIn(await read(asked("memories/reçus/2026-03")))).toEqual([record]);
  for (const scope of ["Été", "Été/한글/", note]) expect(await find("ferry", { scope: asked(scope) })).toEqual([note]);
  expect(await find("ferry", { scope: asked("reçus") })).toEqual([record]);
});

test("two notes whose names differ only in how an accent is stored are each read by their own", async (context) => {
  const names = ["NFC", "NFD"].map((form) => "é.md".normalize(form));
  const brain = createBrain({}, Object.fromEntries(names.map((name) => [name, name])));
  context.skip(brain.read(names[0]) !== names[0], "this file system takes them for one");

  for (const name of names) expect((await openReader(brain).read(name)).text).toBe(name);
});

test("a note is titled by its file's name, unless it opens with a top heading", async () => {
  const cases = [
    ["## Contact\n", "0"],
    ["Met in May.\n\n# Contact\n", "1"],
    ["#people\n", "2"],
    ["---\ntags: [a]\n---\n### Contact\n", "3"],
    ["\n# Mira Holt #\n## Contact\n", "Mira Holt"],
    ["---\ntags: [a]\n---\n\n<!-- draft -->\n# Mira Holt\n", "Mira Holt"],
    ["Mira Holt\n=========\n", "Mira Holt"],
  ];
  const { read } = openReader(createBrain({}, Object.fromEntries(cases.map(([text], at) => [`a/${at}.md`, text]))));

  expect((await read("a")).items.map(({ title }) => title)).toEqual(cases.map(([, title]) => title));
});

test("a link that hides notes or records is named, except to an export of something else", async () => {
  const brain = createBrain({}, { "notes/a.md": "ferry", "../vault/b.md": "ferry", "../vault/c.txt": "" });
  store(brain, "mail", "a");
  const hiding = { vault: "../vault", "b.md": "../vault/b.md", "memories/old": "../../vault", usb: "../unplugged" };
  const harmless = { alias: "notes", "a.md": "notes/a.md", "c.txt": "../vault/c.txt", prompts: "../vault", ".v": ".." };
  for (const [name, target] of Object.entries({ ...hiding, ...harmless })) symlinkSync(target, brain.path(name));

  const { items, warnings } = await openReader(brain).search("ferry");

  expect(refsIn({ items })).toEqual(["notes/a.md"]);
  expect(warnings.map((warning) => warning.split(" ")[0]).sort()).toEqual(Object.keys(hiding).sort());
  expect(warnings).toContainEqual(expect.stringMatching(/^vault is a link.*; move what it leads to into the brain/));
  expect(await openReader(brain).find("ferry", { scope: "alias" })).toEqual(["notes/a.md"]);
  expect((await brain.bf(["export", "--scope", "memories/mail"])).stderr).toBe("");
  expect((await brain.bf(["export", "--scope", "memories"])).stderr).toMatch(/^bf: memories\/old is a link[^\n]*\n$/);
});

test("search and export tell a record from a note, and export names the brain", async () => {
  const brain = createBrain("version: 8\nname: home\n", { "re: ferry.md": "ferry" });
  store(brain, "mail", "a.md", { text: "ferry" });
  const kinds = (items) => Object.fromEntries(items.map(({ ref, kind }) => [ref, kind]));

  const exported = jsonLines((await brain.bf(["export", "--kind", "items"])).stdout);

  expect(kinds(exported)).toEqual({ "re: ferry.md": "note", "mail:a.md": "record" });
  expect(kinds((await openReader(brain).search("ferry")).items)).toEqual(kinds(exported));
  expect(exported.map(({ brain }) => brain)).toEqual(["home", "home"]);
});

test("a bad file is named and hides nothing else, not even with a broken bf.yaml", async () => {
  const brain = createBrain("version: [", {
    "good.md": "---\ntitle: never closed\nferry",
    "empty.md": "",
    "huge.md": "ferry ".repeat(700_000),
    "memories/mail/torn.json": '{"id": private',
  });

  const { code, json, stderr } = await brain.bf(["search", "ferry"]);

  expect([code, refsIn(json)]).toEqual([0, ["good.md"]]);
  expect(stderr).toMatch(/^bf: huge\.md is larger than 4 MiB/m);
  expect(stderr).toMatch(/^bf: memories\/mail\/torn\.json /m);
  expect(stderr).not.toContain("private");
  expect(json.warnings).toHaveLength(2);
});

test("a long note or record comes in slices that add up to it", async () => {
  const text = `${'A "line" of é.\n'.repeat(4000)}${"🙂".repeat(20_000)}`;
  const brain = createBrain({}, { "long.md": text });
  store(brain, "mail", "long", { text });
  const { read } = openReader(brain);

  for (const ref of ["long.md", "mail:long"]) {
    const pages = await allPages((offset) => read(ref, offset));
    const slices = pages.map((page) => page.text ?? page.record.text);
    expect(slices.join("")).toBe(text);
    expect(slices.every((slice) => slice.isWellFormed())).toBe(true);
    for (const page of pages) expect(Buffer.byteLength(JSON.stringify(page))).toBeLessThan(33 * 1024);
  }
});

test.each([
  ["notes/trip", "did you mean notes/trip.md?"],
  ["notes/tirp.md", "did you mean notes/trip.md?"],
  ["Trip.md", "did you mean notes/trip.md?"],
  ["notes/trip.md#paking", "did you mean Packing?"],
  ["yesteday", "did you mean yesterday?"],
  ["mial:invoice-12", "did you mean mail?"],
  ["mail:invoice", "did you mean mail:invoice-12?"],
  ["memories/mial/7d", "did you mean memories/mail/7d?"],
  ["2026-03-05..2026-03-01", "a period is"],
  ["something else entirely", "search for its words"],
])("the miss %s is answered with: %s", async (ref, remedy) => {
  const brain = createBrain({}, { "notes/trip.md": trip });
  store(brain, "mail", "invoice-12");

  await expect(openReader(brain).read(ref)).rejects.toThrow(remedy);
});

test("nothing outside the brain, no dot file and no log is read, listed or searched", async () => {
  const closed = [".env", ".hidden.md", ".git/a.md", "notes/.a/b.md", "logs/a.log", "Brain/log/a.md"];
  const unsearched = ["prompts/a.md", "programs/a.md", "notes/node_modules/a.md", "Brain/inbox/a.md"];
  const files = [...closed, ...unsearched, "notes/key.txt", "Brain/preferences/a.md"];
  const brain = createBrain({}, Object.fromEntries(files.map((file) => [file, "ferry"])));
  const outside = join(brain.scratch, "brain-2");
  mkdirSync(outside);
  writeFileSync(join(outside, "a.md"), "ferry");
  const links = { out: outside, "out.md": join(outside, "a.md"), "dot.md": ".hidden.md", "log.md": "logs/a.log" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, brain.path(name));
  symlinkSync("key.txt", brain.path("notes/key.md"));
  const { read, find } = openReader(brain);

  const escapes = ["..", "../brain-2/a.md", "notes/../../brain-2/a.md", outside, join(outside, "a.md"), "out/a.md"];
  for (const ref of [...closed, ...escapes, ...Object.keys(links), "./logs/a.log", "out.md#top"]) {
    await expect(read(ref), ref).rejects.toThrow(/outside the brain|there is no out\.md#top/);
  }
  await expect(read("notes/key.md")).rejects.toThrow("not a Markdown note");
  await expect(find("ferry", { scope: "../brain-2" })).rejects.toThrow("outside the brain");
  expect(refsIn(await read("."))).toEqual(["Brain", "logs", "notes", "programs", "prompts"]);
  expect(await find("ferry")).toEqual(["Brain/preferences/a.md"]);
});

test("a brain that is reached through a link is read", async () => {
  const brain = createBrain({}, { "trip.md": trip });
  const link = join(brain.scratch, "link");
  symlinkSync(brain.root, link);

  expect(await brain.json(["read", "trip.md", "--brain", link])).toMatchObject({ ref: "trip.md", text: trip });
});

test("a period holds notes and records, and a low source as a count; export lists them all", slow, async () => {
  const brain = createBrain({ sensors: { feed: { command: ["true"], priority: "low" } } }, { "trip.md": trip });
  store(brain, "mail", "a", { title: "Invoice", attributes: { observed: "2026-03-11T00:00:00Z" } });
  for (const id of ["x", "y"]) store(brain, "feed", id);
  const exported = async (...scope) => jsonLines((await brain.bf(["export", "--kind", "items", ...scope])).stdout);

  expect((await brain.json(["read", "2026-03"])).items).toMatchObject([
    { ref: "memories/feed/2026-03", count: 2 },
    { ref: "mail:a" },
    { ref: "trip.md" },
  ]);
  expect(refsIn({ items: await exported() }).sort()).toEqual(["feed:x", "feed:y", "mail:a", "trip.md"]);
  expect(await exported("--scope", "mail")).toMatchObject([
    { ref: "mail:a", title: "Invoice", time: "2026-03-10T12:00:00.000000Z", observed: "2026-03-11T00:00:00.000000Z" },
  ]);
});

test("home says what is coming, what is new and what needs attention, and starts nothing", async () => {
  const { brain, harness } = createScheduled({ morning: { at: "08:00" } });
  store(brain, "mail", "new", { time: "2027-02-28T12:00:00Z" });
  store(brain, "mail", "old", { time: "2027-02-01T12:00:00Z" });

  const home = await brain.json(["read"]);
  brain.configure("version: [");
  const broken = await brain.json(["read"]);

  expect(home.coming).toMatchObject([{ schedule: "morning", at: expect.stringMatching(/^2027-03-02T08:00/) }]);
  expect([refsIn(home), refsIn(broken)]).toEqual([["mail:new"], ["mail:new"]]);
  expect(broken.attention).toContainEqual(expect.stringContaining("bf.yaml"));
  expect(harness.runs()).toEqual([]);
});

test("a section named only by signs is not taken for another", () => {
  const note = "# 🎉\nParty\n\n# ???\nQuestions\n\n# !!!\nWarnings\n";

  expect([sectionOf(note, "!!!"), sectionOf(note, "...")]).toEqual(["# !!!\nWarnings\n", undefined]);
});

test("an exact heading wins over an earlier one that is spelt alike, and ends at the next of its level", () => {
  const note = "# Next steps\nOld\n## next-steps\nNew\n### Lower\n## Other\n";

  expect(sectionOf(note, "next-steps")).toBe("## next-steps\nNew\n### Lower\n");
  expect(sectionOf(note, "NEXT STEPS")).toBe(note);
});

test("a record is found whatever its attributes hold", async () => {
  const brain = createBrain();
  const odd = { toString: 1 };
  store(brain, "mail", "odd", { title: "Boiler", attributes: { observed: odd, end: odd, all_day: odd } });

  expect(await openReader(brain).find("boiler")).toEqual(["mail:odd"]);
});
