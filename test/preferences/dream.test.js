import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { readLog } from "../../src/preferences/log.ts";
import { createVault, daysAgo, evidence, retired, rule, settings, signal, signals } from "./fixtures.js";

const confirmed = { _status: "confirmed", _confirmed_at: daysAgo(4) };
const rejected = { retired_reason: "user-rejected", user_rejected_reason: "Not me" };
const eventsOf = (vault, kind) => readLog(vault, { kinds: [kind] }).map(({ payload }) => payload);
const reasons = (report) => Object.fromEntries(report.retired.map(({ id, reason }) => [id, reason]));

describe("a topic without a rule", () => {
  test("becomes one when either sign leads by the threshold within the window", async () => {
    const vault = createVault(
      signals("few", "++"),
      signals("close", "+++-"),
      signals("clear", "-++++"),
      signals("against", "---", { scope: "mail" }),
      signals("edge", "+++", { age: 14 }),
      signals("late", "+++", { age: 14.001 }),
    );
    const report = await vault.dream();

    expect(report.new_unconfirmed).toEqual(["pref-against", "pref-clear", "pref-edge"]);
    expect(report.contradictions).toEqual(["close"]);
    expect(vault.notesIn("inbox")).toHaveLength(2 + 4 + 3);
    expect(vault.notesIn("inbox/processed")).toHaveLength(5 + 3 + 3);
    expect(vault.field("preferences/pref-clear.md", "principle")).toBe("Principle of sig-clear-2");
    expect(vault.read("preferences/pref-against.md")).toBe(`---
kind: brain-preference
id: pref-against
created_at: "2026-03-20T12:00:00Z"
_confirmed_at: null
unconfirmed_until: "2026-04-03T12:00:00Z"
tags: [brain, brain/preference, brain/topic/against, brain/scope/mail]
topic: against
_status: unconfirmed
principle: Principle of sig-against-1
_evidenced_by: ["[[sig-against-1]]", "[[sig-against-2]]", "[[sig-against-3]]"]
_applied_count: 0
_violated_count: 0
_last_evidence_at: null
_confidence: low
_confidence_value: 0
pinned: false
_revision: 1
scope: mail
---

## Origin

- [[sig-against-1]]
- [[sig-against-2]]
- [[sig-against-3]]
`);
  });

  test("takes a new slug after a retirement, and names what it supersedes for good", async () => {
    const vault = createVault(retired("tone"), signals("tone", "+++"));
    expect((await vault.dream()).new_unconfirmed).toEqual(["pref-tone-2"]);
    vault.write(evidence("tone-2", "a"));
    expect((await vault.dream()).confirmed).toEqual(["pref-tone-2"]);
    expect(vault.field("preferences/pref-tone-2.md", "supersedes")).toBe("[[ret-tone|Once so]]");
  });

  test("is suppressed by a rejection, however old the signal, but only in the rejection's scope", async () => {
    const vault = createVault(
      retired("puns", rejected),
      signals("puns", "+", { age: 200 }),
      retired("tone", { ...rejected, scope: "mail" }),
      signals("tone", "+", { scope: "mail" }),
      signals("tone", "+++", { from: 2 }),
    );
    expect(await vault.dream()).toMatchObject({
      suppressed: ["sig-puns-1", "sig-tone-1"],
      new_unconfirmed: ["pref-tone-2"],
    });
    expect(eventsOf(vault, "signal-suppressed")[0]).toEqual({
      signal: "[[sig-puns-1]]",
      retired: "[[ret-puns|Once so]]",
      topic: "puns",
      reason: "Not me",
    });
  });

  test.each([
    ["promotion_min_signals: 4", signals("held", "++++-"), signals("free", "++++")],
    ["promotion_min_age_days: 2", signals("held", "+++", { age: 1.9 }), signals("free", "+++", { age: 2 })],
    [
      "promotion_min_distinct_agents: 2",
      signals("held", "+++"),
      { ...signals("free", "++"), ...signal("sig-free-3", "free", { agent: "writer" }) },
    ],
  ])("waits for the guardrail %s", async (guardrail, held, free) => {
    const vault = createVault(settings(`guardrails:\n  ${guardrail}`), held, free);
    expect((await vault.dream()).new_unconfirmed).toEqual(["pref-free"]);
  });

  test("never overwrites a processed signal of the same name", async () => {
    const earlier = signal("sig-tone-1", "tone", { folder: "inbox/processed", principle: "Earlier" });
    const vault = createVault(earlier, signals("tone", "+++"));
    await vault.dream();
    expect(vault.tree()).toMatchObject(earlier);
    expect(vault.field("inbox/processed/sig-tone-1-2.md", "principle")).toBe("Principle of sig-tone-1");
    expect(vault.field("preferences/pref-tone.md", "_evidenced_by")).toContain("[[sig-tone-1-2]]");
  });
});

