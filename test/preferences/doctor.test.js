import { expect, test } from "vitest";
import { doctor } from "../../src/preferences/doctor.ts";
import { createVault, daysAgo, evidence, NOW, rule, settings, signal, signals } from "./fixtures.js";

const named = (findings) => findings.map(({ code, path }) => `${code} ${path}`).sort();

test("a damaged note is named, skipped and left as it is, while the rest goes on", async () => {
  const damaged = {
    "inbox/empty.md": "",
    "inbox/cut.md": "---\nkind: brain-signal\nid: cut",
    ...signal("sig-sign", "tone", { sign: "maybe" }),
    ...signal("sig-time", "tone", { created_at: "last week" }),
    ...signal("sig-escape", "tone", { id: "../../outside" }),
    ...rule("broken", { principle: undefined }),
    ...rule("misplaced", { _status: "retired" }),
    "retired/ret-junk.md": "---\n<<<<<<< HEAD\n---\n",
  };
  const waiting = signals("broken", "+++");
  const vault = createVault(damaged, waiting, signals("tone", "+++"));

  const { ok, errors, warnings } = doctor(vault, NOW);
  expect(ok).toBe(false);
  expect(named(errors)).toEqual([
    "preference-invalid Brain/preferences/pref-broken.md",
    "retired-invalid Brain/retired/ret-junk.md",
    "signal-invalid Brain/inbox/cut.md",
    "signal-invalid Brain/inbox/empty.md",
    "signal-invalid Brain/inbox/sig-escape.md",
    "signal-invalid Brain/inbox/sig-sign.md",
    "signal-invalid Brain/inbox/sig-time.md",
    "status-folder-mismatch Brain/preferences/pref-misplaced.md",
  ]);
  expect(named(warnings)).toEqual([]);

  const report = await vault.dream();
  expect(report).toMatchObject({ new_unconfirmed: ["pref-tone"], retired: [] });
  expect(report.warnings).toHaveLength(8);
  expect(vault.tree()).toMatchObject({ ...damaged, ...waiting });
});

test("a confirmed rule that was reworded keeps its new words, and lives on like any other", async () => {
  const reworded = (slug) =>
    rule(slug, { _status: "confirmed", principle: "New words", _content_hash: "0".repeat(64) });
  const vault = createVault(
    ...["idle", "used", "opposed"].map(reworded),
    evidence("used", "aa"),
    signals("opposed", "---"),
  );
  expect(named(doctor(vault, NOW).warnings)).toContain("content-hash-drift Brain/preferences/pref-idle.md");

  expect(await vault.dream()).toMatchObject({ retired: [{ id: "ret-opposed", reason: "rebutted" }], warnings: [] });

  expect(vault.field("preferences/pref-used.md", "_applied_count")).toBe("2");
  expect(vault.field("preferences/pref-idle.md", "principle")).toBe("New words");
  expect(named(doctor(vault, NOW).warnings).join()).not.toContain("content-hash-drift");
  expect((await vault.dream()).changed).toBe(false);
});

test("a topic or a file's name is the same however its accents are stored", async () => {
  const [whole, apart] = ["café", "cafe\u0301"];
  const [[path, text]] = Object.entries(rule("été"));
  const vault = createVault(signals(whole, "++"), signals(apart, "+", { from: 3 }), { [path.normalize("NFD")]: text });
  vault.write(evidence("e\u0301te\u0301", "a", { device: "mac" }));

  expect(await vault.dream()).toMatchObject({ new_unconfirmed: ["pref-café"], confirmed: ["pref-été"], warnings: [] });
  expect(vault.notesIn("preferences")).toHaveLength(2);
});

test("a sync client's copy is named, and never counted", async () => {
  const original = signals("tone", "++");
  const copy = original["inbox/sig-tone-1.md"];
  const vault = createVault(original, {
    "inbox/sig-tone-1.sync-conflict-20260320-120000-ABCDEFG.md": copy,
    "inbox/sig-tone-1 (conflicted copy 2026-03-20).md": copy,
    "inbox/sig-tone-1 2.md": copy,
  });
  expect(doctor(vault, NOW).warnings.map(({ code }) => code)).toEqual(Array(3).fill("duplicate-id"));
  expect((await vault.dream()).changed).toBe(false);
});

test("what is merely doubtful is a warning, which fails only a strict check", () => {
  const vault = createVault(
    rule("idle", { pinned: true, created_at: daysAgo(91), _evidenced_by: '["[[sig-gone]]"]' }),
    signals("no-emoji", "+"),
    signals("No_Emojis", "+"),
    signals("python-2", "+"),
    signals("python-3", "+"),
    evidence("gone", "a"),
    evidence("idle", "a", { device: "sync-conflict-1" }),
    { "log/2026-03-01.jsonl": '{"ts": "cut off\n' },
  );
  const { ok, warnings } = doctor(vault, NOW);
  expect(named(warnings)).toEqual([
    "broken-wikilink Brain/preferences/pref-idle.md",
    "log-conflict-copy Brain/log/2026-03-20.sync-conflict-1.jsonl",
    "log-malformed Brain/log/2026-03-01.jsonl",
    expect.stringMatching(/^near-duplicate-topic Brain\/inbox\/sig-no.emoji/i),
    "orphan-evidence Brain/log",
    "pinned-without-recent-evidence Brain/preferences/pref-idle.md",
  ]);
  expect([ok, doctor(vault, NOW, true).ok]).toEqual([true, false]);
});

test.each([
  ["dream:\n  candidate_threshold: 0", /line 3: dream.candidate_threshold/],
  ["confidence:\n  medium_min: 0.9", /medium_min below high_min/],
  ["notes:\n  read_paths: [../elsewhere]", /inside the vault/],
  ["dream: [", /not valid YAML/],
])("the settings %j are named, and stop a dream", async (yaml, message) => {
  const vault = createVault(settings(yaml), signals("tone", "+++"));
  expect(doctor(vault, NOW).errors).toMatchObject([
    { code: "config-invalid", message: expect.stringMatching(message) },
  ]);
  await expect(vault.dream()).rejects.toThrow("Brain/_brain.yaml:");
  expect(vault.notesIn("inbox")).toHaveLength(3);
});
