import * as z from "zod";
import { type Agent, PROGRAMS_GROUP, programOf } from "../../../config/agent.ts";
import { requireRoom } from "../../../queue/items.ts";
import { addJob, type Job } from "../../../queue/jobs.ts";
import type { Tx } from "../../../queue/store.ts";
import { listWakes, setWake, type Wake } from "../../../queue/wakes.ts";
import { longerThan } from "../../../system/text.ts";
import { formatTime, localMinute, MINUTE, SECOND } from "../../../system/time.ts";
import type { Needs } from "../../jobs/context.ts";
import { reportAdmitted } from "../../jobs/events.ts";
import { snapshotOf, takeSnapshot } from "../../jobs/snapshot.ts";
import type { Ability, Effects, Subject } from "../ability.ts";

const MAX_REASON = 280;
const NO_WAKES = "Wakes are off here: leave wake null, and do not promise to check or come back later.";
const SCHEDULE_INSTEAD = "Leave wake null. Only the schedule tool, where you have it, sets a later run.";
const NOT_SET = "I will not come back to this by myself, since";

const members = {
  wake: z
    .strictObject({
      in: z.int().describe("Seconds from now."),
      reason: z
        .string()
        .refine((reason) => !longerThan(reason, MAX_REASON))
        .meta({ maxLength: MAX_REASON, description: "What the later run should do." }),
    })
    .nullable()
    .describe("Asks for one later run, in place of any that is pending, or null for none."),
};

// It still takes a request, so that the answer is not lost over one, and the person can be told that it was not set.
const whenOff = { wake: members.wake.describe(NO_WAKES) };
const whenScheduling = { wake: members.wake.describe(SCHEDULE_INSTEAD) };

const canSchedule = ({ abilities }: Partial<Agent>) => abilities?.includes("schedules");

/** An agent with `wake` may ask for one later run. */
export const wakes: Ability<typeof members> = {
  // A `command` may read the published schema from a file, and so is told in its context.
  members(agent) {
    if (!agent.harness || agent.wake) return members;
    return canSchedule(agent) ? whenScheduling : whenOff;
  },

  prompt(_context, { agent, job }) {
    if (!agent.reply || agent.wake || job.request.schema) return {};
    return { unavailable: canSchedule(agent) ? SCHEDULE_INSTEAD : NO_WAKES };
  },

  commit(tx, subject, { text, wake: wanted }) {
    const { corrections, details } = wanted ? setWanted(tx, subject, wanted) : {};
    // A silent run has promised nothing, and a call's answer is read by a program.
    return { corrections: text && subject.job.kind !== "call" ? corrections : [], details };
  },

  admitDue(runtime, groups) {
    const now = runtime.clock.now();
    const needingAction = () => pendingWakes(runtime, groups).filter(({ due, asked }) => due <= now || asked > now);
    if (needingAction().length === 0) return;
    const jobs = runtime.store.commit((tx) => needingAction().flatMap((wake) => advance(tx, runtime, wake)));
    reportAdmitted(runtime, jobs);
  },
};

/** The wakes of these dispatch groups that have no job yet. An assistant must still allow them. */
export function pendingWakes({ store, config }: Needs<"config" | "store">, groups: string[]): Wake[] {
  const mayWake = (name: string) =>
    programOf(name) ? groups.includes(PROGRAMS_GROUP) : groups.includes(name) && config().assistants.get(name)?.wake;
  return listWakes(store).filter(({ agent, job }) => job === null && mayWake(agent));
}

function setWanted(tx: Tx, { agent, job }: Subject, wanted: { in: number; reason: string }): Effects {
  const { name, wake: bounds } = agent;
  if (!bounds) return { corrections: [`${NOT_SET} bf.yaml does not give ${name} the setting wake.`] };

  // An agent has one wake, which answers to `post`. Another person's would show there, and replace the owner's.
  if (job.request.space) return { corrections: [`${NOT_SET} I cannot do that in this chat.`] };
  if (job.request.webhook) return { corrections: [`${NOT_SET} I cannot do that for a webhook.`] };

  const { reason } = wanted;
  const delay = Math.round(Math.min(Math.max(wanted.in, bounds.min), bounds.max) * SECOND);
  const due = tx.now + delay;
  const replaced = listWakes(tx).find((one) => one.agent === name && one.job === null);
  const request = { start: job.request.end, reason, settings: programOf(name) ? agent : undefined };
  setWake(tx, { agent: name, asked: tx.now, due, job: null, request });

  const corrections = [];
  if (Math.abs(delay - wanted.in * SECOND) >= MINUTE) {
    corrections.push(`I will come back to this at ${localMinute(due)}, the nearest time that my settings allow.`);
  }
  if (replaced && replaced.request.reason !== reason) {
    corrections.push(
      `This replaces the check that I had planned for ${localMinute(replaced.due)}, since I can keep only one.`,
    );
  }
  return { corrections, details: { wake: { due: formatTime(due), reason } } };
}

function advance(tx: Tx, runtime: Needs<"brain" | "config">, wake: Wake): Job[] {
  const { now } = tx;
  if (wake.asked > now) {
    // The clock went back. The wake was asked for as a delay, so the delay starts over.
    setWake(tx, { ...wake, asked: now, due: now + wake.due - wake.asked });
    return [];
  }
  return [startWake(tx, runtime, wake)];
}

export function startWake(tx: Tx, runtime: Needs<"brain" | "config">, wake: Wake): Job {
  const { now } = tx;
  requireRoom(tx);
  const { start, reason, settings } = wake.request;
  const request = { start: start <= now ? start : wake.asked, end: now, wake: { reason } };
  const snapshot = settings ? snapshotOf(runtime, settings) : takeSnapshot(runtime, wake.agent);
  const job = addJob(tx, { kind: "wake", request, snapshot });
  setWake(tx, { ...wake, job: job.id });
  return job;
}