describe("signals on a rule's topic", () => {
  test("are noted when they agree, and wait when too few oppose", async () => {
    const vault = createVault(rule("tone"), signals("tone", "+--"));
    expect(await vault.dream()).toMatchObject({ moved_to_processed: ["sig-tone-1"], contradictions: ["tone"] });
    expect(eventsOf(vault, "noted-redundant")).toEqual([
      { preference: "[[pref-tone|Mind tone]]", signal: "[[sig-tone-1]]" },
    ]);
  });

  test("rebut it whatever agrees with it, and can rebut the rebuttal", async () => {
    const vault = createVault(rule("tone"), signals("tone", "++---"));
    expect(reasons(await vault.dream())).toEqual({ "ret-tone": "rebutted" });
    expect(vault.field("preferences/pref-tone-rebut.md", "principle")).toBe("Principle of sig-tone-3");
    expect(vault.field("preferences/pref-tone-rebut.md", "supersedes")).toBe("[[ret-tone|Mind tone]]");

    vault.write(signals("tone", "+++", { from: 6 }));
    await vault.dream();
    expect(vault.notesIn("preferences")).toEqual(["pref-tone-rebut-rebut.md"]);
  });

  test("count against a hand-made rule that has no signals of its own", async () => {
    const path = "preferences/pref-tone.md";
    const vault = createVault({ [path]: rule("tone")[path] }, signals("tone", "+++"));
    expect(reasons(await vault.dream())).toEqual({ "ret-tone": "rebutted" });
  });

  test("are used up against a pin", async () => {
    const vault = createVault(rule("tone", { pinned: true }), signals("tone", "---"));
    expect(await vault.dream()).toMatchObject({ retired: [], new_unconfirmed: [] });
    expect(vault.notesIn("inbox")).toEqual([]);
    expect(eventsOf(vault, "retire")).toMatchObject([{ reason: "rebutted", blocked: "pinned" }]);
  });
});

describe("evidence", () => {
  const quarantined = { _status: "quarantine", _applied_count: 3, _violated_count: 3 };

  test.each([
    ["confirms a rule even after its trial", { unconfirmed_until: daysAgo(1) }, "a", "confirmed"],
    ["of violations alone confirms nothing", {}, "vv", "unconfirmed"],
    ["can confirm and quarantine in one dream", {}, "aaavvv", "quarantine"],
    ["quarantines no rule that was seldom applied", confirmed, "aavvvv", "confirmed"],
    ["of more applications ends a quarantine", quarantined, "aaavvva", "confirmed"],
    ["of another violation spares a pinned rule", { ...quarantined, pinned: true }, "aaavvvv", "quarantine"],
  ])("%s", async (_, fields, letters, status) => {
    const vault = createVault(rule("tone", fields), evidence("tone", letters));
    await vault.dream();
    expect(vault.field("preferences/pref-tone.md", "_status")).toBe(status);
  });

  test("retires a rule that is outdated, even if pinned, or violated in quarantine", async () => {
    const vault = createVault(
      rule("old", { pinned: true }),
      evidence("old", "ao"),
      rule("bad", quarantined),
      evidence("bad", "aaavvvvaa"),
    );
    expect(reasons(await vault.dream())).toEqual({
      "ret-old": "superseded-by-context",
      "ret-bad": "quarantine-violated",
    });
    const text = vault.read("retired/ret-bad.md");
    expect(text).toContain("tags: [brain, brain/retired]\n");
    expect(text).toContain('retired_by: "[[Brain/log/2026-03-20]]"\naliases: [pref-bad]\n');
    expect(text).toContain("## Retired\n\nReason: `quarantine-violated`");
    expect(text).not.toContain("unconfirmed_until");
    expect(text.match(/^- \[\[work\]\]/gm)).toHaveLength(5 + 3);
  });

  test.each([
    ["aa", {}, "0.3424", "low"],
    ["aaa", {}, "0.4385", "medium"],
    ["a".repeat(12), {}, "0.7575", "high"],
    ["aaav", {}, "0.3006", "low"],
    ["aaa", { age: 45 }, "0.2192", "low"],
    ["aaa", { age: -3 }, "0.4385", "medium"],
    ["aaa", { outcome: "failure" }, "0.3508", "low"],
  ])("%s %j gives a confidence of %s", async (letters, more, value, band) => {
    const vault = createVault(rule("tone"), evidence("tone", letters, more));
    await vault.dream();
    const field = (key) => vault.field("preferences/pref-tone.md", key);
    expect([field("_confidence_value"), field("_confidence")]).toEqual([value, band]);
    expect(field("_confirmed_at")).toBe(daysAgo(more.age ?? 0));
    expect(field("_content_hash")).toBe(createHash("sha256").update("Mind tone\n").digest("hex"));
  });

  test("counts once from every device, from Markdown without a twin, and across a merge", async () => {
    const block = "## 09:00:00Z — apply-evidence\n- preference: [[pref-tone|T]]\n- result: applied\n";
    const merge = { ts: daysAgo(3), kind: "merge", payload: { keep: "[[pref-tone]]", drop: "[[pref-voice]]" } };
    const vault = createVault(
      rule("tone"),
      evidence("tone", "a", { device: "laptop" }),
      evidence("tone", "a", { device: "sync-conflict-1" }),
      evidence("voice", "a"),
      { "log/2026-03-20.laptop.md": block, "log/2026-03-20.md": block, "log/2026-03-17.jsonl": JSON.stringify(merge) },
    );
    await vault.dream();
    expect(vault.field("preferences/pref-tone.md", "_applied_count")).toBe("3");
    // The dream's own entry gave the day's Markdown a twin, which must not hide what was there.
    expect(vault.read("log/2026-03-20.jsonl")).toContain("apply-evidence");
    expect((await vault.dream()).changed).toBe(false);
  });
});

