import type { Brain } from "./brain.ts";
import { parseConfig, readConfigText } from "./load.ts";
import { ownerIds, personOf } from "./people.ts";
import { listens, type ProviderKind } from "./providers.ts";
import { saveWithSecrets, validated } from "./save.ts";
import type { Config } from "./schema.ts";
import { addToList, setKey } from "./yaml-edit.ts";

/** A built-in channel, as it is to stand in bf.yaml. */
export interface Addition {
  name: string;
  kind: ProviderKind;
  settings: Record<string, unknown>;
  /** The senders to allow, and to count as owners. */
  owners: string[];
  /** The assistant to connect it to. */
  assistant?: string;
  /** Values by the names of their variables. */
  secrets: Record<string, string>;
}

/** The text of bf.yaml with the channel in it. Throws a Failure unless that is valid. */
export function withChannel(original: string, addition: Addition): string {
  const { name, kind, settings, owners } = addition;
  const config = parseConfig(original);
  const path = ["channels", name, kind];
  const existing = config.channels.get(name)?.[kind];
  const allowed = existing && "allow" in existing ? existing.allow : [];

  let text = setKey(original, path, settings);
  for (const id of owners) {
    if (!allowed.includes(id)) text = addToList(text, [...path, "allow"], id);
    const isKnown = ownerIds(config).includes(`${name}:${id}`) || personOf(config, name, id);
    if (!isKnown) text = addToList(text, listOfOwners(config, owners), `${name}:${id}`);
  }
  return validated(() => connected(text, addition));
}

/** One new id in a brain with one owner is that person's. Otherwise nothing says whose it is. */
function listOfOwners({ people }: Config, added: string[]): string[] {
  const [only, ...others] = [...people].filter(([, { owner }]) => owner).map(([name]) => name);
  return only && others.length === 0 && added.length === 1 ? ["people", only, "ids"] : ["owners"];
}

function connected(original: string, { name, kind, assistant }: Addition): string {
  const existing = assistant && parseConfig(original).assistants.get(assistant);
  if (!existing) return original;
  const at = (key: string) => ["assistants", assistant, key];
  let text = setKey(original, at("control"), true);
  if (!existing.post) text = setKey(text, at("post"), name);
  const needsInput = listens(kind) && !existing.inputs.some(({ channel }) => channel.name === name);
  return needsInput ? addToList(text, at("inputs"), { channel: { name } }) : text;
}

export function addChannel(brain: Brain, addition: Addition): void {
  saveWithSecrets(brain, withChannel(readConfigText(brain.root), addition), addition.secrets);
}
