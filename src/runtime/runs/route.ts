import { type Agent, agentOf, CHAT, programOf } from "../../config/agent.ts";
import { declared, requireEnabled } from "../../config/load.ts";
import { chatProgram, folderOf, requireProgram, SCRIPT } from "../../programs/folder.ts";
import { assignJob, type Job } from "../../queue/jobs.ts";
import type { Needs } from "../jobs/context.ts";
import { snapshotOf } from "../jobs/snapshot.ts";
import type { RunHooks } from "./hooks.ts";

type Dependencies = Needs<"brain" | "config" | "store">;

/** Opens a job's program, and settles which of its agents answers. The choice is saved, so a retry keeps it. */
export async function route(runtime: Dependencies, job: Job, hooks: RunHooks): Promise<Job> {
  const program = programAnswering(runtime, job);
  // A wake may outlast its program, and must not run without that program's guards.
  if (job.kind === "wake" && program !== SCRIPT) requireProgram(runtime.brain.root, program);
  await hooks.open(program);
  if (job.agent === CHAT) return chooseAgent(runtime, job, hooks);
  // Waiting, as for a budget, uses up no attempt but leaves its reason.
  if (job.attempts === 1 && job.error === null && job.kind !== "wake") return job;
  // The agent may have been mended since. One that was declared on the fly is not found, and stays as it was saved.
  const main = await hooks.ask("main", {}, folderOf(program)).catch(() => undefined);
  const mended = main?.agents.find(({ name }) => name === job.agent);
  return mended ? assign(runtime, job, mended) : job;
}

/** Asks `handle` who answers a message to the chat, unless it has said so. */
export async function chooseAgent(runtime: Dependencies, job: Job, hooks: RunHooks): Promise<Job> {
  const { message } = job.request;
  if (job.agent !== CHAT || !message) return job;
  const seen = { text: message.text, chatId: message.conversation, userId: message.sender };
  const place = `handle of ${folderOf(programAnswering(runtime, job))}`;
  const { agent, text } = await hooks.traced(
    "handle",
    () => hooks.ask("handle", { runId: job.id, message: seen, assistant: runtime.config().chat.assistant }, place),
    ({ agent }) => (typeof agent === "string" ? agent : agent.name),
  );
  return assign(runtime, { ...job, request: { ...job.request, input: text } }, settingsOf(runtime, agent));
}

function settingsOf({ config }: Needs<"config">, chosen: Agent | string): Agent {
  if (typeof chosen !== "string") return chosen;
  const assistant = declared(config().assistants, "assistant", chosen);
  requireEnabled(assistant, `assistant ${chosen}`, "talk to it");
  return agentOf(chosen, assistant);
}

function programAnswering({ brain }: Needs<"brain">, { agent }: Job): string {
  return agent === CHAT ? chatProgram(brain.root) : (programOf(agent) ?? "");
}

function assign(runtime: Dependencies, job: Job, agent: Agent): Job {
  const snapshot = snapshotOf(runtime, agent, job.request);
  return runtime.store.commit((tx) => assignJob(tx, job, snapshot));
}
