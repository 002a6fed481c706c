import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { formatNote, newNote, parseNote, rawValue } from "../../src/preferences/notes/frontmatter.ts";
import * as log from "../../src/preferences/notes/log-text.ts";
import { linkTo, targetOf } from "../../src/preferences/notes/names.ts";
import { loadSettings } from "../../src/preferences/settings.ts";
import { scanSignals } from "../../src/preferences/vault.ts";
import { createVault, NOW } from "./fixtures.js";

const pieces = [...`ab1 é語😀"'\\#:,[]{}|>&*-.\n\t`, "---", "\n---\n", "null", "true", "\n## 10:00:00Z — pin\n- a: b"];
const text = fc
  .string({ unit: fc.constantFrom(...pieces), maxLength: 8 })
  .map((one) => one.trim())
  .filter(Boolean);
const texts = fc.array(text, { minLength: 1, maxLength: 3 });
const seeded = { seed: 20, numRuns: 500 };

test("frontmatter gives back any text, on one line a key, to us and to a YAML reader", () => {
  const roundTrips = (fields, body) => {
    const written = formatNote(newNote(fields, body));
    const note = parseNote(written);
    expect(Object.fromEntries(Object.keys(fields).map((key) => [key, rawValue(note, key)]))).toEqual(fields);
    expect(parse(written.split("\n").slice(1, 4).join("\n"))).toEqual(fields);
    expect(note.body.trim()).toBe(body);
    expect(formatNote(note)).toBe(written);
  };
  fc.assert(fc.property(fc.record({ principle: text, scope: text, source: texts }), text, roundTrips), seeded);
});

test("an event comes back whole from JSONL, and as one event of flat lines from Markdown", () => {
  const flat = (value) => value.replace(/\s+/g, " ");
  const roundTrips = (note, files) => {
    const event = { time: NOW, kind: "upgrade", payload: { note, files } };
    expect(log.formatLogLine(event).trimEnd().split("\n").map(log.parseLogLine)).toEqual([event]);
    expect(log.parseMarkdownLog(log.headingOf("2026-03-20") + log.formatLogBlock(event), "2026-03-20")).toEqual([
      { ...event, payload: { note: flat(note), files: files.map(flat) } },
    ]);
  };
  fc.assert(fc.property(text, texts, roundTrips), seeded);
});

test("a link's title is short and cannot end the link", () => {
  expect(linkTo({ id: "pref-a", principle: "Use [[x|y]]\tnow" })).toBe("[[pref-a|Use x y now]]");
  expect(linkTo({ id: "pref-a", principle: "word ".repeat(20) })).toBe(`[[pref-a|${"word ".repeat(15)}word…]]`);
  expect(targetOf("[[Brain/preferences/pref-a.md#Origin|Title]]")).toBe("pref-a");
});

const clean = `---
kind: brain-signal
id: sig-a
created_at: "2026-03-19T12:00:00Z"
tags: [brain, brain/signal]
topic: tone
signal: positive
agent: coder
principle: "Say it plainly, in one café sentence"
source: ["[[one]]", "[[two]]"]
---

## Raw

like that
`;

test.each([
  ["a BOM and CRLF", `\uFEFF${clean.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\uFEFF${clean}`, "utf16le")],
  ["no-break spaces", clean.replace(/^(\w+:) /gm, "$1\u00a0").replaceAll("---", "---\u00a0")],
  ["a Markdown fence", `\`\`\`markdown\n${clean}\`\`\`\n`],
  ["trailing spaces", clean.replaceAll("\n", "  \n")],
  ["a block list", clean.replace(' ["[[one]]", "[[two]]"]', "\n  - \"[[one]]\"\n  - '[[two]]'")],
  ["unquoted links", clean.replace(' ["[[one]]", "[[two]]"]', "\n- [[one]]\n- [[two]]")],
  ["a wrapped line", clean.replace("plainly, ", "plainly,\n  ")],
  ["a folded line", clean.replace(/"(Say.*,) (.*)"/, ">-\n  $1\n  $2")],
  ["a time without quotes or zone", clean.replace('"2026-03-19T12:00:00Z"', "2026-03-19T12:00")],
  ["sign for signal", clean.replace("signal: positive", "sign: Positive # surely")],
])("a signal saved with %s reads like a clean one", (_, saved) => {
  const { items, findings } = scanSignals(createVault({ "inbox/sig-a.md": saved }), "inbox");
  expect(findings).toEqual([]);
  expect(items).toMatchObject([
    {
      created: Date.parse("2026-03-19T12:00:00Z"),
      topic: "tone",
      sign: "positive",
      principle: "Say it plainly, in one café sentence",
      source: ["[[one]]", "[[two]]"],
      raw: "like that",
    },
  ]);
});

test("settings may have quoted numbers, empty blocks and keys of other programs", () => {
  const yaml = 'schema_version: "1"\nprimary_agent: null\nnotes:\ndream:\n  candidate_threshold: "2"\nvault:\n  a: b\n';
  expect(loadSettings(createVault({ "_brain.yaml": yaml }))).toMatchObject({
    dream: { candidate_threshold: 2, unconfirmed_window_days: 14 },
    notes: { read_paths: [] },
  });
});

test("a line of the log may hold any JSON", () => {
  const line = (ts) => JSON.stringify({ ts, kind: "pin", payload: { more: { toString: 1 }, list: [1, "a"] } });

  expect(log.parseLogLine(line("2026-03-20T08:00:00Z")).payload).toEqual({ more: '{"toString":1}', list: ["1", "a"] });
  expect(log.parseLogLine(line({ toString: 1 }))).toBeUndefined();
});

test("a value that needs the YAML parser is refused past 128 KiB, and a list as we write it is not", () => {
  const links = Array.from({ length: 20_000 }, (_, number) => `[[sig-${number}]]`);
  const asBlock = parseNote(`---\nlinks:\n${links.map((link) => `  - "${link}"\n`).join("")}---\n`);

  expect(() => rawValue(asBlock, "links")).toThrow("longer than 128 KiB");
  expect(rawValue(parseNote(formatNote(newNote({ links }))), "links")).toEqual(links);
});
