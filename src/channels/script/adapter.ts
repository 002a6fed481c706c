import type { Command } from "../../system/processes.ts";
import type { Window } from "../../system/time.ts";
import type { ChannelContext } from "../channel.ts";

export function adapterCommand({ name }: ChannelContext, verb: string, argv: string[], window: Window): Command {
  return { program: name, argv, window, log: `channel.${name}.${verb}`, state: `channel.${name}` };
}
