import { routeOf } from "../channels/open.ts";
import { type Agent, agentOf } from "../config/agent.ts";
import { declared } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import { findTemplate } from "../prompts/template.ts";
import type { JobRequest } from "../queue/jobs.ts";
import type { Snapshot } from "../queue/snapshots.ts";
import type { Runtime } from "./runtime.ts";

type Origin = Pick<JobRequest, "channel">;

/** Where a job's answer goes: back to its message, or else to `post`. */
export function answerChannel(agent: Agent, { channel }: Origin): string | undefined {
  return channel ?? agent.post;
}

export function takeSnapshot(runtime: Runtime, name: string, origin: Origin = {}): Snapshot {
  const settings = settingsOf(runtime.config(), name, origin);
  return { ...settings, template: findTemplate(runtime.brain.root, settings.agent) };
}

/** Whether the job would now run another harness, or answer somewhere else, than when it was admitted. */
export function executionChanged(config: Config, snapshot: Snapshot, origin: Origin): boolean {
  const execution = ({ agent, route }: Snapshot) => JSON.stringify([agent.command, agent.reply, agent.post, route]);
  return execution(snapshot) !== execution(settingsOf(config, snapshot.agent.name, origin));
}

function settingsOf(config: Config, name: string, origin: Origin): Snapshot {
  const agent = agentOf(name, declared(config.assistants, "assistant", name));
  return { agent, route: routeOf(config.channels.get(answerChannel(agent, origin) ?? "")) };
}
