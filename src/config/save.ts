import fs from "node:fs";
import { join } from "node:path";
import { Failure } from "../system/failure.ts";
import { writeAtomic } from "../system/files.ts";
import { asSaved } from "./as-saved.ts";
import { type Brain, CONFIG_FILE } from "./brain.ts";
import { parseConfig, readConfigText } from "./load.ts";
import { saveSecret } from "./secrets.ts";
import { InvalidSettings } from "./yaml-file.ts";

/** Gives the text of bf.yaml that `edit` makes. Throws a Failure unless that is valid. */
export function validated(edit: () => string): string {
  try {
    const text = edit();
    parseConfig(text);
    return text;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Failure(`nothing was changed: ${error instanceof InvalidSettings ? error.detail : error.message}`);
  }
}

/** The secrets go first, so that a running watch never sees the settings without them. */
export function saveWithSecrets(brain: Brain, text: string, secrets: Record<string, string>): void {
  for (const [name, value] of Object.entries(secrets)) saveSecret(brain, name, value);
  if (text !== readConfigText(brain.root)) saveConfigText(brain, text);
}

/** Keeps the file's link and mode. It is saved as UTF-8. */
export function saveConfigText(brain: Brain, text: string): void {
  const file = fs.realpathSync(join(brain.root, CONFIG_FILE));
  writeAtomic(file, asSaved(fs.readFileSync(file), text), { mode: fs.statSync(file).mode & 0o777 });
}
