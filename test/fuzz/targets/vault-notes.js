import assert from "node:assert/strict";
import { formatNote, newNote, parseNote, rawValue, withFields } from "../../../src/preferences/notes/frontmatter.ts";
import {
  formatLogBlock,
  formatLogLine,
  parseLogLine,
  parseMarkdownLog,
} from "../../../src/preferences/notes/log-text.ts";
import { ruleSlug } from "../../../src/preferences/notes/names.ts";
import { readRule } from "../../../src/preferences/notes/rule.ts";
import { refreshedText } from "../../../src/preferences/notes/rule-text.ts";
import { Failure } from "../../../src/system/failure.ts";

const NOTE_LIMIT = 4 * 1024 * 1024;
const DAY = "2026-03-20";
const TIME = Date.parse(`${DAY}T08:00:00Z`);

const YAML = [
  "---\n",
  "key: ",
  "tags:",
  "\n  - ",
  "- ",
  "[",
  "]",
  "[[",
  "]]",
  "{",
  ", ",
  '"',
  '\\"',
  "'",
  " # ",
  "|",
  ">",
];
const LOG = ["## 08:00:00Z — pin\n", "- key: ", "- key:\n", "  - ", "* ", "\n\n", "[[", "]]", "|"];

const RULE = `---
kind: brain-preference
id: pref-tea
created_at: "2026-03-01T08:00:00Z"
unconfirmed_until: 2026-03-15
topic: tea
principle: Offer tea first # always
_evidenced_by:
  - "[[sig-2026-03-01-tea]]"
_status: 'confirmed' # by hand
---

## Recent applications

Mine.
`;

/** Undefined when the input is refused with one of our own errors. */
function unlessRefused(read) {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
  }
}

export default {
  "a note's frontmatter, read and changed": {
    pieces: [...YAML, "```\n", "&a ", "*a", "!!", "? "],
    samples: [RULE, "---\nkey: value\n---\n"],
    limit: NOTE_LIMIT,
    check(text) {
      const note = unlessRefused(() => parseNote(text)) ?? unlessRefused(() => parseNote(`---\nkey: ${text}\n---\n`));
      if (!note) return;
      const others = note.entries.filter(({ key }) => key !== "" && key !== "key").slice(0, 20);
      const valuesIn = (one) => others.map(({ key }) => unlessRefused(() => rawValue(one, key)));
      unlessRefused(() => rawValue(note, "key"));

      const changed = parseNote(formatNote(withFields(note, { key: "new" })));

      assert.equal(rawValue(changed, "key"), "new");
      assert.deepEqual(valuesIn(changed), valuesIn(note));
      assert.equal(changed.body.trim(), note.body.trim());
    },
  },
  "a rule that a dream rewrites": {
    pieces: [...YAML, "## Recent violations\n", "# ", " — ", "2026-03-01T08:00:00Z"],
    samples: [RULE],
    limit: NOTE_LIMIT,
    check(text) {
      const rule = unlessRefused(() => readRule(parseNote(text), "rule.md"));
      if (!rule) return;

      const after = readRule(parseNote(refreshedText(rule, { ...rule, applied: 9 }, [])), "rule.md");

      assert.deepEqual([after.principle, after.evidencedBy, after.applied], [rule.principle, rule.evidencedBy, 9]);
    },
  },
  "any text as a value in frontmatter": {
    pieces: [...YAML, "null", "true", "~", "1e3", ": "],
    limit: 4096,
    check(whole) {
      const text = whole.replace(/[^\P{Cc}\n\r\t]|[\u2028\u2029\p{Cs}]/gu, " ").trim();
      if (text === "") return;

      const note = parseNote(formatNote(newNote({ principle: text, scope: text, source: [text, "b"] })));

      assert.deepEqual(
        ["principle", "scope", "source"].map((key) => rawValue(note, key)),
        [text, text, [text, "b"]],
      );
    },
  },
  "a log, as Markdown and as JSONL": {
    pieces: [...LOG, "{", "}", '{"toString":1}', '"ts":', '"kind":', '"payload":', "[", "]", ","],
    samples: [
      `{"ts":"${DAY}T08:00:00Z","kind":"pin","payload":{"preference":"[[pref-tea]]","list":["a"],"more":{"toString":1}}}`,
      "## 08:00:00Z — dream\n- run_id: one\n- confirmed:\n  - [[pref-tea|Tea]]\n",
    ],
    // Of one event. Past this, JSON.parse itself nears the cap on deep nesting, though in linear time.
    limit: 1024 * 1024,
    check(text) {
      const events = [parseLogLine(text) ?? [], parseMarkdownLog(text, DAY)].flat();
      for (const value of events.flatMap(({ payload }) => Object.values(payload).flat())) {
        assert.equal(typeof ruleSlug(value), "string");
      }
    },
  },
  "any text as a value in the log": {
    pieces: LOG,
    limit: 4096,
    check(text) {
      const event = { time: TIME, kind: "pin", payload: { note: `a${text}`, list: [`b${text}`, "c"] } };

      const [read, ...forged] = parseMarkdownLog(formatLogBlock(event), DAY);

      assert.deepEqual(parseLogLine(formatLogLine(event)), event);
      assert.deepEqual([Object.keys(read.payload), read.payload.list.length, forged], [["note", "list"], 2, []]);
    },
  },
};
