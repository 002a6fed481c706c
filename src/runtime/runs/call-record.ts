import { HOST_BASH } from "../../config/own-tools.ts";
import type { CallReport, ToolUse } from "../../harnesses/harness.ts";
import { HOST_BASH_TOOL } from "../../harnesses/permissions.ts";
import { dropAskedCall, lastCallNumber, type Ruling, type SavedCall, saveCall } from "../../queue/calls.ts";
import type { Job } from "../../queue/jobs.ts";
import type { Request } from "../../queue/questions.ts";
import type { Tx } from "../../queue/store.ts";
import { describe } from "../../system/failure.ts";
import { sha256 } from "../../system/ids.ts";
import { noteInLog } from "../../system/log.ts";
import { shorten } from "../../system/text.ts";
import type { Needs } from "../jobs/context.ts";
import { describeCall, withoutDetails } from "../outbox/tool-wording.ts";
import { callText } from "../questions/call-text.ts";
import type { RunHooks } from "./hooks.ts";

const LONGEST_TEXT = 4000;
const LONGEST_REASON = 500;

type Wording = Pick<SavedCall, "tool" | "action" | "subject" | "text" | "isCut">;

/** One call, as far as the harness and the gate have told of it. Either may be first, and either may stay silent. */
interface Entry extends Pick<CallReport, "id" | "passage"> {
  name: string;
  /** A hash of each form in which it was told. */
  forms: Set<string>;
  /** A live turn has shown it. */
  isShown?: boolean;
  /** The harness has reported it under its id. */
  isTold?: boolean;
  saved: SavedCall;
}

/** Saves one attempt's tool calls as they are made. Nothing waits for a flush of these commits. */
export class CallRecord {
  readonly #runtime: Needs<"brain" | "store" | "clock">;
  readonly #job: Job;
  readonly #hooks: RunHooks;
  readonly #entries: Entry[] = [];
  readonly #unsaved = new Set<Entry>();
  #lastNumber: number | undefined;

  constructor(runtime: Needs<"brain" | "store" | "clock">, job: Job, hooks: RunHooks) {
    this.#runtime = runtime;
    this.#job = job;
    this.#hooks = hooks;
  }

