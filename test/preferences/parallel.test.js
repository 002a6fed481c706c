import * as fs from "node:fs";
import { expect, test } from "vitest";
import { whileLocked } from "../../src/preferences/changes.ts";
import { addFeedback } from "../../src/preferences/feedback.ts";
import { slow } from "../support/tags.js";
import { NOW, vaultWith } from "../support/vault-files.js";
import { createVault, daysAgo, signals } from "./fixtures.js";

const feedback = (principle) => ["feedback", "--topic", "tabs", "--signal", "positive", "--principle", principle];

test("fifty parallel commands keep fifty signals, and parallel dreams make one rule of them", slow, async () => {
  const brain = vaultWith({});
  const principles = Array.from({ length: 50 }, (_, index) => `Rule ${index}`);
  const results = await Promise.all(principles.map((principle) => brain.verb(feedback(principle))));
  expect(results.filter(({ code }) => code !== 0)).toEqual([]);
  expect(results.map(({ json }) => /^principle: (.*)/m.exec(brain.read(json.signal_path))[1])).toEqual(principles);
  const logged = brain.lines("Brain/log/2026-09-27.jsonl").map(({ payload }) => payload.signal);
  expect(logged.sort()).toEqual(results.map(({ json }) => `[[${json.signal_id}]]`).sort());
  expect(brain.read("Brain/log/2026-09-27.md").match(/^## /gm)).toHaveLength(50);

  const dreams = await Promise.all([1, 2, 3].map(() => brain.verb(["dream"])));
  expect(dreams.map(({ json }) => json.moved_to_processed.length).sort()).toEqual([0, 0, 50]);
  expect(fs.readdirSync(brain.path("Brain/preferences"))).toEqual(["pref-tabs.md"]);
});

test("a stale lock on the log is taken over", async () => {
  const brain = vaultWith({});
  fs.mkdirSync(brain.path("Brain/log.lock"));
  fs.utimesSync(brain.path("Brain/log.lock"), new Date(NOW - 11_000), new Date(NOW - 11_000));
  expect((await brain.verb(feedback("Use tabs"))).code).toBe(0);
  expect(brain.lines("Brain/log/2026-09-27.jsonl")).toHaveLength(1);
  expect(brain.exists("Brain/log.lock")).toBe(false);
});

test("a signal that arrives while a dream flushes its rules is part of that dream", async () => {
  const vault = createVault(signals("tabs", "+++"));
  const dreaming = vault.dream();
  expect(fs.existsSync(`${vault.folder}/.bf-pending`)).toBe(true);
  const late = { topic: "tabs", sign: "positive", principle: "Use tabs", agent: "other" };
  const { signal_id } = whileLocked(vault, () => addFeedback(vault, late, Date.parse(daysAgo(0))));

  const report = await dreaming;

  expect(report.moved_to_processed).toHaveLength(4);
  expect(vault.read("preferences/pref-tabs.md")).toContain(signal_id);
  expect(fs.existsSync(`${vault.folder}/.bf-pending`)).toBe(false);
});
