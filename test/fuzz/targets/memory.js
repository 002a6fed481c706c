import assert from "node:assert/strict";
import { parseFacts, withFact, withoutFacts, wordingOf } from "../../../src/runtime/abilities/memory/facts-file.ts";
import { appendTo, describeEdit, replaceIn } from "../../../src/runtime/abilities/memory/note-text.ts";
import { Failure } from "../../../src/system/failure.ts";
import { linesOf } from "../../../src/system/line-patch.ts";
import { KIB } from "../../../src/system/text.ts";

const BULLETS = ["\n", "\n- ", "\n  * ", "\n1. ", "[ ] ", "[x] ", "milk", "Likes tea.", "\n## Car\n"];
const MARKS = ["# ", "#", "\n---\n", "\n===\n", "key: ", "<!--", "-->", "%%", "~~", "```", "~~~", "> ", "| ", ":"];
/** Ample to show work that grows faster than the file. At the real limits, linear work alone nears the cap on time. */
const LONGEST = 256 * KIB;
const FACTS = {
  limit: LONGEST,
  pieces: [...BULLETS, ...MARKS, "2027-03-01: "],
  samples: [
    "---\ntags: [me]\n---\n# Memory\n\n- 2027-01-02: Likes tea.\n  - with milk\n\n## Car\nIt is\nblue.\n",
    "Memory\n======\n<!--\n- Old\n-->\n```\ncode\n```\n| Sam | nuts |\n\nName: Ada\n- ~~Old~~\n",
  ],
};
const NEW_FACT = "The gate squeaks.";

const textsOf = (facts) => facts.map(({ text }) => text);

function unlessRefused(edit) {
  try {
    return edit();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
  }
}

export default {
  "reading MEMORY.md": {
    ...FACTS,
    check(text, number) {
      const lines = linesOf(text);
      const facts = parseFacts(lines);
      let reached = 0;
      for (const { text, start, ownEnd, end } of facts) {
        assert(text !== "" && reached <= start && start < ownEnd && ownEnd <= end && end <= lines.length);
        reached = ownEnd;
      }
      if (facts.length > 0) wordingOf(lines, facts[number % facts.length]);
    },
  },

  "adding a fact leaves the others as they are": {
    ...FACTS,
    check(text) {
      const lines = linesOf(text);
      const after = textsOf(parseFacts(withFact(lines, "2027-03-01", NEW_FACT)));

      assert(after.includes(NEW_FACT), "the new fact is not read back");
      assert.deepEqual(after.toSpliced(after.indexOf(NEW_FACT), 1), textsOf(parseFacts(lines)));
    },
  },

  "forgetting a fact leaves the others as they are": {
    ...FACTS,
    check(text, number) {
      const lines = linesOf(text);
      const facts = parseFacts(lines);
      const chosen = facts.filter((fact) => fact.text === facts[number % facts.length].text);
      const gone = new Set(
        chosen.flatMap(({ start, end }) => Array.from({ length: end - start }, (_, i) => start + i)),
      );

      const after = unlessRefused(() => parseFacts(withoutFacts(lines, chosen)));

      if (after) assert.deepEqual(textsOf(after), textsOf(facts.filter(({ start }) => !gone.has(start))));
    },
  },

  "editing a note": {
    pieces: BULLETS,
    samples: ["# Shopping\n\n- [ ] milk\n- [x] crème\n1. Sam’s candles\n"],
    limit: LONGEST,
    check(text, number) {
      const before = linesOf(text);
      const old = text.slice(number % 20, (number % 20) + 1 + (number % 4096));
      const ticked = before.map((line) => line.replace("[ ]", "[x]"));

      assert(describeEdit(before, appendTo(ticked, "- tea")).length < 2000);
      const after = unlessRefused(() => replaceIn(before, old, NEW_FACT));
      if (after) assert(after.some((line) => line.includes(NEW_FACT)));
    },
  },
};
