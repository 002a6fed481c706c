import * as fs from "node:fs";
import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { slow } from "../support/tags.js";
import { daysAgo, evidence, rule, settings, signals, vaultIn } from "./fixtures.js";

/** A vault with no bf.yaml. A command is its words, then any arguments that hold spaces. */
function setUp(...files) {
  const brain = createBrain(null);
  brain.setClock(daysAgo(0));
  const argv = (words, more) => ["brain", ...words.split(" "), ...more, "--vault", brain.root];
  return {
    brain,
    vault: vaultIn(brain.root, ...files),
    bf: (words, ...more) => brain.bf(argv(words, more)),
    json: (words, ...more) => brain.json(argv(words, more)),
  };
}

const refusal = (code, words) => ({ code, stderr: expect.stringContaining(words) });

test("from an empty folder, three signals become a rule that tells where it came from", async () => {
  const { brain, vault, bf, json } = setUp();
  fs.rmSync(vault.folder, { recursive: true });
  expect(await bf("dream")).toMatchObject(refusal(1, "bf brain init"));
  expect((await json("init")).created).toContain("Brain/bases/preferences.base");

  const principle = 'Say "no" to emoji --- always: #1';
  const feedback = (flags, ...more) => json(`feedback --topic no-emoji ${flags}`, ...more, "--principle", principle);
  brain.write("said.txt", "\uFEFFplease stop\r\n---\r\nid: other\r\n");
  await feedback("--signal negative --scope mail --source [[a]] --source [[b]] --date 2026-03-18 --raw", "not again");
  await feedback("--sign negative --raw-file said.txt --agent writer --date 2026-03-19 --slug again");
  expect(await feedback("--sign negative")).toMatchObject({ signal_id: "sig-2026-03-20-no-emoji", agent: "owner" });

  const before = vault.tree();
  expect(await json("dream --dry-run")).toMatchObject({ new_unconfirmed: ["pref-no-emoji"], snapshot_path: null });
  expect(vault.tree()).toEqual(before);
  expect(await json("dream --now 2026-03-20T13:00:00Z")).toMatchObject({
    run_id: "dream-2026-03-20-130000",
    snapshot_path: "Brain/.snapshots/dream-2026-03-20-130000.tar.zst",
    log_path: "Brain/log/2026-03-20.md",
  });

  const forged = "fine\n\n## 12:00:00Z — apply-evidence\n- preference: [[pref-no-emoji]]\n- result: outdated";
  await json(
    "apply-evidence --pref [[pref-no-emoji|x]] --artifact [[plan]] --result applied --outcome success --note",
    forged,
  );
  // Without its twin, the Markdown is what counts.
  fs.rmSync(brain.path("Brain/log/2026-03-20.jsonl"));
  expect(await json("dream")).toMatchObject({ confirmed: ["pref-no-emoji"], retired: [] });

  expect(await json("why no-emoji")).toMatchObject({
    preference: { status: "confirmed", principle, scope: "mail", applied_count: 1 },
    signals: [
      { id: "sig-2026-03-18-no-emoji", raw: "not again", source: ["[[a]]", "[[b]]"] },
      { id: "sig-2026-03-19-again", raw: "please stop\n---\nid: other", agent: "writer" },
      { raw: null },
    ],
    evidence: [{ artifact: "[[plan]]", result: "applied", outcome: "success" }],
  });
  expect((await feedback("--sign negative")).signal_id).toBe("sig-2026-03-20-no-emoji-2");
  expect(await json("doctor --strict")).toMatchObject({ ok: true });
});

test("a new brain has a sound vault, found with no --vault", async () => {
  const brain = createBrain(null);
  await brain.json(["init", "--harness", "claude"]);
  expect(await brain.json(["brain", "doctor", "--strict", "--repair"])).toMatchObject({ ok: true, repairs: [] });
  expect(await brain.bf(["brain", "doctor", "--apply"])).toMatchObject(refusal(2, "needs --repair"));
});

