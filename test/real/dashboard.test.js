import { expect, test } from "vitest";
import { createBrain } from "../support/brain.js";
import { createChat, states } from "../support/chat.js";
import { isAlive, until } from "../support/wait.js";
import { openTerminal } from "./support/terminal.js";

test("each assistant, sensor and channel has a row, and an edit of bf.yaml adds one", async () => {
  const sensors = { mail: { command: ["false"], refresh: 300 } };
  const { brain, edit } = createChat({ sensors, assistant: { schedules: { review: { at: "08:00" } } } });
  brain.setClock("2026-03-02T05:00:00Z");
  const terminal = openTerminal(brain, ["watch"]);

  await terminal.shows(/^Brainframe · test · watching\n/);
  await terminal.shows(/> helper +assistant +idle +in 3h\n +mail +sensor +failed .*\n +chat +channel +connect/);
  edit((config) => Object.assign(config.sensors, { news: { command: ["echo", "[]"] } }));
  await terminal.shows(/news +sensor +idle\n/);
  terminal.press("Down", "Down", "n");
  await terminal.shows(/> news +sensor +idle +\ds ago/);

  terminal.press("q");
  await terminal.shows(/^ended 0\n/);
});

test("a problem shows in the header and the message line until it is mended", async () => {
  const { brain, edit } = createChat();
  const terminal = openTerminal(brain, ["watch"]);
  await terminal.shows(/watching\n/);

  brain.write("bf.yaml", "version: 8\nname: test\nassistans: {}\n");
  await terminal.shows(/watching · assistants waiting\n.*bf\.yaml:3: assistans: unknown key/s);
  edit(() => {});
  await terminal.shows(/watching\n.*Assistant work resumed/s);

  terminal.press("C-c");
  await terminal.shows(/ended 130/);
});

test("a pause starts nothing new, while messages are still accepted", async () => {
  const { brain, provider, harness, queue } = createChat();
  const terminal = openTerminal(brain, ["watch"]);
  await terminal.shows(/watching/);
  terminal.press("p");
  await terminal.shows(/paused/);

  provider.say("private words");
  await provider.acknowledged(1);
  await terminal.shows(/helper +assistant +waiting/);
  expect(states((await queue()).jobs)).toEqual(["queued"]);
  expect(harness.runs()).toEqual([]);

  terminal.press("p");
  await provider.received(1);
  expect(terminal.screen()).not.toContain("private words");
});

test("keys run an assistant, retry its job and cancel it, and the last two ask first", async () => {
  const { brain, harness, queue } = createChat();
  const terminal = openTerminal(brain, ["watch"]);
  await terminal.shows(/helper/);
  terminal.press("r");
  await terminal.shows(/helper has nothing to retry/);

  harness.fail();
  terminal.press("n");
  await terminal.shows(/helper +assistant +uncertain/);
  terminal.press("r");
  await terminal.shows(/Retry job \w{8}\? It may already have acted/);
  terminal.press("n", "p");
  await terminal.shows(/paused/);
  expect(states((await queue()).jobs)).toEqual(["uncertain"]);

  harness.hold();
  terminal.press("p", "r", "y");
  const { pid } = await harness.started(2);
  await terminal.shows(/helper +assistant +running/);
  terminal.press("c", "y");
  await until(() => !isAlive(pid));
  expect(states((await queue()).jobs)).toEqual(["cancelled"]);
});

test("a list longer than the screen scrolls, and a resize redraws it", async () => {
  const routines = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`chore-${n}`, { command: ["true"] }]));
  const terminal = openTerminal(createBrain({ routines }), ["watch"]);
  await terminal.shows(/\(1 of 30\)/);
  terminal.press(...Array(40).fill("Down"));
  await terminal.shows(/> chore-29 /);

  terminal.resize(30, 6);
  await terminal.shows(/^Brainframe[^\n]*\n.*> chore-29 .*↑↓ select[^\n]*…\n$/s);
  terminal.resize(100, 40);
  await terminal.shows(/ chore-0 .*> chore-29 .*q quit\n$/s);
});
