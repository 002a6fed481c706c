import type { Brain } from "../../config/brain.ts";
import { parseConfig, readConfigText } from "../../config/load.ts";
import type { Assistant, Config } from "../../config/schema.ts";
import { imported } from "../../queue/imported.ts";
import type { Reader } from "../../queue/store.ts";
import type { ScheduleChange } from "../../runtime/abilities/schedules/change.ts";
import type { FileEdit } from "../../runtime/jobs/file-edits.ts";
import { describe, Failure } from "../../system/failure.ts";
import { sha256 } from "../../system/ids.ts";
import type { Kind, LeftOut, Plan, PlannedFile, Program } from "../plan.ts";
import { secretRemover } from "../secrets.ts";

interface Arrival {
  kind: Kind;
  name: string;
  /** Where it went, and how. */
  detail: string;
  /** Why it is switched off, if it is. */
  off: string | null;
}

type Outcome = Pick<Arrival, "detail"> & Partial<Arrival>;

/** All that an import will change in a brain, and what it will say. Filling it writes nothing. */
export class Draft {
  readonly brain: Brain;
  readonly store: Reader;
  readonly now: number;
  readonly program: Program;
  readonly withoutSecrets: (text: string) => string;

  /** By their paths in the brain. */
  readonly files = new Map<string, PlannedFile>();
  readonly secrets = new Map<string, string>();
  readonly schedules: Required<Pick<ScheduleChange, "id" | "after" | "from">>[] = [];
  readonly keys = new Set<string>();
  facts?: FileEdit;

  readonly arrivals: Arrival[] = [];
  readonly earlier: Pick<Arrival, "kind" | "name">[] = [];
  readonly leftOut: LeftOut[] = [];
  readonly warnings = new Set<string>();

  readonly originalText: string;
  #text: string;
  #config: Config;

  constructor(brain: Brain, store: Reader, plan: Plan, now: number) {
    this.brain = brain;
    this.store = store;
    this.now = now;
    this.program = plan.program;
    this.withoutSecrets = secretRemover([...plan.secrets, ...plan.channels.map(({ token }) => token)]);
    this.originalText = readConfigText(brain.root);
    this.#text = this.originalText;
    this.#config = parseConfig(this.#text);
  }

  /** Of bf.yaml. */
  get text(): string {
    return this.#text;
  }

  get config(): Config {
    return this.#config;
  }

  assistant(name: string): Assistant {
    const assistant = this.#config.assistants.get(name);
    if (!assistant) throw new Failure(`bf.yaml has no assistant ${name}`);
    return assistant;
  }

  /** Throws a Failure, and keeps the text as it was, unless the new one is valid. */
  setText(text: string): void {
    this.#config = parseConfig(text);
    this.#text = text;
  }

  /** `identity` is what stays the same from one import to the next. */
  cameBefore(identity: string): boolean {
    const key = this.#keyOf(identity);
    return this.keys.has(key) || imported.load(this.store, key) !== undefined;
  }

  remember(identity: string): void {
    this.keys.add(this.#keyOf(identity));
  }

  /** Adds one thing, unless it came before. If `work` throws a Failure, the thing is listed with that reason. */
  add(kind: Kind, name: string, identity: string, work: () => Outcome): void {
    const whole = `${kind} ${identity}`;
    if (this.keys.has(this.#keyOf(whole))) {
      this.leftOut.push({ kind, name, reason: "it is listed twice, and only the first was imported" });
    } else if (this.cameBefore(whole)) {
      this.earlier.push({ kind, name });
    } else if (this.#attempt(kind, name, work)) {
      this.remember(whole);
    }
  }

  #attempt(kind: Kind, name: string, work: () => Outcome): boolean {
    try {
      this.arrivals.push({ kind, name, off: null, ...work() });
      return true;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.leftOut.push({ kind, name, reason: describe(error) });
      return false;
    }
  }

  #keyOf(identity: string): string {
    return `${this.program} ${sha256(identity).slice(0, 32)}`;
  }
}
