// The notes of another program's home, as `bf import` copies them.
import assert from "node:assert/strict";
import { secretRemover } from "../../../src/import/secrets.ts";
import { MARKERS, markersIn } from "../markers.js";

const SECRET = "made-up+Secret9";
const withoutSecrets = secretRemover([SECRET]);

export default {
  "secrets in an imported note": {
    pieces: [...MARKERS, SECRET, "made-up", ..."-.:@/_M1", "://", "Bearer ", "sk-", "ghp_", "123456:"],
    limit: 4 * 2 ** 20,
    check(text) {
      const clean = withoutSecrets(text);
      assert.ok(!clean.includes(SECRET));
      // Any letter may be part of the password in an address.
      if (!text.includes("@")) assert.equal(markersIn(clean), markersIn(text));
    },
  },
};
