// The eight promises, and the rest of what must hold, judged from what is committed and what the world saw.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { INBOX, PROCESSED, scanSignals, vaultAt } from "../../src/preferences/vault.ts";
import { MEMORIES, readableRecords } from "../../src/records/store.ts";
import { listFolder, readIfPresent } from "../../src/system/files.ts";
import { DAY, HOUR } from "../../src/system/time.ts";
import { effectsFollowTheirAnswers, isResumption, questionsStayPrivate } from "./asking.js";
import { FORBIDDEN } from "./chat-program.js";
import { noteFollowsItsAnswers } from "./note-keeping.js";

const isProgram = ({ agent }) => agent.startsWith("chat.");
const isAnswerOf = (job, text) => new RegExp(`answer \\d+ of ${job}`).test(text);
const count = (items, fits) => items.filter(fits).length;

export function acknowledgedHasItsJob({ queue }, { id, text, sender }) {
  const jobs = queue.jobs("request ->> '$.message.id' = ?", id);
  assert.equal(
    jobs.length,
    text.startsWith("/") && sender === "owner" ? 0 : 1,
    `promise 1: the jobs of the acknowledged message ${id}`,
  );
}

/** Called as the harness starts. */
export function mayStart({ queue, world, asked, answered }, id, prompt) {
  const [job] = queue.jobs("id = ?", id);
  const { sentBack } = world.chatProgram;
  assert.ok(
    !answered.has(id) || sentBack.has(answered.get(id)),
    `promise 3: the saved answer of ${id} is being regenerated`,
  );
  const requests = count(asked, (other) => other === id) + count([...sentBack], (text) => isAnswerOf(id, text));
  const isRepeat = !isResumption(prompt) && count(world.starts, (other) => other === id) > requests;
  assert.ok(!isRepeat || queue.agentOf(job).idempotent, `promise 2: ${id} gets a second attempt unasked`);
  // A message whose run ended before the guard stays in the history as written. It has left its order, so its retry
  // may be judged after this prompt was composed.
  const judged = [job, ...queue.jobs("state = 'done' AND line != id")]
    .filter(isProgram)
    .map(({ request }) => request.message.text);
  const leaks = (text) => text.includes(FORBIDDEN) && prompt.includes(text);
  assert.ok(!isProgram(job) || !judged.some(leaks), `guards: ${id} is told a message that the guard rejects`);
}

/** Silence is left out: to a message it is a failure, which a person may retry. */
export function noteSavedAnswers({ queue, answered }) {
  for (const [id, text] of queue.savedAnswers()) if (text) answered.set(id, text);
}

/** A power cut may take an answer that no reader and no hook has seen. */
export function forgetUnseenAnswers({ world, answered }) {
  for (const [id, text] of answered) {
    const wasSeen = world.chatProgram.seen.has(text) || world.shown.some((one) => isAnswerOf(id, one.text));
    if (!wasSeen) answered.delete(id);
  }
}

export function checkPromises(simulation) {
  for (const message of simulation.world.acknowledged) acknowledgedHasItsJob(simulation, message);
  for (const check of [
    effectsAreRemembered,
    sentOnce,
    answersPassTheGuard,
    answersKeepTheirOrder,
    windowsJoin,
    eventsAreWhole,
    onlyOwnersTeach,
    mailRunsOnce,
    daysRunOnce,
    questionsStayPrivate,
    effectsFollowTheirAnswers,
    noteFollowsItsAnswers,
  ])
    check(simulation);
}

/** Work that the queue has forgotten would come again under a new id, and so escape the counts of repeats. */
function effectsAreRemembered({ queue, world }) {
  const known = new Set([...queue.jobs(), ...queue.deliveries()].map(({ id }) => id));
  for (const id of world.starts) assert.ok(known.has(id), `promise 2: ${id} was started, and is forgotten`);
  for (const { id } of world.shown) assert.ok(known.has(id), `promise 3: ${id} was shown, and is forgotten`);
}

function sentOnce({ queue, world, asked }) {
  for (const { id, state } of queue.deliveries()) {
    const times = count(world.shown, (one) => one.id === id);
    assert.ok(times <= 1 + count(asked, (other) => other === id), `promise 3: ${id} was shown ${times} times`);
    assert.ok(state !== "delivered" || times > 0, `promise 3: ${id} counts as delivered, but was never shown`);
  }
}

function answersPassTheGuard({ queue, world }) {
  for (const { id } of queue.jobs().filter(isProgram)) {
    for (const { text } of world.shown.filter((one) => isAnswerOf(id, one.text))) {
      assert.ok(world.chatProgram.allowed.has(text), `guards: "${text}" was shown, and no guard let it through`);
    }
  }
}

/** A send, or a program, that has failed for good may let go of its conversation, and so come late when retried. */
function answersKeepTheirOrder({ queue, world, revived }) {
  const answers = new Map(queue.deliveries("kind = 'answer'").map((one) => [one.id, one]));
  const mayBeLate = (answer) => revived.has(answer.id) || (isProgram(answer) && revived.has(answer.job));
  const latest = new Map();
  for (const { id, conversation, reply_to } of world.shown) {
    if (!answers.has(id) || !reply_to || mayBeLate(answers.get(id))) continue;
    assert.ok(Number(reply_to) >= (latest.get(conversation) ?? 0), `promise 4: ${reply_to} was answered out of order`);
    latest.set(conversation, Number(reply_to));
  }
}

