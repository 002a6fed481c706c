import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseConfig } from "../../src/config/load.ts";
import { describeFacts, factNews } from "../../src/prompts/facts.ts";
import { addPendingWrite } from "../../src/queue/pending-writes.ts";
import { factChange } from "../../src/runtime/abilities/memory/fact-change.ts";
import { listFacts } from "../../src/runtime/abilities/memory/facts.ts";
import { writablePath } from "../../src/runtime/abilities/memory/note-paths.ts";
import { appendTo, describeEdit, replaceIn } from "../../src/runtime/abilities/memory/note-text.ts";
import { recallFacts } from "../../src/runtime/abilities/memory/recall.ts";
import { applyEdits } from "../../src/runtime/jobs/file-edits.ts";
import { applyPatch, linesOf, patchBetween } from "../../src/system/line-patch.ts";
import { scratchFolder } from "../support/brain.js";
import { createQueue } from "../support/store.js";

const ADDED = { text: "The car is blue.", date: "2027-03-01" };
const BULLET = "- 2027-03-01: The car is blue.";

function createMemory(content) {
  const root = fs.realpathSync(scratchFolder());
  const file = join(root, "MEMORY.md");
  const { store } = createQueue();
  const runtime = { brain: { root }, store };
  fs.writeFileSync(file, content);

  function commit(work) {
    return store.commit((tx) => {
      const { write, undo } = work(tx);
      if (write) addPendingWrite(tx, write);
      return undo;
    });
  }
  return {
    root,
    file,
    facts: (space = "") => listFacts(root, store, space),
    change: (change) =>
      commit((tx) =>
        factChange.commit(
          tx,
          { runtime, job: { id: "j1", request: {} } },
          { space: "", quote: "so I said", ...change },
        ),
      ),
    undo: (saved) => commit((tx) => factChange.undo(tx, runtime, saved)),
    apply: () => applyEdits(root, store),
    read: () => fs.readFileSync(file, "utf8"),
  };
}

const TWO = ["Likes tea.", "Has a cat."];

test.for([
  ["a BOM and CRLF", "\uFEFF- Likes tea.\r\n- Has a cat.\r\n", TWO],
  ["no final newline", "- 2026-01-02: Likes tea.\n- [2026-01-03] Has a cat.", TWO],
  ["frontmatter and a title", "---\ntags:\n  - me\n---\n# Memory\n\n* Likes tea.\n+ Has a cat.\n", TWO],
  ["numbers and checkboxes", "1. Likes tea.\n2) [ ] Has a cat.\n", TWO],
  ["wrapped bullets", "- Likes\n  tea.\n- Has a\ncat.\n", TWO],
  ["paragraphs", "Memory\n======\n\nLikes\ntea.\n§\nHas a cat.\n", TWO],
  ["one fact a line", "Name: Ada\nCity: Paris\n", ["Name: Ada", "City: Paris"]],
  ["comments and rules", "---\n- Likes tea. %%hm%%\n<!--\n- Old\n-->\n---\n- ~~Old~~\n- Has a cat.\n", TWO],
  ["sections and nesting", "## Family\n- Sam:\n\t- likes tea\n", ["Family: Sam:", "Family: Sam: likes tea"]],
])("MEMORY.md with %s is read, added to and restored", async ([, content, expected]) => {
  const memory = createMemory(content);
  const texts = () => memory.facts().map(({ text }) => text);
  expect(texts()).toEqual(expected);

  const saved = memory.change({ added: ADDED });
  await memory.apply();
  expect(texts().sort()).toEqual([...expected, ADDED.text].sort());
  expect(linesOf(memory.read())).toContain(content.includes("\n+ ") ? BULLET.replace("-", "+") : BULLET);
  expect(memory.read().includes(`${BULLET}\r\n`)).toBe(content.includes("\r"));
  memory.undo(saved);
  await memory.apply();
  expect(memory.read()).toBe(content);

  memory.change({ removed: expected[1] });
  await memory.apply();
  expect(texts()).toEqual([expected[0]]);
});

test.for([
  ["a paragraph into a heading", "Likes tea\n- Old\n---\n", ["Likes tea"]],
  ["two facts into one", "- Likes tea\nOld.\nhas a cat\n", ["Likes tea", "has a cat"]],
])("forgetting the fact between them does not turn %s", async ([, content, expected]) => {
  const memory = createMemory(content);
  memory.change({ removed: "Old" });
  await memory.apply();
  expect(memory.facts().map(({ text }) => text)).toEqual(expected);
});

test("a fact is not forgotten when a list would then fall under another", () => {
  const memory = createMemory("- Sam\n\nAbout me\n  - allergic to nuts\n");
  expect(() => memory.change({ removed: "About me" })).toThrow(/would change those around it; edit MEMORY.md by hand/);
});

