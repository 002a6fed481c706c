import type { Brain } from "../config/brain.ts";
import type { ChannelSettings } from "../config/schema.ts";
import { sha256 } from "../system/ids.ts";
import type { Processes } from "../system/processes.ts";
import type { Channel } from "./channel.ts";
import { scriptChannel } from "./script/channel.ts";

export function openChannel(brain: Brain, processes: Processes, name: string, settings: ChannelSettings): Channel {
  return scriptChannel({ brain, processes, name }, settings);
}

/** A fingerprint of where a channel's sends go. Limits are not part of it, so raising a timeout blocks no work. */
export function routeOf(settings: ChannelSettings | undefined): string {
  return settings?.send ? sha256(JSON.stringify(settings.send.command)).slice(0, 16) : "";
}
