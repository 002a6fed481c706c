import { suggest } from "../system/suggest.ts";
import { splitId } from "./people.ts";
import { kindOf } from "./providers.ts";
import type { Config } from "./schema.ts";
import type { Finding } from "./yaml-file.ts";

/** The mistakes in `people`, and in the names that refer to them. */
export function* peopleFindings(config: Config): Generator<Finding> {
  const given = new Map<string, string>();
  for (const [name, { ids }] of config.people) {
    for (const [index, id] of ids.entries()) {
      const other = given.get(id);
      const message = other ? `${id} is already given to ${other}; remove one` : whyNeverHeard(config, id);
      if (message) yield { path: ["people", name, "ids", index], message };
      given.set(id, name);
    }
  }
  for (const [sensor, { visible_to: names = [] }] of config.sensors) {
    for (const name of names.filter((one) => !config.people.has(one))) {
      const remedy = config.people.size > 0 ? suggest(name, [...config.people.keys()]) : "add them under people";
      yield { path: ["sensors", sensor, "visible_to"], message: `there is no person ${name}; ${remedy}` };
    }
  }
}

export function whyNeverHeard(config: Config, id: string): string | undefined {
  const { channel, sender } = splitId(id);
  const settings = config.channels.get(channel);
  if (!settings) return `there is no channel ${channel}; ${suggestChannel(config, channel)}`;
  const kind = kindOf(settings);
  const provider = kind && settings[kind];
  const allow = provider && "allow" in provider ? provider.allow : undefined;
  if (!allow) return settings.stream || settings.read ? undefined : `channel ${channel} only sends; remove this id`;
  if (allow.includes(sender)) return undefined;
  const remedy = allow.includes(sender.toLowerCase())
    ? "write it in lower case"
    : `add them to channels.${channel}.${kind}.allow, or remove this id`;
  return `channel ${channel} does not let ${sender} in; ${remedy}`;
}

/** The remedy for a name that is no channel's. */
export function suggestChannel({ channels }: Config, name: string): string {
  return channels.size > 0 ? suggest(name, [...channels.keys()]) : "add one with bf channel add";
}
