import { rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { evidence, retired, rule, settings, signals, vaultIn } from "./fixtures.js";

const containing = (...texts) => texts.map((text) => expect.stringContaining(text));

test("status names each file of Brain/ that an edit has broken, until it is mended", async () => {
  const brain = createBrain();
  const sound = [rule("tone"), retired("old"), signals("pace", "+"), evidence("tone", "a"), settings("")];
  const vault = vaultIn(brain.root, ...sound);
  const attention = async () => (await brain.bf(["status"])).json.attention;
  const edit = (path, from, to) => vault.write({ [path]: vault.read(path).replace(from, to) });

  edit("preferences/pref-tone.md", "principle: ", "principle:");
  edit("retired/ret-old.md", /---\n$/, "");
  edit("inbox/sig-pace-1.md", "positive", "postive");
  edit("log/2026-03-20.tone.jsonl", "}}", "}");
  vault.write(settings("dream: { candidate_threshold: many }"));

  expect(await attention()).toEqual(
    containing(
      "Brain/_brain.yaml is invalid: line 2: dream.candidate_threshold",
      "Brain/preferences/pref-tone.md line 9 has no space after its colon",
      "Brain/retired/ret-old.md has no frontmatter",
      "Brain/inbox/sig-pace-1.md must have positive or negative",
      "Brain/log/2026-03-20.tone.jsonl line 1 cannot be read",
    ),
  );

  vault.write(...sound, settings("candidate_threshold: 2\nretire: { stale_evidense_days: 30 }\nvault: { a: 1 }"));
  symlinkSync("../../elsewhere.md", brain.path("Brain/preferences/pref-linked.md"));
  expect(await attention()).toEqual(
    containing(
      "line 2: candidate_threshold is ignored; did you mean dream.candidate_threshold?",
      "line 3: retire.stale_evidense_days is ignored; did you mean retire.stale_evidence_days?",
      "Brain/preferences/pref-linked.md is a link",
    ),
  );

  rmSync(brain.path("Brain/preferences/pref-linked.md"));
  vault.write({ "_brain.yaml": "```yaml\nschema_version:\u00a01\ndream:\n\u00a0\u00a0candidate_threshold: 1\n```\n" });
  expect(await attention()).toEqual([]);
  expect((await vault.dream()).new_unconfirmed).toEqual(["pref-pace"]);
});
