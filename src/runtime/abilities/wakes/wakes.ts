import type { Agent } from "../../../config/agent.ts";
import type { Answer } from "../../../harnesses/answer.ts";
import type { Job } from "../../../queue/jobs.ts";
import type { Queue } from "../../../queue/open.ts";
import { listWakes, setWake, type Wake } from "../../../queue/wakes.ts";
import { localMinute, MINUTE, SECOND } from "../../../system/time.ts";

interface Applied {
  wake?: Wake;
  /** Where what happened differs from what the answer may promise. */
  corrections: string[];
}

/** Sets the later run that an answer asks for, if its agent may have one. */
export function applyWake(queue: Queue, agent: Agent, job: Job, { wake: wanted }: Answer, now: number): Applied {
  const { name, wake: bounds } = agent;
  if (!wanted) return { corrections: [] };
  if (!bounds) return { corrections: [`No later run was set, since ${name} does not have the setting wake.`] };

  const delay = Math.round(Math.min(Math.max(wanted.in, bounds.min), bounds.max) * SECOND);
  const request = { start: job.request.end, reason: wanted.reason };
  const wake = { agent: name, asked: now, due: now + delay, job: null, request };
  const replaced = listWakes(queue).find((one) => one.agent === name && one.job === null);
  setWake(queue, wake);

  const corrections = [];
  if (Math.abs(delay - wanted.in * SECOND) >= MINUTE) {
    corrections.push(
      `The later run is set for ${localMinute(wake.due)}, the nearest time that the setting wake allows.`,
    );
  }
  if (replaced && replaced.request.reason !== wanted.reason) {
    corrections.push(
      `This replaces the later run that was set for ${localMinute(replaced.due)}, since there can be only one.`,
    );
  }
  return { wake, corrections };
}
