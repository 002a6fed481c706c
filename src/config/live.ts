import fs from "node:fs";
import { join } from "node:path";
import { describe, Failure } from "../system/failure.ts";
import { readIfPresent, writeAtomic } from "../system/files.ts";
import { type Brain, CONFIG_FILE } from "./brain.ts";
import { parseConfig, readConfigText } from "./load.ts";
import type { Config } from "./schema.ts";

/** bf.yaml for a process that outlasts edits. While the file is invalid, the last good one stands, across restarts too. */
export class LiveConfig {
  config: Config;
  /** Why the file cannot be used right now. */
  error: string | undefined;
  readonly #brain: Brain;
  readonly #copy: string;
  #stamp: string;

  /** Throws a Failure when the file is invalid and there never was a good one. */
  constructor(brain: Brain) {
    this.#brain = brain;
    this.#copy = join(brain.stateDir, "last-good.yaml");
    this.#stamp = this.#stampNow();
    this.config = this.#load() ?? this.#lastGood();
  }

  /** Reads the file again if it has changed. */
  refresh(): void {
    const stamp = this.#stampNow();
    if (stamp === this.#stamp) return;
    this.#stamp = stamp;
    this.config = this.#load() ?? this.config;
  }

  #load(): Config | undefined {
    try {
      const text = readConfigText(this.#brain.root);
      const config = parseConfig(text);
      this.error = undefined;
      this.#keep(text);
      return config;
    } catch (error) {
      this.error = describe(error);
      return undefined;
    }
  }

  #keep(text: string): void {
    try {
      if (readIfPresent(this.#copy) !== text) writeAtomic(this.#copy, text);
    } catch {
      // A full disk leaves an older good copy, and is no reason to refuse valid settings.
    }
  }

  #lastGood(): Config {
    const text = readIfPresent(this.#copy);
    if (text === undefined) throw new Failure(this.error);
    return parseConfig(text);
  }

  #stampNow(): string {
    try {
      const { ino, size, ctimeMs } = fs.statSync(join(this.#brain.root, CONFIG_FILE));
      return `${ino} ${size} ${ctimeMs}`;
    } catch {
      return "unreadable";
    }
  }
}
