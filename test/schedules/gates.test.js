import { createHash } from "node:crypto";
import { rmSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { frozenAt } from "../support/faults.js";
import { shell } from "../support/one-assistant.js";
import { countRows } from "../support/queue-file.js";
import { createFed, createScheduled } from "../support/scheduled.js";
import { slow } from "../support/tags.js";
import { isAlive, until } from "../support/wait.js";

const HOUR = 3600;
const gated = (gate) => createScheduled({ news: { every: HOUR, gate } });
const verdict = (events) => JSON.stringify({ events });

test("a gate is told its window, and starts the harness only with events", async () => {
  const script = `printf '%s\\n' "$PWD" "$BF_TRIGGER" "$BF_SCHEDULE" "$BF_START" "$BF_END" "$@" >told
    echo grumble >&2; cat verdict`;
  const placeholders = ["{{brain}}", "{{home}}", "{{start}}", "{{end}}", "$HOME"];
  const { brain, after, contexts, queue } = gated({ command: [...shell(script), "gate", ...placeholders] });
  brain.write("verdict", verdict([]));

  await after(0);
  const told = brain.read("told").trimEnd().split("\n");
  const [start, end] = told.slice(3);
  expect(told).toEqual([brain.root, "schedule", "news", start, end, brain.root, brain.env.HOME, start, end, "$HOME"]);
  expect(brain.read("logs/assistant.helper.gate.news.log")).toContain("grumble");
  expect((await queue()).jobs).toMatchObject([{ state: "done" }]);
  expect([contexts(), brain.records("helper")]).toEqual([[], []]);

  const event = { key: "ci:main", text: "CI failed", ref: "runs:1" };
  brain.write("verdict", verdict([event, { key: "bare", text: null }]));
  await after(HOUR);
  expect(contexts()).toMatchObject([{ start: end, events: [event, { key: "bare" }] }]);
  expect(brain.records("helper")[0].attributes.events).toEqual([event, { key: "bare" }]);
});

test("a gate that fails or prints anything else is named, retried and moves no window", slow, async () => {
  const { brain, after, contexts, queue } = gated({ command: ["sh", "gate.sh"], timeout: 1 });
  const printing = (output) => `cat <<'END'\n${output}\nEND`;
  const many = (count, text) => verdict(Array.from({ length: count }, (_, key) => ({ key: `${key}`, text })));
  const faults = [
    ["exit 3", /3; see logs\/assistant\.helper\.gate\.news\.log/],
    ["sleep 30", /timed out after 1 s/],
    ["yes private", /max_bytes of 262144/],
    [printing("private"), /must print \{"events"/],
    [printing(verdict([{ text: "private" }])), /events\.0\.key is missing/],
    [printing('{"events":[],"private":1}'), /unknown member/],
    [printing(many(65, "private")), /more than 64 events/],
    [printing(many(2, "private".repeat(5000))), /64 KiB/],
  ];

  for (const [script, cause] of faults) {
    brain.write("gate.sh", script);
    const [{ error }] = await after(301);
    expect(error).toMatch(/^gate news: /);
    expect(error).toMatch(cause);
    expect(error).not.toContain("private");
  }
  brain.write("gate.sh", printing(many(64)));
  await after(301);

  expect((await queue()).jobs).toMatchObject([{ state: "done", attempts: faults.length + 1 }]);
  expect(contexts()).toMatchObject([{ end: expect.stringMatching(/^2027-03-01T12:05/), events: { length: 64 } }]);
});

test("a failing gate waits before its retry, but not for a clock that was put back", slow, async () => {
  const { brain, after } = gated({ command: ["false"] });
  const start = brain.now();
  const attemptsAt = async (seconds) => (await after(0, frozenAt(start + seconds * 1000))).length;
  const yearAgo = -365 * 24 * HOUR;

  expect([await attemptsAt(0), await attemptsAt(1.9), await attemptsAt(2)]).toEqual([1, 0, 1]);
  expect((await attemptsAt(yearAgo)) + (await attemptsAt(yearAgo + 301))).toBeGreaterThan(0);
});

test("a retried job reuses its events without running the gate again", slow, async () => {
  const { brain, harness, after, feed, heard } = createFed();
  feed("a");
  harness.fail();
  const [{ job }] = await after(0);

  feed("a", "b");
  harness.mend();
  await brain.json(["queue", job, "--retry"]);
  await after(0);
  await after(HOUR);

  expect(heard()).toEqual([["a"], ["a"], ["b"]]);
});

test("each gate has a private state folder, which a failure puts back and the gate may remove", async () => {
  const script = `echo "$BF_STATE_DIR" >"folder.$BF_SCHEDULE"; echo x >"$BF_STATE_DIR/$BF_SCHEDULE"`;
  const remove = `fs.rmSync(process.env.BF_STATE_DIR, {recursive: true}); console.log('${verdict([])}')`;
  const { brain, after } = createScheduled({
    good: { every: HOUR, gate: { command: shell(`${script}; echo '${verdict([])}'`) } },
    bad: { every: HOUR, gate: { command: shell(script) } },
    tidy: { every: HOUR, gate: { command: ["node", "-e", remove] } },
  });

  const rows = await after(0);

  const [good, bad] = ["good", "bad"].map((name) => brain.read(`folder.${name}`).trim());
  expect(rows.map(({ status }) => status === "failed")).toEqual([false, true, false]);
  expect(good).not.toBe(bad);
  expect(statSync(`${good}/good`).isFile()).toBe(true);
  expect(statSync(`${bad}/bad`, { throwIfNoEntry: false })).toBeUndefined();
  expect(statSync(bad).mode & 0o777).toBe(0o700);
});

test.each(["the gate", "its watch"])("killing %s after the cursor moved loses no event", async (victim) => {
  const { brain, after, feed, heard } = createFed();
  feed("a");
  await after(0);
  feed("a", "b");
  brain.write("stall", "");
  brain.advance(HOUR);
  const watch = await brain.watch();
  const gate = await until(() => brain.exists("stalled") && Number(brain.read("stalled")));

  if (victim === "the gate") {
    process.kill(gate, "SIGKILL");
    await watch.event({ event: "job", state: "queued" });
  }
  await watch.stop("SIGKILL");
  rmSync(brain.path("stall"));
  await after(10);
  await after(HOUR);

  expect(heard()).toEqual([["a"], ["b"]]);
  expect(isAlive(gate)).toBe(false);
});

describe("the records gate", () => {
  function watchingMail() {
    const scheduled = gated({ records: ["mail"] });
    const { brain, contexts } = scheduled;
    function store(id, title, hoursAgo = 0, source = "mail") {
      const attributes = { observed: new Date(brain.now() - hoursAgo * HOUR * 1000).toISOString() };
      const name = createHash("sha256").update(id).digest("hex");
      brain.write(`memories/${source}/${name}.json`, JSON.stringify({ id, title, attributes }));
    }
    return { ...scheduled, store, heard: () => contexts().map(({ events }) => events.map(({ text }) => text)) };
  }

  test("reports each revision once, starting lookback ago", slow, async () => {
    const { brain, after, store, heard, contexts } = watchingMail();
    store("old", "Open", 25);
    store("new", "Hello", 23);
    store("other", "Of another source", 0, "calendar");
    brain.write("memories/mail/broken.json", "{");
    await after(0);

    store("new", "Hello");
    await after(HOUR);
    store("old", "Closed");
    store("late", "Synced late", 5);
    await after(HOUR);
    store("old", "Open");
    await after(HOUR);

    expect(contexts()[0].events).toEqual([{ key: "mail:new", text: "Hello", ref: "mail:new" }]);
    expect(heard()).toEqual([["Hello"], ["Synced late", "Closed"], ["Open"]]);
  });

  test("sheds its memory of removed records, and still knows those that remain", slow, async () => {
    const { brain, after, store, heard } = watchingMail();
    const { state_dir } = await brain.json(["status"]);
    for (let index = 0; index < 1100; index++) store(`old ${index}`, "Old", 25);
    store("kept", "Kept");
    await after(0);
    expect(countRows(state_dir, "gate_marks")).toBe(1102);

    rmSync(brain.path("memories/mail"), { recursive: true });
    store("kept", "Kept");
    await after(HOUR);

    expect(heard()).toEqual([["Kept"]]);
    expect(countRows(state_dir, "gate_marks")).toBe(2);
  });

  test("keeps what is past 64 for the next run, oldest first", slow, async () => {
    const { after, store, heard } = watchingMail();
    const titles = Array.from({ length: 70 }, (_, index) => `Mail ${index}`);
    for (const [index, title] of titles.entries()) store(title, title, 23.9 - index / 100);

    await after(0);
    await after(HOUR);

    expect(heard()).toEqual([titles.slice(0, 64), titles.slice(64)]);
  });
});
