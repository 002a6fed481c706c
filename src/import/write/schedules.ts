import { join } from "node:path";
import { MAIN_SPACE } from "../../config/people.ts";
import { findSchedule, listSchedules } from "../../queue/schedules.ts";
import { plainName } from "../../runtime/abilities/schedules/arguments.ts";
import { positionAfter, requireRoomForOne } from "../../runtime/abilities/schedules/change.ts";
import { describeTimes } from "../../runtime/abilities/schedules/listing.ts";
import { asNamed } from "../../runtime/jobs/schedules.ts";
import { nextDue } from "../../schedules/due.ts";
import { Failure } from "../../system/failure.ts";
import { KIB } from "../../system/text.ts";
import { type PlannedChannel, type PlannedJob, SCRIPT_FOLDER } from "../plan.ts";
import { addAbility } from "./assistants.ts";
import type { Draft } from "./draft.ts";
import { type Place, placeOf } from "./place.ts";
import { timingOf } from "./timing.ts";

// A job becomes a schedule like those that are set by talking. Only those have a chat of their own, can run once, and
// can be paused or moved from the phone.

const LONGEST_TASK = 16 * KIB;
const LONGEST_NAME = 30;
const SILENCE = /HEARTBEAT_OK|NO_REPLY|\[SILENT\]/;

/** A schedule has one chat, so a job with several becomes several. */
export function addJob(draft: Draft, job: PlannedJob, assistant: string | undefined, channels: PlannedChannel[]): void {
  const destinations = new Map(job.destinations.map((one) => [JSON.stringify(one), one]));
  const hasSeveral = destinations.size > 1;
  const remarks = hasSeveral ? [...job.remarks, "the job runs once for each of its chats"] : job.remarks;
  for (const [key, destination] of destinations) {
    draft.add("schedule", job.name, hasSeveral ? `${job.id} ${key}` : job.id, () => {
      if (!assistant) throw new Failure(`its agent ${job.agent} was not imported`);
      return addSchedule(draft, { ...job, remarks }, assistant, () => placeOf(draft, destination, assistant, channels));
    });
  }
}

function addSchedule(draft: Draft, job: PlannedJob, agent: string, findPlace: () => Place) {
  const { store, now } = draft;
  const { timing, from, remark } = timingOf(job.when, now);
  const { chat, staysLocal, words, off: unreachable } = findPlace();
  requireRoomForOne(listSchedules(store).length + draft.schedules.length);
  const off = [job.off, unreachable].filter(Boolean).join(", and ") || null;
  const name = freeName(draft, job.name);
  const prompt = taskOf(draft, job);
  const { runsLeft } = job;
  const after = { name, space: MAIN_SPACE, agent, chat, timing, prompt, isPaused: Boolean(off), runsLeft, staysLocal };
  const change = { id: name, after, from };
  const times = describeTimes(asNamed(after), nextDue(timing, positionAfter(store, change), now), now);
  addAbility(draft, agent, "schedules");
  draft.schedules.push(change);
  if (job.prompt.includes(SCRIPT_FOLDER) && draft.assistant(agent).sandbox) {
    draft.warnings.add(
      `Before you resume a job with a script, add scripts/${draft.program} to the read of ${agent}'s sandbox.`,
    );
  }
  return { name, off, detail: [`${times}, ${words}`, remark, ...job.remarks].filter(Boolean).join("; ") };
}

function taskOf(draft: Draft, { name, prompt }: PlannedJob): string {
  if (Buffer.byteLength(prompt) > LONGEST_TASK) throw new Failure("its task is longer than 16 KiB");
  const clean = draft.withoutSecrets(prompt);
  if (clean !== prompt) draft.warnings.add(`A secret was taken out of the task of ${name}.`);
  // A run need not start in the brain's folder.
  const task = clean.replaceAll(SCRIPT_FOLDER, () => join(draft.brain.root, "scripts", draft.program));
  const [word] = SILENCE.exec(task) ?? [];
  return word ? `${task}\n\nTo answer ${word} means to stay silent: do not write that word.` : task;
}

function freeName(draft: Draft, given: string): string {
  const start = [...plainName(draft.withoutSecrets(given))].slice(0, LONGEST_NAME);
  const base = plainName(start.join("")) || "job";
  const isTaken = (name: string) =>
    findSchedule(draft.store, name) ||
    draft.schedules.some(({ id }) => id === name) ||
    [...draft.config.assistants.values()].some(({ schedules }) => schedules.has(name));
  for (let number = 1; ; number++) {
    const name = number === 1 ? base : `${base}-${number}`;
    if (!isTaken(name)) return name;
  }
}