/** No window can join one that, by a clock since set back, ended in the future. */
function windowsJoin({ queue }) {
  const latest = new Map();
  for (const { request } of queue.jobs("kind = 'schedule' AND state IN ('done', 'cancelled')")) {
    const end = latest.get(request.schedule) ?? request.start;
    assert.ok(request.start <= request.end, "promise 5: a window ends before it starts");
    assert.ok(
      request.start === end || request.end < end,
      `promise 5: a window of ${request.schedule} does not join the last`,
    );
    latest.set(request.schedule, request.end);
  }
}

const jobsOfMail = (queue, { id }) => queue.jobs("request ->> '$.message.id' = ?", id).length;

function mailRunsOnce({ queue, world }) {
  for (const mail of world.mailbox) {
    const most = mail.text === "history" ? 0 : 1;
    assert.ok(jobsOfMail(queue, mail) <= most, `clocks: mail ${mail.id} (${mail.text}) has too many jobs`);
  }
}

function daysRunOnce({ queue }) {
  const mornings = queue.jobs("request ->> '$.schedule' = 'morning'");
  const days = mornings.map(({ request }) => Math.floor((request.end - 8 * HOUR) / DAY));
  assert.deepEqual(days, [...new Set(days)], "clocks: a daily schedule repeats a day");
}

function savedEvents(queue) {
  return queue
    .jobs("kind = 'schedule'")
    .flatMap((job) => queue.body(job, "events") ?? [])
    .map(({ key }) => Number(key));
}

function eventsAreWhole({ queue }) {
  const keys = savedEvents(queue);
  assert.deepEqual(
    keys,
    keys.map((_, index) => index + 1),
    "promise 6: the gate's events have a gap or a repeat",
  );
}

function signalsOf({ root }) {
  return [INBOX, PROCESSED].flatMap((folder) => scanSignals(vaultAt(root), folder).items);
}

/** A turn reports a correction once, however many of its messages make it. */
function teachingJobs(queue) {
  const teaches = ({ request: { message } }) => message?.sender === "owner" && message.text.includes("keep it short");
  const jobs = queue.jobs("state = 'done' AND agent = 'talk'").filter(teaches);
  return [...new Set(jobs.map((job) => queue.body(job, "answer").leader ?? job.id))];
}

function onlyOwnersTeach({ queue, brain }) {
  assert.ok(signalsOf(brain).length <= teachingJobs(queue).length, "learning: there are more signals than corrections");
}

/** What is still owed, in words. Nothing is, some time after the faults stop. */
export function unfinished({ queue, world }) {
  const isOwed = ({ id, text }) => text !== "history" && !world.passedOver.has(id);
  const owed = {
    messages: world.unacknowledged.length,
    mail: count(world.mailbox, (mail) => isOwed(mail) && jobsOfMail(queue, mail) === 0),
    jobs: queue.jobs("finished IS NULL").length,
    deliveries: queue.deliveries("finished IS NULL").length,
    events: world.newestEvent - savedEvents(queue).length,
    reminders: queue.count("reminders"),
    wakes: queue.count("wakes"),
    writes: queue.count("owed_writes"),
  };
  return Object.keys(owed).filter((kind) => owed[kind] > 0);
}

export function checkNothingWasLost(simulation) {
  const { queue, brain, answered } = simulation;
  const deliveries = queue.deliveries();
  for (const job of queue.jobs().filter(({ id, state }) => answered.has(id) && state !== "cancelled")) {
    const { text } = queue.body(job, "answer");
    const sends = count(deliveries, (one) => one.job === job.id && one.message.text === text);
    assert.equal(sends, text ? 1 : 0, `promise 3: the deliveries of the answer of ${job.id}`);
  }
  checkFiles(simulation);
  assert.deepEqual(stepsNotTaken(join(brain.root, "Brain")), [], "learning: a change to Brain/ is half done");
}

/** A power cut may bring back the journal of a change that is complete. */
function stepsNotTaken(vault) {
  const read = (file) => readIfPresent(join(vault, file));
  const exists = (file) => fs.existsSync(join(vault, file));
  function isTaken({ move, to, remove, append, text }) {
    if (append) return read(append)?.includes(text);
    return remove ? !exists(remove) : !exists(move) && exists(to);
  }
  return JSON.parse(read(".bf-pending/journal.json") ?? "[]").filter((step) => !isTaken(step));
}

/** Each answer has one record, which holds its text, and each correction one signal. */
export function checkFiles({ queue, brain }) {
  const sources = listFolder(join(brain.root, MEMORIES));
  const records = sources.flatMap((source) => [...readableRecords(brain.root, source)]).map(({ record }) => record);
  for (const job of queue.jobs()) {
    const answer = queue.body(job, "answer");
    const texts = records.filter(({ attributes }) => attributes.job === job.id).map(({ text }) => text);
    assert.deepEqual(
      texts,
      answer?.record ? [answer.text] : [],
      `records: ${job.id} has ${texts.length}, or a wrong one`,
    );
  }
  assert.equal(signalsOf(brain).length, teachingJobs(queue).length, "learning: each correction gives one signal");
}
