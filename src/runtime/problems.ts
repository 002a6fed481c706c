import type { RuntimeEvent } from "./events.ts";

/** Most urgent first. */
const KINDS = ["config", "pass", "waiting", "read", "stream", "delivery"] as const;

export type ProblemKind = (typeof KINDS)[number];

export interface Problem {
  kind: ProblemKind;
  subject: string;
  message: string;
}

/** What is wrong right now. A reason is reported when it appears, and not again while it lasts. */
export class Problems {
  readonly #current = new Map<string, Problem>();
  readonly #report: (event: RuntimeEvent) => void;

  constructor(report: (event: RuntimeEvent) => void) {
    this.#report = report;
  }

  raise(kind: ProblemKind, subject: string, message: string): void {
    const isNew = !this.list().some((problem) => problem.message === message);
    this.#current.set(`${kind} ${subject}`, { kind, subject, message });
    if (isNew) this.#report({ event: "problem", message });
  }

  clear(kind: ProblemKind, subject: string): void {
    if (this.#current.delete(`${kind} ${subject}`) && this.#current.size === 0) this.#report({ event: "resumed" });
  }

  /** Makes these messages, by subject, the only problems of their kind. */
  replace(kind: ProblemKind, messages: Map<string, string>): void {
    for (const [subject, message] of messages) this.raise(kind, subject, message);
    for (const problem of this.list()) {
      if (problem.kind === kind && !messages.has(problem.subject)) this.clear(kind, problem.subject);
    }
  }

  list(): Problem[] {
    return [...this.#current.values()].sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
  }
}
