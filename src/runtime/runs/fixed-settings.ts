import { type Job, replaceSnapshot } from "../../queue/jobs.ts";
import { loadSnapshot } from "../../queue/snapshots.ts";
import type { Needs } from "../jobs/context.ts";
import { agentToday, snapshotOf } from "../jobs/snapshot.ts";
import { isFromOwner } from "../outbox/addresses.ts";

/**
 * An owner who writes while bf.yaml is broken is promised an answer once it is fixed, and the fix usually completes a
 * change of settings. So the message takes those on, unless its answer would go elsewhere or its writer is no owner now.
 */
export function underFixedSettings(runtime: Needs<"brain" | "config" | "store">, job: Job): Job {
  const { awaitsFixedSettings, ...request } = job.request;
  const { channel, message } = request;
  if (!awaitsFixedSettings || !channel || !message) return job;
  const before = loadSnapshot(runtime.store, job.snapshot);
  const today = snapshotOf(runtime, agentToday(runtime.config(), before.agent), request);
  const mayTakeOn = today.route === before.route && isFromOwner(runtime.config(), channel, message);
  return runtime.store.commit((tx) => replaceSnapshot(tx, { ...job, request }, mayTakeOn ? today : before));
}
