// Real SIGKILLs of a real watch, at random moments, while messages stream in. It plays the owner too.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { scratchBrain } from "../../bench/support/brain.mjs";
import { diceFor } from "../simulation/dice.js";

const CONVERSATIONS = 50;

// Each leaves its trace in one write, which a kill cannot tear.
const HARNESS = 'read -r text; echo "$BF_JOB" >> starts; echo "$text"';
const SEND = `read -r line || exit 1; echo "$line" >> shown; echo '{"id":"sent-'$$'","conversation":""}'`;

function createBrain() {
  const chat = {
    stream: { command: [process.execPath, join(import.meta.dirname, "stream.cjs")] },
    send: { command: ["sh", "-c", SEND] },
  };
  const echo = { prompt: "prompt.md", command: ["sh", "-c", HARNESS], inputs: [{ channel: { name: "chat" } }] };
  const files = { "prompt.md": "answer to {{input}}\n", "inbox.jsonl": "", acks: "", starts: "", shown: "" };
  return scratchBrain({ workers: { reactive: 2 }, channels: { chat }, assistants: { echo } }, files);
}

export async function killRepeatedly({ kills, messages }) {
  const brain = createBrain();
  const dice = diceFor(1);
  const linesOf = (file) => readFileSync(join(brain.root, file), "utf8").split("\n").slice(0, -1);
  const asked = [];
  let written = 0;
  for (let kill = 1; kill <= kills; kill++) {
    const share = Math.round((messages * kill) / kills) - written;
    for (let count = 0; count < share; count++) appendFileSync(join(brain.root, "inbox.jsonl"), messageLine(++written));
    // A message makes five events, so this falls anywhere in the work of one share or two.
    await watchUntil(brain, { events: dice.upTo(8 * share), ms: dice.upTo(5) });
    if (kill % 10 === 0) asked.push(...retryWhatIsStuck(brain));
  }
  while (linesOf("acks").length < messages || !isIdle(brain)) {
    await watchUntil(brain, { events: Number.POSITIVE_INFINITY, signal: "SIGTERM" });
    asked.push(...retryWhatIsStuck(brain));
  }
  const shown = linesOf("shown").map((line) => JSON.parse(line));
  check({
    messages,
    asked,
    shown,
    starts: linesOf("starts"),
    jobs: bf(brain, "queue", "--limit", `${2 * messages}`).jobs,
  });
  return { kills, messages, uncertain: asked.length, shownTwiceWhenAsked: shown.length - messages };
}

function messageLine(number) {
  const message = {
    id: `${number}`,
    sender: "owner",
    conversation: `${number % CONVERSATIONS}`,
    time: new Date().toISOString(),
    text: `${number}`,
  };
  return `${JSON.stringify(message)}\n`;
}

function bf(brain, ...args) {
  const [program, ...rest] = brain.command(args);
  return JSON.parse(execFileSync(program, rest, { cwd: brain.root, env: brain.env, maxBuffer: 2 ** 28 }));
}

/** Ends watch a moment after so many events, or once it has gone quiet. */
async function watchUntil(brain, { events, ms = 0, signal = "SIGKILL" }) {
  const [program, ...args] = brain.command(["watch", "--json"]);
  const watch = spawn(program, args, { cwd: brain.root, env: brain.env, stdio: ["ignore", "pipe", "ignore"] });
  const end = () => watch.kill(signal);
  let seen = 0;
  let quiet;
  createInterface({ input: watch.stdout }).on("line", () => {
    clearTimeout(quiet);
    quiet = setTimeout(end, 1000);
    if (++seen === events) setTimeout(end, ms);
  });
  const [code] = await once(watch, "close");
  clearTimeout(quiet);
  assert.ok(!code, `watch exited with ${code}`);
}

function retryWhatIsStuck(brain) {
  const { jobs, deliveries } = bf(brain, "queue", "--limit", "100");
  const stuck = [...jobs, ...deliveries].filter(({ advice }) => advice);
  for (const { id, state, error } of stuck) {
    assert.equal(state, "uncertain", error);
    bf(brain, "queue", id, "--retry");
  }
  return stuck.map(({ id }) => id);
}

function isIdle(brain) {
  const { jobs, deliveries } = bf(brain, "status");
  return Object.keys({ ...jobs, ...deliveries }).length === 0;
}

function check({ messages, asked, shown, starts, jobs }) {
  assert.equal(
    jobs.filter(({ state }) => state === "done").length,
    messages,
    "each message has one job, and it is done",
  );
  assert.equal(jobs.length, messages, "there is no other job");
  const unasked = new Map();
  for (const id of [...starts, ...shown.map((send) => send.id)]) unasked.set(id, (unasked.get(id) ?? 0) + 1);
  for (const id of asked) unasked.set(id, (unasked.get(id) ?? 0) - 1);
  assert.deepEqual(
    [...unasked].filter(([, times]) => times > 1),
    [],
    "nothing ran or was sent twice unasked",
  );

  const latest = new Map();
  for (const { text, conversation, reply_to } of shown) {
    assert.equal(text, `answer to ${reply_to}`, "an answer is that of its message");
    assert.ok(Number(reply_to) >= (latest.get(conversation) ?? 0), `the answer to ${reply_to} is in order`);
    latest.set(conversation, Number(reply_to));
  }
  assert.equal(new Set(shown.map(({ reply_to }) => reply_to)).size, messages, "every message was answered");
}