test("a comment that is never closed is read as text", () => {
  const memory = createMemory("- a <!-- b --> c <!-- d\n<!-- E.\n<!-- F.\n");
  expect(memory.facts().map(({ text }) => text)).toEqual(["a c <!-- d", "<!-- E.", "<!-- F."]);
});

test.for([
  ["1. [ ] milk", "1. [x] milk", "ticked off milk"],
  ["- [x] milk", "- [ ] milk", "unticked milk"],
  ["- [x] milk", "- [ ] tea", "added tea; removed milk"],
])("the receipt for %j becoming %j says %j", ([before, after, receipt]) => {
  expect(describeEdit([before], [after])).toBe(receipt);
});

test("a fact counts before it is written, only in its space, and keeps its quote", async () => {
  const memory = createMemory("");
  memory.change({ added: ADDED, space: "private/sam" });
  expect(() => memory.change({ added: ADDED, space: "private/sam" })).toThrow("says that already");
  const facts = [{ ...ADDED, source: { quote: "so I said", job: "j1" } }];
  expect(memory.facts("private/sam")).toMatchObject(facts);
  expect(memory.facts()).toEqual([]);
  await Promise.all([memory.apply(), memory.apply()]);
  expect(fs.readFileSync(join(memory.root, "private/sam/MEMORY.md"), "utf8")).toBe(`${BULLET}\n`);
});

test("a linked MEMORY.md stays a link, with its mode and an edit made before the write", async () => {
  const memory = createMemory("");
  const target = join(scratchFolder(), "Me.md");
  fs.writeFileSync(target, "- Likes tea.\n", { mode: 0o640 });
  fs.rmSync(memory.file);
  fs.symlinkSync(target, memory.file);
  memory.change({ added: ADDED });
  fs.appendFileSync(target, "- Has a cat.\n");
  await memory.apply();
  expect(fs.readFileSync(target, "utf8")).toBe(`- Likes tea.\n${BULLET}\n- Has a cat.\n`);
  expect(fs.statSync(target).mode & 0o777).toBe(0o640);
});

test("UTF-16 stays UTF-16", async () => {
  const memory = createMemory(Buffer.from("\uFEFF- Likes tea.\r\n", "utf16le"));
  memory.change({ added: ADDED });
  await memory.apply();
  expect(memory.facts()).toMatchObject([{ text: "Likes tea." }, ADDED]);
  expect(fs.readFileSync(memory.file, "utf16le")).toBe(`\uFEFF- Likes tea.\r\n${BULLET}\r\n`);
});

test.for([
  ["stars", "* [ ] milk\n* [ ] crème\n* [ ] Sam's candles\n", "* [x] milk\n* [ ] tea\n"],
  [
    "a BOM, CRLF and no final newline",
    "\uFEFF+ [ ] milk\r\n+ crème\r\n+ Sam's candles",
    "\uFEFF+ [x] milk\r\n+ [ ] tea",
  ],
  ["a phone's spelling", "- [\u00a0] milk\n- cre\u0300me\n- Sam’s\u00a0candles\n", "- [x] milk\n- [ ] tea\n"],
  [
    "frontmatter and spaces at line ends",
    "---\ntags:\n  - food\n---\n- crème  \n- crème brûlée\n- Sam's candles\n- [ ] milk\n\n",
    "---\ntags:\n  - food\n---\n- crème brûlée\n- [x] milk\n- [ ] tea\n\n",
  ],
])("a list with %s is edited in its own style", ([, content, expected]) => {
  const before = linesOf(content);
  const ticked = replaceIn(before, "[ ] milk", "[x] milk");
  const after = appendTo(replaceIn(replaceIn(ticked, "crème", ""), "Sam's candles", ""), "- [ ] tea");
  expect(applyPatch(content, patchBetween(before, after))).toBe(expected);
  expect(applyPatch(expected, patchBetween(after, before))).toBe(content);
  expect(describeEdit(before, after)).toMatch(/^added tea; ticked off milk; removed cr.+me, Sam.s candles$/);
});

test("Windows-1252 is read, and never written over", async () => {
  const legacy = Buffer.from("- Likes café.\r\n", "latin1");
  const memory = createMemory(legacy);
  expect(memory.facts()).toMatchObject([{ text: "Likes café." }]);
  expect(() => memory.change({ added: ADDED })).toThrow("MEMORY.md is not UTF-8 text; save it as UTF-8");

  fs.writeFileSync(memory.file, "");
  memory.change({ added: ADDED });
  fs.writeFileSync(memory.file, legacy);
  expect(await memory.apply()).toMatch(/^a change to MEMORY.md waits in the queue/);
  fs.writeFileSync(memory.file, "");
  expect(await memory.apply()).toBeUndefined();
  expect(memory.read()).toBe(`${BULLET}\n`);
});

