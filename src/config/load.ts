import { join } from "node:path";
import { describe, Failure } from "../system/failure.ts";
import { readBounded } from "../system/files.ts";
import { isObject } from "../system/json.ts";
import { suggest } from "../system/suggest.ts";
import { decodeDocument, MIB } from "../system/text.ts";
import { CONFIG_FILE } from "./brain.ts";
import { zoneWrittenIn } from "./brain-zone.ts";
import { checkSettings } from "./check-settings.ts";
import { inconsistencies } from "./consistency.ts";
import { placeOfKey } from "./key-places.ts";
import { tidyPasted } from "./pasted.ts";
import { type Config, configSchema } from "./schema.ts";
import { type Finding, InvalidSettings, type KeyPath, parseYaml, typesetValues } from "./yaml-file.ts";

/** Keys of Brain Framework that have no effect here, by the block that may hold them. */
const IGNORED = {
  top: ["fields", "brains", "watch", "validate"],
  sensors: ["fields", "reconcile", "silent_after", "expire_after", "truncate_text", "max_text_bytes"],
  routines: ["hooks", "output"],
};

interface Inspection {
  /** Present when there are no problems. */
  config?: Config;
  problems: string[];
  warnings: string[];
  /** A finding as `bf.yaml:LINE: KEY: message`. */
  locate(finding: Finding): string;
}

/** The brain's settings. Throws a Failure that names the first problem. */
export function loadConfig(root: string): Config {
  return parseConfig(readConfigText(root));
}

export function parseConfig(text: string): Config {
  const { file, config, findings } = checkConfig(text);
  if (config) return config;
  const [first = { path: [], message: "" }, ...rest] = findings;
  const others = rest.length > 0 ? ` (bf validate lists ${rest.length} more)` : "";
  throw new InvalidSettings(CONFIG_FILE, file, { ...first, message: first.message + others });
}

export function readConfigText(root: string): string {
  try {
    return tidyPasted(decodeDocument(readBounded(join(root, CONFIG_FILE), MIB)));
  } catch (error) {
    throw new Failure(`${CONFIG_FILE}: ${describe(error)}`);
  }
}

export function inspectConfig(text: string): Inspection {
  const { file, config, findings, warnings } = checkConfig(text);
  const locate = (finding: Finding) => new InvalidSettings(CONFIG_FILE, file, finding).message;
  return { config, problems: findings.map(locate), warnings: warnings.map(locate), locate };
}

function checkConfig(text: string) {
  const file = parseYaml(text);
  if (file.findings.length > 0) return { file, findings: file.findings, warnings: [] };

  const ignored = removeIgnoredKeys(file.value).map((path) => ({ path, message: "is ignored by Brainframe" }));
  const { settings, findings: mistakes } = checkSettings(configSchema, file.value, placeOfKey);
  const findings = settings ? [...inconsistencies(settings), ...unreadableZone(settings, text)] : mistakes;
  const config = findings.length === 0 ? settings : undefined;
  return { file, config, findings, warnings: [...ignored, ...file.warnings, ...typesetValues(file.value)] };
}

/** Commands that do not parse the file must find the same zone in it. */
function unreadableZone({ timezone }: Config, text: string): Finding[] {
  if (timezone === undefined || timezone === zoneWrittenIn(text)) return [];
  return [{ path: ["timezone"], message: `must start a line of its own, as in timezone: ${timezone}` }];
}

function removeIgnoredKeys(settings: unknown): KeyPath[] {
  if (!isObject(settings)) return [];
  const removed = removeKeys(settings, IGNORED.top, []);
  for (const group of ["sensors", "routines"] as const) {
    const entries = isObject(settings[group]) ? Object.entries(settings[group]) : [];
    for (const [name, entry] of entries) removed.push(...removeKeys(entry, IGNORED[group], [group, name]));
  }
  return removed;
}

function removeKeys(block: unknown, keys: string[], path: KeyPath): KeyPath[] {
  if (!isObject(block)) return [];
  const present = keys.filter((key) => key in block);
  for (const key of present) delete block[key];
  return present.map((key) => [...path, key]);
}

/** The entry that the user named, or a Failure with the nearest name. */
export function declared<Entry>(entries: Map<string, Entry>, what: string, name: string): Entry {
  const entry = entries.get(name);
  if (entry) return entry;
  throw new Failure(`${CONFIG_FILE} has no ${what} ${name}; ${suggest(name, [...entries.keys()])}`);
}

export function requireEnabled({ enabled }: { enabled: boolean }, what: string, purpose = "run it"): void {
  if (!enabled) throw new Failure(`${what} is disabled; set enabled: true in ${CONFIG_FILE} to ${purpose}`);
}
