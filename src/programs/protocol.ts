import type { Agent } from "../config/agent.ts";
import type { Message } from "./api.ts";
import type { Point, TurnFacts } from "./points.ts";

// What a process asks of the child that hosts a program's code: one JSON line each way.

/** Starts each of the host's lines, since anything that a program starts can write to its output too. */
export const MARK = "\x1e";

export interface Requests {
  /** Opens hooks/, and gives the points that it takes over. */
  hooks: { ask: object; answer: Point[] };
  /** Opens main.ts, and gives what it declares. */
  main: { ask: object; answer: { agents: Agent[]; hasHandle: boolean; hasMain: boolean } };
  /** It may also answer with the name that it is given as `assistant`. */
  handle: {
    ask: { runId: string; message: Message; assistant?: string };
    answer: { agent: Agent | string; text?: string };
  };
  hook: { ask: { point: Point; facts: TurnFacts; value?: unknown }; answer: unknown };
}

export type Request = { [Kind in keyof Requests]: { id: number; kind: Kind } & Requests[Kind]["ask"] }[keyof Requests];

/** Without an id, it says why the host is about to end. */
export interface Response {
  id?: number;
  value?: unknown;
  fault?: string;
  /** The file with which `fault` starts. */
  file?: string;
  /** The stack of code that has not yielded for a while, sent unasked. */
  stuckAt?: string;
}
