import type { Agent } from "../config/agent.ts";
import type { Exit, Processes } from "../system/processes.ts";
import type { Window } from "../system/time.ts";
import { replyJsonSchema } from "./reply.ts";

/** One start of a harness. */
export interface Turn {
  agent: Agent;
  prompt: string;
  window: Window;
  /** Tells the harness why it runs. */
  variables: Record<string, string>;
}

export function runHarness(processes: Processes, turn: Turn, signal: AbortSignal): Promise<Exit> {
  const { agent, prompt, window, variables } = turn;
  const uses = (placeholder: string) => agent.command.some((arg) => arg.includes(placeholder));
  return processes.run(
    {
      program: agent.name,
      argv: agent.command,
      window,
      log: agent.name,
      state: agent.name,
      variables,
      placeholders: { prompt, schema: uses("{{schema}}") ? JSON.stringify(replyJsonSchema(agent)) : "" },
      stdin: uses("{{prompt}}") ? undefined : prompt,
      timeout: agent.timeout,
      maxBytes: agent.max_bytes,
    },
    signal,
  );
}
