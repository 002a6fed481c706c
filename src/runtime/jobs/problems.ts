import type { RuntimeEvent } from "./events.ts";

/** Most urgent first. */
const KINDS = [
  "config",
  "pass",
  "waiting",
  "read",
  "stream",
  "delivery",
  "task",
  "dream",
  "program",
  "console",
] as const;

export type ProblemKind = (typeof KINDS)[number];

export interface Problem {
  kind: ProblemKind;
  subject: string;
  message: string;
}

export function holdsUpAssistants({ kind }: Problem): boolean {
  return !["task", "dream", "program", "console"].includes(kind);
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
    const problem = this.#current.get(`${kind} ${subject}`);
    if (!problem) return;
    this.#current.delete(`${kind} ${subject}`);
    this.#report({ event: "solved", message: problem.message });
    if (holdsUpAssistants(problem) && !this.list().some(holdsUpAssistants)) this.#report({ event: "resumed" });
  }

  /** Clears the problems of a kind whose subject is not among these. */
  retain(kind: ProblemKind, subjects: string[]): void {
    for (const problem of this.list()) {
      if (problem.kind === kind && !subjects.includes(problem.subject)) this.clear(kind, problem.subject);
    }
  }

  /** Makes these messages, by subject, the only problems of their kind. */
  replace(kind: ProblemKind, messages: Map<string, string>): void {
    for (const [subject, message] of messages) this.raise(kind, subject, message);
    this.retain(kind, [...messages.keys()]);
  }

  list(): Problem[] {
    return [...this.#current.values()].sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
  }
}
