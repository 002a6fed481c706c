import { type Agent, CHAT, programOf } from "../../config/agent.ts";
import { chatProgram, folderOf } from "../../programs/folder.ts";
import { findTemplate } from "../../prompts/template.ts";
import { assignJob, type Job } from "../../queue/jobs.ts";
import { loadSnapshot } from "../../queue/snapshots.ts";
import type { Needs } from "../jobs/context.ts";
import type { RunHooks } from "./hooks.ts";

/** Opens a job's program, and settles which of its agents answers. The choice is saved, so a retry keeps it. */
export async function route(runtime: Needs<"brain" | "store">, job: Job, hooks: RunHooks): Promise<Job> {
  const { message } = job.request;
  const isUnrouted = job.agent === CHAT && message !== undefined;
  const program = isUnrouted ? chatProgram(runtime.brain.root) : (programOf(job.agent) ?? "");
  await hooks.open(program);
  if (isUnrouted) {
    const seen = { text: message.text, chatId: message.conversation, userId: message.sender };
    const { agent, text } = await hooks.traced(
      "handle",
      () => hooks.ask("handle", { runId: job.id, message: seen }, `handle of ${folderOf(program)}`),
      ({ agent }) => agent.name,
    );
    return assign(runtime, { ...job, request: { ...job.request, input: text } }, agent);
  }
  // Waiting, as for a budget, uses up no attempt but leaves its reason.
  if (job.attempts === 1 && job.error === null) return job;
  // The agent may have been mended since. One that was declared on the fly is not found, and stays as it was saved.
  const declared = await hooks.ask("main", {}, folderOf(program)).catch(() => undefined);
  const mended = declared?.agents.find(({ name }) => name === job.agent);
  return mended ? assign(runtime, job, mended) : job;
}

function assign({ store, brain }: Needs<"brain" | "store">, job: Job, agent: Agent): Job {
  const snapshot = { ...loadSnapshot(store, job.snapshot), agent, template: findTemplate(brain.root, agent) };
  return store.commit((tx) => assignJob(tx, job, snapshot));
}
