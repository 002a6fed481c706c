import { requireRoom } from "../../../queue/items.ts";
import { addJob, type Job } from "../../../queue/jobs.ts";
import { listWakes, setWake, type Wake } from "../../../queue/wakes.ts";
import { reportAdmitted } from "../../jobs/events.ts";
import { takeSnapshot } from "../../jobs/snapshot.ts";
import type { Runtime } from "../../service/runtime.ts";

/** The wakes that have no job yet, of those assistants that still allow them. */
export function pendingWakes({ queue, config }: Runtime, assistants: string[]): Wake[] {
  const mayWake = (name: string) => assistants.includes(name) && config().assistants.get(name)?.wake;
  return listWakes(queue).filter(({ agent, job }) => job === null && mayWake(agent));
}

export function admitWakes(runtime: Runtime, assistants: string[]): void {
  const now = runtime.clock.now();
  const needingAction = () => pendingWakes(runtime, assistants).filter(({ due, asked }) => due <= now || asked > now);
  if (needingAction().length === 0) return;
  const jobs = runtime.queue.transaction(() => needingAction().flatMap((wake) => advance(runtime, wake, now)));
  reportAdmitted(runtime, jobs);
}

function advance(runtime: Runtime, wake: Wake, now: number): Job[] {
  const { queue } = runtime;
  if (wake.asked > now) {
    // The clock went back. The wake was asked for as a delay, so the delay starts over.
    setWake(queue, { ...wake, asked: now, due: now + wake.due - wake.asked });
    return [];
  }
  requireRoom(queue);
  const { start, reason } = wake.request;
  const request = { start: start <= now ? start : wake.asked, end: now, wake: { reason } };
  const job = addJob(queue, { kind: "wake", request, snapshot: takeSnapshot(runtime, wake.agent) }, now);
  setWake(queue, { ...wake, job: job.id });
  return [job];
}
