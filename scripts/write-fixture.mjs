// Has the built `bf` live through a short day, and keeps what it stored in test/compatibility/fixtures/VERSION.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { startVitest } from "vitest/node";
import { copyStored, newFixture, refuseLocalPaths, writeRecorded } from "./fixture-files.mjs";

const repository = fileURLToPath(new URL("..", import.meta.url));
const fixture = newFixture();

const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "bf-fixture-")));
const root = join(scratch, "brain");
const inbox = [];
let now = Date.parse("2027-03-01T12:00:00Z");

function bf(args, { mayFail = false } = {}) {
  const argv = ["--require", join(repository, "test/support/frozen-clock.cjs"), join(repository, "dist/bf.js")];
  const env = { HOME: scratch, PATH: process.env.PATH, TZ: "UTC", TEST_FROZEN_TIME: String(now) };
  const { status, stdout, stderr } = spawnSync(process.execPath, [...argv, ...args], { cwd: root, env });
  if (status !== 0 && !mayFail) throw new Error(`bf ${args.join(" ")} failed:\n${stderr}${stdout}`);
  return JSON.parse(stdout);
}

/** Hands over messages, given as `[conversation, text]`, and lets `bf` do what is due. */
function receive(...messages) {
  for (const [conversation, text] of messages) {
    const time = new Date(now + 1000).toISOString();
    inbox.push({ id: `m${inbox.length + 1}`, sender: "owner", conversation, time, text });
  }
  fs.writeFileSync(join(root, "inbox.json"), JSON.stringify({ messages: inbox }));
  now += 61_000;
  bf(["update"], { mayFail: true });
}

function teach() {
  const signal = (topic, principle, ...more) =>
    bf(["brain", "feedback", "--topic", topic, "--signal", "positive", "--principle", principle, ...more]);
  bf(["brain", "init"]);
  for (const words of ["Shorter.", "Too long.", "Be brief."]) signal("brevity", "Keep it short.", "--raw", words);
  signal("units", "Use metric units.");
  bf(["brain", "dream"]);
  bf(["brain", "apply-evidence", "brevity", "--artifact", "[[notes/shed]]", "--result", "applied"]);
}

/** Leaves work in every state, and gives what a later release still owes for it. */
function work() {
  bf(["collect", "parcels"]);
  receive();
  const program = bf(["program", "run", "tally"]);
  receive(["home", "Remind me of tea. Café, 雨, 🌧."], ["shed", "Break off."], ["shed", "Wait behind it."]);
  fs.writeFileSync(join(root, "offline"), "");
  receive(["garden", "Answer while offline."], ["garden", "Wait for that answer."]);
  const unasked = ["Wait for that answer.", "the wake", "the schedule since 2027-03-01T12:01:01.000000Z"];
  return {
    program: { ...program, runs: 2 },
    starts: unasked,
    sends: [...["Answer while offline.", ...unasked].map((input) => `Re: ${input}`), "Tea"],
    startsAfterRetry: ["Break off.", "Wait behind it."],
  };
}

/** What commands show of the stored data. */
function listings() {
  const { jobs, deliveries } = bf(["queue"]);
  const commands = [
    ["queue"],
    ...jobs.map(({ id }) => ["queue", id]),
    ...deliveries.filter(({ state }) => state === "pending").map(({ id }) => ["queue", id]),
    ["agenda", "--days", "1"],
    ["chat", "--list"],
    ["read", "parcels:p1"],
    ["read", "memories/helper"],
    ["brain", "why", "brevity"],
    ["brain", "query", "--topic", "units"],
    ["brain", "query", "--since", "2027-03-01"],
  ];
  return commands.map((args) => ({ args, shown: bf(args) }));
}

function keep(recorded) {
  const { state_dir: stateDir } = bf(["status"]);
  const passing = /^(\.bf|\.gitignore|bin|doorbell|logs|offline|(starts|sent)\.jsonl)$|\.lock$/;
  const filter = (path) => !passing.test(basename(path));
  bf(["backup", join(fixture, "backup.db")]);
  copyStored(fixture, root, stateDir, filter);
  writeRecorded(fixture, recorded);
}

try {
  fs.cpSync(join(repository, "test/compatibility/seed"), root, { recursive: true });
  teach();
  const owed = work();
  keep({ time: new Date(now).toISOString(), owed, listings: listings() });
  refuseLocalPaths(fixture, scratch);
} finally {
  fs.rmSync(scratch, { recursive: true, force: true });
}

await startVitest("test", [], {
  config: false,
  run: true,
  root: repository,
  include: ["scripts/write-channels-fixture.mjs", "scripts/write-abilities-fixture.mjs"],
  setupFiles: ["test/support/setup.js"],
  testTimeout: 300_000,
});
