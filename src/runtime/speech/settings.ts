import { type Agent, CHAT, programOf } from "../../config/agent.ts";
import type { Transcribe } from "../../config/schema.ts";
import { hookFiles } from "../../programs/folder.ts";
import type { Job, JobRequest } from "../../queue/jobs.ts";
import { loadSnapshot } from "../../queue/snapshots.ts";
import type { Needs } from "../jobs/context.ts";
import { hasHooks } from "../jobs/has-hooks.ts";
import { agentsIn } from "../jobs/live-chat.ts";
import { isOnlySpeech, recordingsIn } from "./recordings.ts";

type Dependencies = Needs<"brain" | "config" | "store">;

/** A job, or a message that is about to become one. */
interface Addressed extends Pick<Job, "agent">, Partial<Pick<Job, "snapshot">> {
  request: Pick<JobRequest, "channel" | "message">;
}

/** Whether a job must go to the transcriber before it runs, if only to tell the sender that there is none. */
export function needsTranscript(runtime: Dependencies, job: Addressed): boolean {
  const { message } = job.request;
  const recordings = message ? recordingsIn(message) : [];
  if (!message || recordings.length === 0) return false;
  const settings = transcribeFor(runtime, job);
  if (settings !== undefined) return settings !== false;
  const isMissed = isOnlySpeech(message) || recordings.some(({ speaker, quoted }) => speaker === "sender" && !quoted);
  return isMissed && !mayHandleAudio(runtime, job);
}

/** From the present bf.yaml, so that a corrected command applies to messages that wait. */
export function transcribeFor(runtime: Dependencies, job: Addressed): Transcribe | undefined {
  return agentOfJob(runtime, job)?.transcribe ?? runtime.config().transcribe;
}

/** `handle` needs the words to choose by, so until then the agent that it is likely to choose stands in. */
function agentOfJob(runtime: Dependencies, job: Addressed): Agent | undefined {
  const { channel = "", message } = job.request;
  if (job.snapshot && job.agent !== CHAT && programOf(job.agent))
    return loadSnapshot(runtime.store, job.snapshot).agent;
  return agentsIn(runtime, [job.agent], { channel, conversation: message?.conversation ?? "" })[0];
}

/** The owner's own code may do something with the file. So may whoever `handle` has yet to choose. */
function mayHandleAudio(runtime: Dependencies, job: Addressed): boolean {
  if (job.agent === CHAT || !agentOfJob(runtime, job)?.harness) return true;
  const program = programOf(job.agent);
  return program ? hookFiles(runtime.brain.root, program).length > 0 : hasHooks(runtime, job.agent);
}
