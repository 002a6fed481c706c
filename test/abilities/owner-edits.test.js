import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addFact, forgetFact, rewordFact } from "../../src/runtime/abilities/memory/owner-edits.ts";
import { applyEdits } from "../../src/runtime/jobs/file-edits.ts";
import { factsReport } from "../../src/runtime/reports/facts.ts";
import { localIso } from "../../src/system/time.ts";
import { scratchFolder } from "../support/brain.js";
import { createQueue } from "../support/store.js";
import { slow } from "../support/tags.js";

function createMemory(content) {
  const root = fs.realpathSync(scratchFolder());
  const path = join(root, "MEMORY.md");
  const { store } = createQueue();
  const file = { root, space: "" };
  fs.writeFileSync(path, content);
  const list = (words = "") =>
    factsReport({ brain: { root }, store }, { space: "", words, offset: 0, limit: 50 }).facts;
  return {
    list,
    today: store.commit((tx) => localIso(tx.now).slice(0, 10)),
    seen: (words) => list(words).at(-1).version,
    add: (text) => store.commit((tx) => addFact(tx, file, text)),
    reword: (version, text) => store.commit((tx) => rewordFact(tx, file, version, text)),
    forget: (version) => store.commit((tx) => forgetFact(tx, file, version)),
    save: (text) => fs.writeFileSync(path, text),
    async saved(encoding = "utf8") {
      expect(await applyEdits(root, store)).toBeUndefined();
      return fs.readFileSync(path, encoding);
    },
  };
}

test.for([
  ["a BOM and CRLF", "\uFEFF* Likes tea.\r\n\r\n* Has a cat.", "\uFEFF* Likes mate.\r\n\r\n* Has a cat."],
  ["a date", "- **2020-01-02:** Likes tea.\n", "- **TODAY:** Likes mate.\n"],
  ["a ticked box in a section", "## Me\n3) [x] Likes tea.\n", "## Me\n3) [x] Likes mate.\n"],
  ["wrapped lines", "- Likes\n  tea.\n- Has a cat.\n", "- Likes mate.\n- Has a cat.\n"],
  ["bullets under it", "- Likes tea.\n\t- Hot.\n", "- Likes mate.\n\t- Hot.\n"],
  ["a comment", "- Likes tea. %%since May%%\n", "- Likes mate. %%since May%%\n"],
  ["a quotation", "---\ntags: me\n---\n> Likes tea.\n", "---\ntags: me\n---\n> Likes mate.\n"],
  ["a table", "| Ada | tea. |\n| Sam | milk. |\n", "| Ada | mate. |\n| Sam | milk. |\n"],
])("a fact with %s is reworded in place", slow, async ([, before, after]) => {
  const memory = createMemory(before);
  const { version, words } = memory.list("tea").at(-1);
  memory.reword(version, words.replace("tea", "mate"));
  expect(await memory.saved()).toBe(after.replace("TODAY", memory.today));
});

test("a file keeps UTF-16, and one in a legacy encoding is read but not rewritten", slow, async () => {
  const wide = createMemory(Buffer.from("\uFEFF- Likes tea.\r\n", "utf16le"));
  wide.reword(wide.seen("tea"), "Likes maté.");
  expect(await wide.saved("utf16le")).toBe("\uFEFF- Likes maté.\r\n");

  const legacy = createMemory(Buffer.from("- Likes maté.\n", "latin1"));
  expect(() => legacy.forget(legacy.seen("mate"))).toThrow("MEMORY.md is not UTF-8 text; save it as UTF-8");
});

test("forgetting takes a fact's copies and what stands under it, and nothing else", slow, async () => {
  const memory = createMemory("# Me\n- Sam\n  - likes tea\n- Has a cat.\n- Has a dog.\n- Has a cat.\n");
  expect(memory.list("sam").at(-1)).toMatchObject({ text: "Sam", under: 1 });
  memory.forget(memory.seen("sam"));
  memory.forget(memory.seen("cat"));
  expect(await memory.saved()).toBe("# Me\n- Has a dog.\n");
});

test("an edit by hand is kept, and one of the same fact refuses the change", slow, async () => {
  const memory = createMemory("- Likes tea.\n- Sam\n");
  const [tea, sam] = [memory.seen("tea"), memory.seen("sam")];
  memory.save("- Has a cat.\n- Likes tea.\n- Sam\n  - is six\n");
  expect(() => memory.forget(sam)).toThrow("changed or forgotten meanwhile");

  memory.reword(tea, "Likes mate.");
  // Between the commit and the write.
  memory.save("- Has a cat.\n- Likes tea.\n- Sam\n  - is seven\n");
  expect(await memory.saved()).toBe("- Has a cat.\n- Likes mate.\n- Sam\n  - is seven\n");
  expect(() => memory.reword(tea, "Likes milk.")).toThrow("changed or forgotten meanwhile");
});

test("words that would not read back as one fact are refused", slow, async () => {
  const content = "Likes tea.\nHas a cat.\n\n```\nwifi: attic\n```\n";
  const memory = createMemory(content);
  for (const words of ["# Drinks", "<!-- tea -->", "---"]) {
    expect(() => memory.reword(memory.seen("tea"), words)).toThrow("would not count as one fact");
  }
  expect(() => memory.reword(memory.seen("wifi"), "cellar")).toThrow("block of code");
  expect(() => memory.add(" \n")).toThrow("is empty");
  expect(() => memory.add("%%tea%%")).toThrow("would be hidden");
  expect(() => memory.add("likes TEA")).toThrow("remembered already");
  expect(() => memory.add("x".repeat(2001))).toThrow("at most 2,000 characters");
  expect(await memory.saved()).toBe(content);
});