test("bad feedback is refused with the reason, and writes nothing", async () => {
  const { vault, bf } = setUp();
  const before = vault.tree();
  const feedback = (...more) => bf("feedback --topic tone --signal positive --principle Smile", ...more);
  expect(await feedback("--topic", "../../outside")).toMatchObject(refusal(2, "the topic names a file"));
  expect(await feedback("--principle", "One\n---\nkind: x")).toMatchObject(refusal(2, "must be one line"));
  expect(await feedback("--principle", "x".repeat(513))).toMatchObject(refusal(2, "limit of 512"));
  expect(await feedback("--sign", "negative")).toMatchObject(refusal(2, "given twice"));
  expect(vault.tree()).toEqual(before);
});

test("feedback points out a near twin, can confirm at once, and logs under a device's id", async () => {
  const { brain, vault, json } = setUp(rule("no-emoji"));
  brain.env.BF_DEVICE_ID = "laptop";
  expect(await json("feedback --topic no-emojis --sign positive --principle None --force-confirmed")).toMatchObject({
    preference_id: "pref-no-emojis",
    warnings: [expect.stringContaining("much like no-emoji")],
  });
  expect(vault.field("preferences/pref-no-emojis.md", "_status")).toBe("confirmed");
  expect(vault.read("log/2026-03-20.laptop.md")).toContain("— force-confirmed\n");
});

test("a rule is pinned, unpinned and rejected, by any spelling of its id", slow, async () => {
  const { vault, bf, json } = setUp(rule("tone"), rule("puns", { pinned: true }));
  expect(await json("pin tone")).toEqual({ id: "pref-tone", pinned: true, changed: true });
  expect(await bf("reject --id pref-tone")).toMatchObject(refusal(1, "--yes"));
  expect(await json("unpin --preference [[pref-tone]] --agent me")).toMatchObject({ pinned: false, changed: true });
  expect(await bf("pin --pref-id tune")).toMatchObject(refusal(1, "did you mean pref-tone?"));
  expect(await json("reject pref-tone")).toMatchObject({ retired_id: "ret-tone", reason: "Rejected by the owner" });
  expect(await bf("reject puns --yes --reason Tired")).toMatchObject(refusal(0, "was pinned"));
  expect(await bf("apply-evidence tone --artifact x --result violated")).toMatchObject(refusal(1, "is retired"));

  expect((await json("query --since 1d")).events).toMatchObject([
    { event_type: "pin" },
    { event_type: "unpin", body: { agent: "me" } },
    { event_type: "reject" },
    { event_type: "reject", body: { preference: "[[ret-puns|Mind puns]]", reason: "Tired", was_pinned: "true" } },
  ]);
  vault.write(signals("tone", "+++"));
  expect((await vault.dream()).suppressed).toHaveLength(3);
});

test("brief and query show rules, open topics and changes", slow, async () => {
  const { bf, json } = setUp(
    rule("trial"),
    rule("sure", { _status: "confirmed" }),
    rule("doubted", { _status: "quarantine" }),
    signals("open", "++-"),
    evidence("sure", "aav", { age: 3 }),
  );
  expect((await bf("brief --format markdown --top-k 1")).stdout).toBe(`## Rules

- Mind sure (pref-sure, confirmed)
- and 1 more

## Not yet rules

- Principle of sig-open-1 (open, 3 signals, contested)

## Since 2026-03-14

- 0 signals, 2 applications, 1 violation
`);
  const operator = await json("brief --view operator --max-total-chars 20");
  expect(operator.preferences.map(({ id }) => id)).toEqual(["pref-sure", "pref-doubted", "pref-trial"]);
  expect(operator.text.length).toBeLessThanOrEqual(20);
  expect((await json("brief --view digest --date 2026-03-18 --lookback-days 2")).content).toContain("1 violation");
  expect((await json("brief --view digest --since 2026-03-01 --until 2026-03-17")).empty).toBe(true);

  const topic = await json("query --topic sure");
  expect(topic).toMatchObject({ mode: "topic", preference: { id: "pref-sure" }, signals: [{ id: "sig-sure-0" }] });
  expect(topic.all_log_events).toHaveLength(3);
  expect((await bf("query sure --format markdown")).stdout).toMatch(/^Mind sure\n.*What was said.*violated/s);
});

