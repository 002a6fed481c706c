import { type Agent, agentOf, CHAT } from "../../config/agent.ts";
import { runSettings } from "../../config/schema.ts";
import { type Conversation, chatKey } from "../../queue/chats.ts";
import { latestRoutedIn, latestRoutedJob, unfinishedIn } from "../../queue/job-queries.ts";
import type { Job } from "../../queue/jobs.ts";
import { loadProgress, saveProgress } from "../../queue/progress.ts";
import { loadSnapshot } from "../../queue/snapshots.ts";
import { needsPerson } from "../../queue/states.ts";
import type { Reader, Tx } from "../../queue/store.ts";
import { Failure } from "../../system/failure.ts";
import { checkShape } from "../../system/shape.ts";
import type { Needs } from "./context.ts";

// Whether a conversation is live, and the model that `/model` chooses for one that is.

type Dependencies = Needs<"config" | "store">;

/** The agents with these names. `CHAT` stands for the one that the chat is likely to choose. */
export function agentsIn(runtime: Dependencies, answerers: string[], place: Conversation): Agent[] {
  return answerers.flatMap((name) => (name === CHAT ? likelyChoice(runtime, place) : assistant(runtime, name)) ?? []);
}

export function liveAgentIn(runtime: Dependencies, answerers: string[], place: Conversation): Agent | undefined {
  return agentsIn(runtime, answerers, place).find((agent) => agent.live);
}

function assistant({ config }: Dependencies, name = ""): Agent | undefined {
  const settings = config().assistants.get(name);
  return settings && agentOf(name, settings);
}

/** A command cannot wait for `handle`, so its last choice here counts. A new conversation has to guess. */
function likelyChoice(runtime: Dependencies, place: Conversation): Agent | undefined {
  const { store, config } = runtime;
  const agentOfJob = (job?: Job) => job && (assistant(runtime, job.agent) ?? loadSnapshot(store, job.snapshot).agent);
  return (
    agentOfJob(latestRoutedIn(store, place)) ??
    assistant(runtime, config().chat.assistant) ??
    agentOfJob(latestRoutedJob(store))
  );
}

export function chosenModel(store: Reader, place: Conversation): string | undefined {
  return loadProgress(store, "model", chatKey(place))?.name;
}

/** Obeys `/model WORDS`, and gives the reply. Throws a Failure for what is no name. */
export function chooseModel(tx: Tx, agent: Agent | undefined, place: Conversation, words: string): string {
  if (words === "") return describeModel(tx, agent, place);
  const { fault } = checkShape(runSettings.model, words);
  if (fault) throw new Failure("a model's name cannot start with a hyphen, or contain a NUL");
  saveProgress(tx, "model", chatKey(place), words.toLowerCase() === "default" ? {} : { name: words });
  const isHeld = unfinishedIn(tx, place).some((job) => needsPerson(job) || job.due > 0);
  return (
    describeModel(tx, agent, place) + (isHeld ? " An earlier message has no answer yet; send /retry or /skip." : "")
  );
}

function describeModel(store: Reader, agent: Agent | undefined, place: Conversation): string {
  const usual = agent?.model ?? "the agent CLI's own choice";
  const chosen = chosenModel(store, place);
  return chosen
    ? `This chat's model is ${chosen}. \`/model default\` goes back to ${usual}.`
    : `This chat's model is the default, ${usual}. /model NAME changes it.`;
}

/** A line to add where a job is said to have no answer, since a mistyped name shows only then. Often empty. */
export function modelHint(store: Reader, { request: { channel, message }, snapshot }: Job): string {
  const chosen = channel && message && chosenModel(store, { ...message, channel });
  if (!chosen || !loadSnapshot(store, snapshot).agent.live) return "";
  return `\nThis chat's model is ${chosen}. If that is the cause, first send \`/model default\`, or another name.`;
}
