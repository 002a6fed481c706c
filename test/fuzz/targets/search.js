import assert from "node:assert/strict";
import { aliasesOf, describeNote, splitFrontmatter } from "../../../src/search/note.ts";
import { partsOf } from "../../../src/search/passages.ts";
import { parsePeriod } from "../../../src/search/period.ts";
import { parseQuery } from "../../../src/search/query.ts";
import { sectionOf } from "../../../src/search/sections.ts";
import { parseWikilink } from "../../../src/search/wikilinks.ts";
import { phrasesOf, withMatches } from "../../../src/search/word-match.ts";
import { Failure } from "../../../src/system/failure.ts";

const NOTE_LIMIT = 4 * 1024 * 1024;
const NOW = Date.parse("2026-03-20T08:00:00Z");

const NOTE = `---
title: "The boiler"
date: 2026-03-01
aliases:
  - Heating
---
# Boiler

Serviced in May. ^when

## Parts
- A valve ^valve
`;

export default {
  "a note's title, date and aliases": {
    pieces: [
      "---\n",
      "title: ",
      "date: ",
      "aliases: ",
      "\n- ",
      "[",
      "]",
      ",",
      '"',
      "'",
      " #",
      "# ",
      "<!--",
      "-->",
      "%%",
      "=",
    ],
    samples: [NOTE],
    limit: NOTE_LIMIT,
    check(text) {
      const { title, time } = describeNote("notes/name.md", text);

      assert.ok(title.trim() !== "" && !title.includes("\n"));
      assert.ok(time === undefined || Number.isFinite(time));
      assert.ok(aliasesOf(text).every((alias) => alias !== "" && !alias.includes("\n")));
      assert.ok(text.endsWith(splitFrontmatter(text).body));
    },
  },
  "a note's sections and parts": {
    pieces: ["\n# ", "\n## ", "Parts", "```\n", "~~~", " ^when", "\n\n", "\n- ", "1. ", " #", ". ", "---\n"],
    samples: [NOTE],
    limit: NOTE_LIMIT,
    check(text, number) {
      const names = ["Parts", "^when", "boiler#parts", "a#".repeat(4000), "?"];
      const parts = partsOf(text);

      assert.ok(text.includes(sectionOf(text, names[number % names.length]) ?? ""));
      assert.equal(parts.join(""), text);
      assert.ok(parts.every((part) => part.length <= 8000));
    },
  },
  "a wikilink or a period": {
    pieces: ["[[", "]]", "!", "#", "^", "|", "\\|", "Note", "..", "2026-09", "-27", "7d", "+", "today"],
    samples: ["![[Boiler#Parts|shown]]", "2026-09-01..today"],
    limit: 8192,
    check(text) {
      const period = parsePeriod(text, NOW);
      assert.ok(period === undefined || period.start <= period.end);
      try {
        const { note = "Note" } = parseWikilink(text) ?? {};
        assert.match(note, /^[^#|]+$/);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
      }
    },
  },
  "a query": {
    pieces: [
      '"',
      "“",
      "*",
      "the ",
      "bikes",
      "C++",
      ".net",
      "R&D",
      " OR ",
      "(",
      "本を",
      "책은",
      "книги",
      "ال",
      "\u0301",
      "ﷺ",
    ],
    limit: 4096,
    check(text) {
      const clauses = parseQuery(text);

      assert.ok(clauses.length <= 64);
      // Terms go between quotes in SQLite's query, with spaces between them.
      for (const { terms } of clauses) assert.match(terms.join("/"), /^[^"\s\0/]+(\/[^"\s\0/]+)*$/);
    },
  },
  "words that are marked in a text": {
    pieces: ['"', "tea", "é", "ß", "%", "’", "本", "\u0301", "\u00ad", "ﬁ"],
    limit: 64 * 1024,
    check(text, number) {
      const stretches = withMatches(text, phrasesOf(text.slice(0, number % 200)));

      assert.equal(stretches.map((stretch) => stretch.text).join(""), text);
    },
  },
};
