import { activityText } from "../channels/activity.ts";
import type { TurnEvent } from "../harnesses/harness.ts";
import { saySoFar } from "../harnesses/partial-reply.ts";
import { describeCall } from "../runtime/outbox/tool-wording.ts";

/** A model writes faster than a screen draws. */
const SENT_EVERY = 25;
const MOST_STEPS = 20;

/** What a running job has shown. */
export interface TurnSoFar {
  job: string;
  text: string;
  /** Its latest tool calls, in words. */
  steps: string[];
  /** How many came before those. */
  earlierSteps: number;
}

interface Turn extends Pick<TurnSoFar, "steps" | "earlierSteps"> {
  json: string;
  /** Present while nothing more may be sent. */
  pause?: NodeJS.Timeout;
  hasNews?: boolean;
}

/** Passes the running turns on to the open pages. It keeps them in memory, for a page that opens in the middle of one. */
export class TurnFeed {
  readonly #root: string;
  readonly #turns = new Map<string, Turn>();
  readonly #pages = new Set<(turn: TurnSoFar) => void>();

  constructor(root: string) {
    this.#root = root;
  }

  /** Returns the function that stops listening. */
  listen(page: (turn: TurnSoFar) => void): () => void {
    this.#pages.add(page);
    for (const [job, turn] of this.#turns) page(soFar(job, turn));
    return () => void this.#pages.delete(page);
  }

  show(job: string, event: TurnEvent): void {
    const turn = this.#turns.get(job) ?? { json: "", steps: [], earlierSteps: 0 };
    this.#turns.set(job, turn);
    // What was written before a call is not the answer.
    turn.json = event.type === "reply" ? event.json : "";
    if (event.type === "tool") turn.steps.push(activityText(describeCall(event, this.#root)));
    if (event.type === "refusal" && turn.steps.length > 0) turn.steps.push(`Not allowed: ${turn.steps.pop()}`);
    turn.earlierSteps += turn.steps.splice(0, turn.steps.length - MOST_STEPS).length;
    this.#send(job, turn);
  }

  end(job: string): void {
    clearTimeout(this.#turns.get(job)?.pause);
    this.#turns.delete(job);
  }

  #send(job: string, turn: Turn): void {
    turn.hasNews = true;
    if (turn.pause || this.#pages.size === 0) return;
    const shown = soFar(job, turn);
    for (const page of this.#pages) page(shown);
    turn.hasNews = false;
    turn.pause = setTimeout(() => {
      turn.pause = undefined;
      if (turn.hasNews) this.#send(job, turn);
    }, SENT_EVERY).unref();
  }
}

function soFar(job: string, { json, steps, earlierSteps }: Turn): TurnSoFar {
  return { job, text: saySoFar(json), steps, earlierSteps };
}
