import { distance } from "fastest-levenshtein";
import * as z from "zod";
import { checkSettings } from "../config/check-settings.ts";
import { tidyPasted } from "../config/pasted.ts";
import { type Finding, InvalidSettings, parseYaml, typesetValues } from "../config/yaml-file.ts";
import { describe } from "../system/failure.ts";
import { isObject } from "../system/json.ts";
import { MIB } from "../system/text.ts";
import { error, type VaultFinding, warning } from "./findings.ts";
import { hasVault, readText, SETTINGS_FILE, type Vault } from "./vault.ts";

// Other keys are allowed everywhere: Open Second Brain has many that mean nothing here.

/** A number counts in quotes too. */
const numeric = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (typeof value === "string" && /^\d+(\.\d+)?$/.test(value) ? Number(value) : value), schema);
const atLeast = (least: number, fallback: number) => numeric(z.int().min(least).max(1_000_000)).default(fallback);
const share = (fallback: number) => numeric(z.number().min(0).max(1)).default(fallback);

const folder = z
  .string()
  .refine((path) => !path.startsWith("/") && !path.split(/[/\\]/).includes(".."), "must be a folder inside the vault");

const settingsSchema = z.lazy(() =>
  z.object({
    schema_version: numeric(z.literal(1)),
    primary_agent: z.string().optional(),
    dream: z
      .object({
        candidate_threshold: atLeast(1, 3),
        unconfirmed_window_days: atLeast(1, 14),
        contradiction_window_days: atLeast(1, 14),
      })
      .prefault({}),
    retire: z
      .object({ stale_evidence_days: atLeast(1, 90), confirmed_evidence_min_threshold: atLeast(0, 0) })
      .prefault({}),
    confidence: z
      .object({ low_max_applied: atLeast(0, 2), medium_min: share(0.4), high_min: share(0.75) })
      .refine(({ medium_min, high_min }) => medium_min < high_min, "must have medium_min below high_min")
      .prefault({}),
    guardrails: z
      .object({
        promotion_min_signals: atLeast(1, 1),
        promotion_min_distinct_agents: atLeast(1, 1),
        promotion_min_age_days: atLeast(0, 0),
      })
      .prefault({}),
    snapshots: z.object({ retention_count: atLeast(1, 10) }).prefault({}),
    notes: z.object({ read_paths: z.array(folder).default([]) }).prefault({}),
  }),
);

export type Settings = z.output<typeof settingsSchema>;

function readSettings(vault: Vault) {
  return parseYaml(tidyPasted(readText(vault, SETTINGS_FILE, MIB)));
}

export function loadSettings(vault: Vault): Settings {
  const file = readSettings(vault);
  const { settings, findings } =
    file.findings.length > 0 ? { ...file, settings: undefined } : checkSettings(settingsSchema, file.value);
  if (settings) return settings;
  const [first = { path: [], message: "" }] = findings;
  throw new InvalidSettings(`Brain/${SETTINGS_FILE}`, file, first);
}

/** For work that must go on while the file is broken. `doctor` and `dream` name the fault. */
export function settingsOrDefaults(vault: Vault): Settings {
  try {
    return loadSettings(vault);
  } catch {
    return settingsSchema.parse({ schema_version: 1 });
  }
}

/** Why the file, or a key in it, does not count. */
export function settingsFindings(vault: Vault): VaultFinding[] {
  if (!hasVault(vault)) return [error("config-missing", SETTINGS_FILE, "is missing; create it with bf brain init")];
  try {
    loadSettings(vault);
    const { value, lineOf } = readSettings(vault);
    return [...strayKeys(value), ...typesetValues(value)].map(({ path, message }) =>
      warning("config-doubtful", SETTINGS_FILE, `line ${lineOf(path)}: ${path.join(".")} ${message}`),
    );
  } catch (cause) {
    const fault = cause instanceof InvalidSettings ? `line ${cause.line}: ${cause.detail}` : describe(cause);
    return [error("config-invalid", SETTINGS_FILE, `is invalid: ${fault}`)];
  }
}

/** The unknown keys that are plainly ours, misspelt or at the wrong depth. */
function strayKeys(value: unknown): Finding[] {
  const known = keyPaths(settingsSchema.parse({ schema_version: 1, primary_agent: "" }));
  const isKnown = (path: string[]) => known.some((other) => other.join() === path.join());
  const unknown = keyPaths(value).filter((path) => !isKnown(path) && (path.length === 1 || isKnown(path.slice(0, 1))));
  return unknown.flatMap((path) => {
    const meant = known.find((other) => resembles(path.at(-1) ?? "", other.at(-1) ?? ""));
    return meant ? [{ path, message: `is ignored; did you mean ${meant.join(".")}?` }] : [];
  });
}

function resembles(typed: string, key: string): boolean {
  return distance(typed.toLowerCase(), key) <= (key.length > 8 ? 2 : 1);
}

/** The keys of a mapping and of the mappings in it. */
function keyPaths(value: unknown): string[][] {
  const keysOf = (inner: unknown) => (isObject(inner) ? Object.keys(inner) : []);
  return Object.entries(isObject(value) ? value : {}).flatMap(([key, inner]) => [
    [key],
    ...keysOf(inner).map((one) => [key, one]),
  ]);
}
