// The six promises, and the rest of what must hold, judged from what is committed and what the world saw.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { INBOX, PROCESSED, scanSignals, vaultAt } from "../../src/preferences/vault.ts";
import { loadBody } from "../../src/queue/bodies.ts";
import { selectDeliveries } from "../../src/queue/deliveries.ts";
import { selectJobs } from "../../src/queue/jobs.ts";
import { loadSnapshot } from "../../src/queue/snapshots.ts";
import { recordFile } from "../../src/records/store.ts";
import { DAY, HOUR } from "../../src/system/time.ts";

const count = (items, fits) => items.filter(fits).length;
const jobsOf = (queue, where = "1", ...values) => selectJobs(queue, `WHERE ${where} ORDER BY seq`, ...values);

export function acknowledgedHasItsJob({ queue }, { id, text }) {
  const jobs = jobsOf(queue, "request ->> '$.message.id' = ?", id);
  assert.equal(jobs.length, text.startsWith("/") ? 0 : 1, `promise 1: the jobs of the acknowledged message ${id}`);
}

/** Called as the harness starts. */
export function mayStart({ queue, world, asked, answered }, id) {
  const [job] = jobsOf(queue, "id = ?", id);
  assert.ok(!answered.has(id), `promise 3: the saved answer of ${id} is being regenerated`);
  const isRepeat = count(world.starts, (other) => other === id) > count(asked, (other) => other === id);
  assert.ok(
    !isRepeat || loadSnapshot(queue, job.snapshot).agent.idempotent,
    `promise 2: ${id} gets a second attempt unasked`,
  );
}

export function noteSavedAnswers({ queue, answered }) {
  for (const id of queue.column("SELECT id FROM jobs JOIN bodies ON job = seq WHERE name IN ('draft', 'answer')"))
    answered.add(id);
}

export function checkPromises(simulation) {
  for (const message of simulation.world.acknowledged) acknowledgedHasItsJob(simulation, message);
  for (const check of [
    sentOnce,
    answersKeepTheirOrder,
    windowsJoin,
    eventsAreWhole,
    onlyOwnersTeach,
    mailRunsOnce,
    daysRunOnce,
  ])
    check(simulation);
}

function sentOnce({ queue, world, asked }) {
  for (const { id, state } of selectDeliveries(queue, "")) {
    const times = count(world.shown, (one) => one.id === id);
    assert.ok(times <= 1 + count(asked, (other) => other === id), `promise 3: ${id} was shown ${times} times`);
    assert.ok(state !== "delivered" || times > 0, `promise 3: ${id} counts as delivered, but was never shown`);
  }
}

/** A send that has failed for good no longer holds its conversation, so one that a person revives may come late. */
function answersKeepTheirOrder({ queue, world, revived }) {
  const answers = new Map(selectDeliveries(queue, "WHERE kind = 'answer'").map((one) => [one.id, one]));
  const latest = new Map();
  for (const { id, conversation, reply_to } of world.shown) {
    if (!answers.has(id) || !reply_to || revived.has(id)) continue;
    assert.ok(Number(reply_to) >= (latest.get(conversation) ?? 0), `promise 4: ${reply_to} was answered out of order`);
    latest.set(conversation, Number(reply_to));
  }
}

/** No window can join one that, by a clock since set back, ended in the future. */
function windowsJoin({ queue }) {
  const latest = new Map();
  for (const { request } of jobsOf(queue, "kind = 'schedule' AND state IN ('done', 'cancelled')")) {
    const end = latest.get(request.schedule) ?? request.start;
    assert.ok(request.start <= request.end, "promise 5: a window ends before it starts");
    assert.ok(
      request.start === end || request.end < end,
      `promise 5: a window of ${request.schedule} does not join the last`,
    );
    latest.set(request.schedule, request.end);
  }
}

const jobsOfMail = (queue, { id }) => jobsOf(queue, "request ->> '$.message.id' = ?", id).length;

function mailRunsOnce({ queue, world }) {
  for (const mail of world.mailbox) {
    const most = mail.text === "history" ? 0 : 1;
    assert.ok(jobsOfMail(queue, mail) <= most, `clocks: mail ${mail.id} (${mail.text}) has too many jobs`);
  }
}

function daysRunOnce({ queue }) {
  const mornings = jobsOf(queue, "request ->> '$.schedule' = 'morning'");
  const days = mornings.map(({ request }) => Math.floor((request.end - 8 * HOUR) / DAY));
  assert.deepEqual(days, [...new Set(days)], "clocks: a daily schedule repeats a day");
}

function savedEvents(queue) {
  return jobsOf(queue, "kind = 'schedule'")
    .flatMap((job) => loadBody(queue, job, "events") ?? [])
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

function teachingJobs(queue) {
  const teaches = ({ request: { message } }) => message?.sender === "owner" && message.text.includes("keep it short");
  return jobsOf(queue, "state = 'done'").filter(teaches);
}

function onlyOwnersTeach({ queue, brain }) {
  assert.ok(signalsOf(brain).length <= teachingJobs(queue).length, "learning: there are more signals than corrections");
}

/** What is still owed, in words. Nothing is, some time after the faults stop. */
export function unfinished({ queue, world }) {
  const owed = {
    messages: world.unacknowledged.length,
    mail: count(world.mailbox, (mail) => mail.text !== "history" && jobsOfMail(queue, mail) === 0),
    jobs: jobsOf(queue, "finished IS NULL").length,
    deliveries: selectDeliveries(queue, "WHERE finished IS NULL").length,
    events: world.newestEvent - savedEvents(queue).length,
    reminders: queue.value("SELECT count(*) FROM reminders"),
    wakes: queue.value("SELECT count(*) FROM wakes"),
    writes: queue.value("SELECT count(*) FROM owed_writes"),
  };
  return Object.keys(owed).filter((kind) => owed[kind] > 0);
}

export function checkNothingWasLost({ queue, brain, answered }) {
  const deliveries = selectDeliveries(queue, "");
  for (const job of jobsOf(queue).filter(({ id, state }) => answered.has(id) && state !== "cancelled")) {
    const { text, record } = loadBody(queue, job, "answer");
    const sends = count(deliveries, (one) => one.job === job.id && one.message.text === text);
    assert.equal(sends, text ? 1 : 0, `promise 3: the deliveries of the answer of ${job.id}`);
    assert.ok(
      !record || fs.existsSync(recordFile(brain.root, ...record.split(":"))),
      `the record of ${job.id} is missing`,
    );
    const reminders = count(deliveries, ({ kind, message }) => kind === "reminder" && message.text.endsWith(job.id));
    assert.equal(reminders, text.endsWith("with a reminder") ? 1 : 0, `reminders: those of ${job.id}`);
  }
  assert.equal(signalsOf(brain).length, teachingJobs(queue).length, "learning: each correction gives one signal");
  assert.ok(
    !fs.existsSync(join(brain.root, "Brain", ".bf-pending", "journal.json")),
    "learning: a change to Brain/ is half done",
  );
}