  /** For a call that a live turn shows. */
  noteShown(call: ToolUse): void {
    this.#saving(() => {
      const unshown = this.#named(call).filter(({ isShown }) => !isShown);
      // Codex shows only the calls that run, and in another form than the gate has seen.
      const entry = withForm(unshown, call) ?? unshown.find(({ saved }) => saved.outcome === "ran") ?? this.#add(call);
      entry.isShown = true;
    });
  }

  noteReport(report: CallReport): void {
    this.#saving(() => {
      const { call, id, passage, ruling } = report;
      const entry = this.#entryFor(report) ?? (id || passage ? this.#add(call) : undefined);
      if (!entry) return;
      if (id && !passage) entry.isTold = true;
      entry.id ??= id;
      entry.passage ??= passage;
      entry.forms.add(formOf(call));
      if (passage) this.#change(entry, this.#wordingOf(call));
      if (ruling) this.#rule(entry, ruling);
    });
  }

  /** For what the owner is asked, or has granted. A host and an installation are no calls, but are listed as such. */
  noteRequest(request: Request, ruling: Ruling): void {
    if (request.kind === "choice") return;
    this.#saving(() => {
      if (request.kind === "host") return this.#rule(this.#addOwn("Reaching", request.host), ruling);
      if (request.install) return this.#rule(this.#addOwn("Installing the program", request.install.program), ruling);
      const entry = withForm(this.#named(request.call).filter(isUndecided), request.call);
      if (entry && ruling.outcome === "asked") this.#rule(entry, ruling);
    });
  }

  /** Saves what an earlier commit could not. */
  saveRest(tx: Tx): void {
    for (const { saved } of this.#unsaved) {
      if (saved.question && saved.outcome !== "asked") dropAskedCall(tx, this.#job, saved.question);
      saveCall(tx, this.#job, saved);
    }
  }

  /** A full disk must not end the call, or the process whose frame told of it. */
  #saving(work: () => void): void {
    try {
      work();
      if (this.#unsaved.size > 0) this.#runtime.store.commit((tx) => this.saveRest(tx));
      this.#unsaved.clear();
    } catch (error) {
      noteInLog(this.#runtime.brain.root, this.#job.agent, `a tool call could not be recorded yet: ${describe(error)}`);
    }
  }

  #named(call: ToolUse): Entry[] {
    return this.#entries.filter(({ name }) => name === nameOf(call));
  }

  #entryFor({ call, id, passage, ruling }: CallReport): Entry | undefined {
    const named = this.#named(call);
    if (passage) return named.find((one) => one.passage === passage) ?? atGate(named, call, id);
    if (!id) return withForm(named.reverse(), call);
    // Some providers give each call the same id.
    const possible = ruling ? named.reverse() : named.filter(({ isTold }) => !isTold);
    return possible.find((one) => one.id === id) ?? withForm(withoutId(possible), call);
  }

  #add(call: ToolUse, wording = this.#wordingOf(call)): Entry {
    const { store, clock } = this.#runtime;
    this.#lastNumber = (this.#lastNumber ?? lastCallNumber(store, this.#job)) + 1;
    const saved = { number: this.#lastNumber, attempt: this.#job.attempts, time: clock.now(), ...wording };
    const entry = { name: nameOf(call), forms: new Set([formOf(call)]), saved };
    this.#entries.push(entry);
    this.#unsaved.add(entry);
    return entry;
  }

  #addOwn(action: string, subject: string): Entry {
    return this.#add({ name: "", args: {} }, { tool: "", action, subject, text: subject });
  }

  #rule(entry: Entry, ruling: Ruling): void {
    const { outcome } = entry.saved;
    // A harness reports the gate's refusal as its own, and the end of a parked turn as an error.
    const isFinal = outcome === "refused" || outcome === "dropped" || (outcome === "asked" && !ruling.question);
    if (isFinal || (outcome && ruling.outcome === "ran" && !ruling.question)) return;
    const { reason, writes, ...rest } = ruling;
    const details = { reason: reason && shorten(reason, LONGEST_REASON), writes: writes?.length ? writes : undefined };
    this.#change(entry, this.#isGuarded ? rest : { ...rest, ...details });
  }

  #change(entry: Entry, changes: Partial<SavedCall>): void {
    const changed = { ...entry.saved, ...changes };
    if (JSON.stringify(changed) !== JSON.stringify(entry.saved)) this.#unsaved.add(entry);
    entry.saved = changed;
  }

  /** What a guard must see first is shown to nobody. */
  get #isGuarded(): boolean {
    return this.#hooks.has("guard.onOutput");
  }

  #wordingOf(call: ToolUse): Wording {
    const shown = this.#isGuarded ? withoutDetails(call) : call;
    const { action, subject } = describeCall(shown, this.#runtime.brain.root);
    const tool = shorten(nameOf(shown), 200);
    if (this.#isGuarded) return { tool, action };
    const whole = callText(call);
    const text = shorten(whole, LONGEST_TEXT);
    return { tool, action, subject, text, isCut: text !== whole || undefined };
  }
}

const isUndecided = ({ saved }: Entry) => saved.outcome === undefined;

const nameOf = ({ name }: ToolUse) => (name === HOST_BASH_TOOL ? HOST_BASH : name);

const formOf = (call: ToolUse) => sha256(callText(call));

const withoutId = (entries: Entry[]) => entries.filter(({ id }) => !id);

/** The call that has now come to the gate, if the harness has told of it before. */
function atGate(entries: Entry[], call: ToolUse, id: string | undefined): Entry | undefined {
  const expected = entries.filter((one) => !one.passage && isUndecided(one) && (!id || !one.id || one.id === id));
  return withForm(expected, call) ?? expected.at(-1);
}

function withForm(entries: Entry[], call: ToolUse): Entry | undefined {
  const form = formOf(call);
  return entries.find(({ forms }) => forms.has(form));
}
