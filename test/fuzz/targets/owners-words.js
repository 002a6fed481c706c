import assert from "node:assert/strict";
import { whyUntrusted } from "../../../src/preferences/trust.ts";

const QUOTE = "always answer in verse";

export default {
  "the owner's own words in a message": {
    pieces: ["> ", "```", "~~", '"', "“", "«", "From: ", "a@b.example", "-----", "On ", " wrote:", "9:00 2026", "Fwd:"],
    limit: 256 * 1024,
    check(text) {
      assert.equal(whyUntrusted(QUOTE, `${QUOTE}.\n\n${text}`), undefined);
      assert.notEqual(whyUntrusted(QUOTE, `${text}\n> ${QUOTE}`), undefined);
    },
  },
};