test("a patch gives exactly its text, also when made twice, and keeps a line added by hand", () => {
  const lines = fc.array(fc.constantFrom("", "", "# A", "## B", "- milk", "- eggs", "  - brown", "tea"));
  const textOf = (all) => all.map((line) => `${line}\n`).join("");
  const holds = (before, after, at) => {
    const patch = patchBetween(before, after);
    expect(applyPatch(textOf(before), patch)).toBe(textOf(after));
    expect(applyPatch(textOf(after), patch)).toBe(textOf(after));
    expect(linesOf(applyPatch(textOf(before.toSpliced(at, 0, "mine")), patch))).toContain("mine");
  };
  fc.assert(fc.property(lines, lines, fc.nat(10), holds), { numRuns: 300 });
});

test("past 8 KiB a prompt holds the newest and those that match, and a session hears each once", () => {
  const filler = Array.from({ length: 500 }, (_, n) => `- Locker ${n} is at the far end of the hall.\n`);
  const sam = "Sam has allergies, and carries a pen for them at all times.";
  const text = `- 2027-01-01: The newest.\n\n## Old\n- ${sam}\n${filler.join("")}`;
  const first = recallFacts("MEMORY.md", text, "Hello");
  expect(first.shown.at(-1)).toBe("2027-01-01: The newest.");
  const bytes = Buffer.byteLength(first.shown.map((fact) => `- ${fact}\n`).join(""));
  expect(bytes).toSatisfy((size) => size > 8100 && size <= 8192);
  expect(describeFacts(first)).toContain(`Left out: ${502 - first.shown.length} older facts. The search tool finds`);
  expect(describeFacts(first)).not.toContain("Sam");

  const asked = recallFacts("MEMORY.md", text, "Any allergy?");
  const news = factNews(asked, first.shown);
  expect(news.text).toMatch(/^More facts.*\n- Old: Sam has allergies.*$/);
  expect(factNews(asked, news.told).text).toBe("");
  expect(factNews(first, news.told).text).toBe("");
  expect(factNews(first, undefined).text).toMatch(/^From this message on, in place of.*The newest/s);
});

function pathsOpenUnder(write) {
  const root = join(fs.realpathSync(scratchFolder()), "brain");
  for (const folder of ["notes", "prompts", "../vault"]) fs.mkdirSync(join(root, folder), { recursive: true });
  for (const file of ["notes/me.md", "prompts/a.md", "bf.yaml"]) fs.writeFileSync(join(root, file), "");
  const links = {
    "MEMORY.md": "notes/me.md",
    "notes/up": "..",
    "notes/out": "../../vault",
    "notes/prompt.md": "../prompts/a.md",
    "notes/settings.md": "../bf.yaml",
    "notes/dangling.md": "../programs/new.md",
  };
  for (const [link, target] of Object.entries(links)) fs.symlinkSync(target, join(root, link));
  const config = parseConfig(JSON.stringify({ version: 8, name: "test", notes: { write } }));
  const run = { runtime: { brain: { root }, config: () => config }, agent: { instructions: ["notes/style.md"] } };
  const tried = `notes/a.md notes/new/b.md a.md ../vault/a.md notes/out/a.md notes-2/a.md MEMORY.md memory.md notes/me.md
    notes/ME.md notes/../MEMORY.md notes/up/MEMORY.md notes/prompt.md notes/settings.md notes/dangling.md Prompts/a.md
    brain/preferences/a.md programs/chat/a.md private/sam/MEMORY.md notes/style.md notes/CLAUDE.md notes/.claude/a.md
    notes/a.ts notes ${root}/notes/c.md ${root}/../a.md ~/a.md notes/../../a.md`;
  const open = tried.split(/\s+/).filter((path) => {
    try {
      return writablePath(run, path);
    } catch (error) {
      expect(error.message).toContain("give a Markdown file in");
      return false;
    }
  });
  return open.map((path) => path.replace(root, "BRAIN"));
}

test.for([
  [undefined, ["notes/a.md", "notes/new/b.md", "BRAIN/notes/c.md"]],
  [["../vault"], ["../vault/a.md", "notes/out/a.md"]],
  [["."], ["notes/a.md", "notes/new/b.md", "a.md", "notes-2/a.md", "BRAIN/notes/c.md"]],
])("with notes.write %j, only notes can be written", ([write, open]) => {
  expect(pathsOpenUnder(write)).toEqual(open);
});