describe("time", () => {
  test("retires an unused rule just after its deadline, unless it is pinned", async () => {
    const vault = createVault(
      rule("trial", { unconfirmed_until: daysAgo(0) }),
      rule("pinned", { unconfirmed_until: daysAgo(30), pinned: true }),
      rule("unused", { ...confirmed, _confirmed_at: daysAgo(90) }),
      rule("stale", confirmed),
      evidence("stale", "a", { age: 90 }),
    );
    expect((await vault.dream()).retired).toEqual([]);
    expect(reasons(await vault.dream(0.001))).toEqual({
      "ret-trial": "expired-unconfirmed",
      "ret-unused": "stale-no-evidence",
      "ret-stale": "stale-no-evidence",
    });
  });

  test("spares a confirmed rule with less evidence than the settings ask for", async () => {
    const vault = createVault(
      settings("retire:\n  confirmed_evidence_min_threshold: 2"),
      rule("thin"),
      evidence("thin", "a"),
      rule("thick"),
      evidence("thick", "aa"),
    );
    expect(reasons(await vault.dream(91))).toEqual({ "ret-thick": "stale-no-evidence" });
  });

  test("changes no byte until it changes a band, whatever else is overdue, unknown or broken", async () => {
    const vault = createVault(
      rule("tone", { colour: "blue" }),
      evidence("tone", "aaa"),
      rule("overdue", { unconfirmed_until: daysAgo(1), pinned: true }),
      { "inbox/broken.md": "no frontmatter" },
    );
    await vault.dream();
    const before = vault.tree();
    expect(await vault.dream(7)).toMatchObject({ changed: false, snapshot_path: null, log_path: null });
    expect(vault.tree()).toEqual(before);

    await vault.dream(8);
    expect(eventsOf(vault, "dream").at(-1).confidence_shifts).toEqual(["[[pref-tone|Mind tone]] medium → low"]);
  });
});

test("what a person added to a rule survives its confirmation and its retirement", async () => {
  const section = "## My notes\nSee this:\n\n\n```sh\nmake\n# then\nmake check\n```\n";
  const vault = createVault(
    rule("tone", { _status: "unconfirmed # for now", reviewed: "\n  by: me\n# a comment", body: `\n${section}` }),
    evidence("tone", "a"),
  );
  await vault.dream();
  const active = vault.read("preferences/pref-tone.md");
  expect(active).toContain("_status: confirmed # for now\n");
  await vault.dream(91);
  for (const text of [active, vault.read("retired/ret-tone.md")]) {
    expect(text).toContain("reviewed: \n  by: me\n# a comment\n");
    expect(text).toContain(section);
  }
});

test("computed keys are read without their underscore, and written with it", async () => {
  const vault = createVault(rule("tone", { _status: undefined, status: "unconfirmed", applied_count: 0 }));
  vault.write(evidence("tone", "a"));
  await vault.dream();
  expect(vault.read("preferences/pref-tone.md")).toMatch(/^_status: confirmed\n_applied_count: 1$/m);
  expect(vault.read("preferences/pref-tone.md")).not.toMatch(/^(status|applied_count):/m);
});
