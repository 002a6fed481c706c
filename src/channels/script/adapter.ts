import type { Brain } from "../../config/brain.ts";
import type { Command, Processes } from "../../system/processes.ts";
import type { Window } from "../../system/time.ts";

/** A channel that the user's own scripts serve. */
export interface Adapter {
  brain: Brain;
  processes: Processes;
  name: string;
}

export function adapterCommand({ name }: Adapter, verb: string, argv: string[], window: Window): Command {
  return { program: name, argv, window, log: `channel.${name}.${verb}`, state: `channel.${name}` };
}