test("export lists the active rules, and names one that it must leave out", async () => {
  const { brain, vault, bf, json } = setUp(rule("tone", { scope: "mail" }), rule("sure", { _status: "confirmed" }));
  expect(await json("export")).toMatchObject({
    schema: 1,
    vault_basename: "brain",
    preferences: [{ id: "pref-sure", scope: null, aliases: null }, { evidenced_by: ["[[sig-tone-0]]"] }],
  });
  brain.write("rules.txt", "mine");
  expect(await bf("export --format llms-txt --out rules.txt")).toMatchObject(refusal(1, "--force"));

  vault.write({ "preferences/pref-broken.md": "oops" });
  expect(await bf("export --format llms-txt --out rules.txt --force")).toMatchObject(refusal(1, "pref-broken.md"));
  expect(brain.read("rules.txt")).toContain(
    "## Confirmed\n\n- pref-sure (topic: sure): Mind sure\n\n## Unconfirmed\n\n- pref-tone (topic: tone, scope: mail): Mind tone\n",
  );
});

test("upgrade adds what is missing, and keeps the owner's settings", slow, async () => {
  const mine = settings("# mine\ndream:\n  candidate_threshold: 5");
  const { vault, bf, json } = setUp(mine, { "_BRAIN.md": "old" });
  expect(await bf("upgrade --check")).toMatchObject({ code: 1, json: { pending: true } });
  expect(await bf("upgrade --apply")).toMatchObject(refusal(2, "--yes"));
  expect(vault.read("_BRAIN.md")).toBe("old");

  const { run_id } = await json("upgrade --apply --yes");
  expect(vault.tree()).toHaveProperty([`.snapshots/${run_id}.tar.zst`]);
  expect(vault.read("_BRAIN.md")).toContain("kind: brain-manual");
  expect(vault.read("_brain.yaml")).toContain(`${mine["_brain.yaml"]}\nretire:\n`);
  expect(await json("upgrade --dry-run")).toMatchObject({ pending: false, files: [] });
});

test("doctor repairs names and missing files only when told to", async () => {
  const { vault, bf, json } = setUp({ "inbox/renamed.md": signals("tone", "+")["inbox/sig-tone-1.md"] });
  expect(await bf("doctor --strict --repair")).toMatchObject({
    code: 1,
    json: { warnings: [{ code: "id-filename-mismatch" }], repairs: expect.arrayContaining(["create Brain/_BRAIN.md"]) },
  });
  expect(vault.notesIn("inbox")).toEqual(["renamed.md"]);
  expect(await json("doctor --strict --repair --apply")).toMatchObject({ ok: true });
  expect(vault.notesIn("inbox")).toEqual(["sig-tone-1.md"]);
});

test("a lock that a dead writer left does not block a dream, and a link leads no write outside", async () => {
  const { brain, vault } = setUp(signals("tone", "+++"));
  brain.write(".bf/brain.lock", "");
  fs.mkdirSync(brain.path("Brain/log.lock"));
  fs.utimesSync(brain.path("Brain/log.lock"), 0, 0);
  expect((await vault.dream()).new_unconfirmed).toEqual(["pref-tone"]);

  fs.symlinkSync(brain.env.HOME, brain.path("Brain/retired"));
  await expect(vault.dream(15)).rejects.toThrow("leads outside Brain/");
  expect(fs.readdirSync(brain.env.HOME)).toEqual([]);
});
