import fs from "node:fs";
import { join } from "node:path";
import { describe, Failure } from "../system/failure.ts";
import { readIfPresent, writeAtomic } from "../system/files.ts";
import { type Brain, CONFIG_FILE } from "./brain.ts";
import { followZone } from "./brain-zone.ts";
import { inspectConfig, parseConfig, readConfigText } from "./load.ts";
import type { Config } from "./schema.ts";

/** bf.yaml for a process that outlasts edits. While the file is invalid, the last good one stands, across restarts too. */
export class LiveConfig {
  config: Config;
  /** Why the file cannot be used right now. */
  error: string | undefined;
  readonly #brain: Brain;
  readonly #copy: string;
  /** Identifies the file as it was last read. A read that failed leaves none, and so is tried again. */
  #stamp: string | undefined;

  /** Throws a Failure when the file is invalid and there never was a good one. */
  constructor(brain: Brain) {
    this.#brain = brain;
    this.#copy = join(brain.stateDir, "last-good.yaml");
    this.config = this.#load() ?? this.#lastGood();
    followZone(this.config.timezone);
  }

  /** Reads the file again if it has changed. */
  refresh(): void {
    if (this.#stampNow() !== this.#stamp) this.config = this.#load() ?? this.config;
    followZone(this.config.timezone);
  }

  #load(): Config | undefined {
    const stamp = this.#stampNow();
    this.#stamp = undefined;
    try {
      const text = readConfigText(this.#brain.root);
      this.#stamp = stamp;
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
    const { config } = inspectConfig(readIfPresent(this.#copy) ?? "");
    if (!config) throw new Failure(this.error);
    return config;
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
