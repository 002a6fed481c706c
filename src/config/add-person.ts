import { Failure } from "../system/failure.ts";
import { parseConfig } from "./load.ts";
import { everyone } from "./people.ts";
import { whyNeverHeard } from "./people-findings.ts";
import { kindOf } from "./providers.ts";
import { validated } from "./save.ts";
import type { Config } from "./schema.ts";
import { addToList, setKey } from "./yaml-edit.ts";

export interface NewPerson {
  /** That of someone who is listed gives them a further id. */
  name: string;
  channel: string;
  sender: string;
  isOwner: boolean;
  /** The name for those of `owners`, if nobody is listed yet. */
  firstName: string;
}

/** The text of bf.yaml with the person in it. Throws a Failure unless that is valid. */
export function withPerson(original: string, person: NewPerson): string {
  const config = parseConfig(original);
  return validated(() => {
    const withOwner = withFirstPerson(original, config, person);
    return withId(withAllowed(withOwner, config, person), person);
  });
}

function withFirstPerson(text: string, config: Config, { name, firstName }: NewPerson): string {
  const ids = everyone(config).flatMap((one) => one.ids.filter((id) => !whyNeverHeard(config, id)));
  if (config.people.size > 0 || ids.length === 0) return text;
  if (name === firstName) throw new Failure(`${name} would be your own name too; give yourself another with --me`);
  return setKey(text, ["people", firstName], { ids, owner: true });
}

function withAllowed(text: string, config: Config, { channel, sender }: NewPerson): string {
  const kind = kindOf(config.channels.get(channel) ?? {});
  const needsAllowing = kind && whyNeverHeard(config, `${channel}:${sender}`);
  return needsAllowing ? addToList(text, ["channels", channel, kind, "allow"], sender) : text;
}

function withId(original: string, { name, channel, sender, isOwner }: NewPerson): string {
  const text = addToList(original, ["people", name, "ids"], `${channel}:${sender}`);
  return isOwner ? setKey(text, ["people", name, "owner"], true) : text;
}
