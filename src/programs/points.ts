import type { Turn } from "./api.ts";

/** Where a hook can run, each as `FILE.EXPORT`. */
const POINTS = [
  "guard.onInput",
  "guard.onOutput",
  "memory.keep",
  "memory.summarize",
  "context.build",
  "model.choose",
  "tools.before",
  "tools.after",
  "stop.done",
  "errors.on",
] as const;

export type Point = (typeof POINTS)[number];

/** What `t` holds besides its methods. */
export type TurnFacts = Omit<
  Turn,
  "store" | "reject" | "deny" | "ask" | "done" | "askAgain" | "retry" | "switch" | "escalate"
>;

export const HOOK_FILES = [...new Set(POINTS.map((point) => point.split(".")[0] ?? ""))];

export function exportsOf(file: string): string[] {
  return POINTS.flatMap((point) => (point.startsWith(`${file}.`) ? point.slice(file.length + 1) : []));
}
